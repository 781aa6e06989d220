//! The tokens of a response, and of the advisor that it may consult on the way.

use tooltime_core::Tokens;

use crate::lines::json::Json;
use crate::lines::token_count;

/// A line written before its response has ended counts only the first few tokens, up to about this many.
const LARGEST_PLACEHOLDER: u32 = 30;
/// No text packs more bytes into a token, once a call's id and keys are set aside.
const BYTES_PER_TOKEN: usize = 20;
const BLOCK_BYTES: usize = 200;

/// The responding model's tokens since it last heard from the advisor, which it has done so many times.
pub(super) fn of_model(message: Json<'_>, consulted: usize) -> Tokens {
    let usage = message.get("usage");
    let steps = || usage.get("iterations").items();
    let own = match advice_positions(usage).nth(consulted) {
        Some(advice) => steps().take(advice).last(),
        None if consulted > 0 => steps().last(),
        None => Some(usage),
    };
    let is_real = |output| !is_placeholder(output, message);
    own.map(|own| tokens(own, is_real)).unwrap_or_default()
}

/// The advisor's model and tokens, after so many earlier pieces of advice.
pub(super) fn of_advisor(message: Json<'_>, consulted: usize) -> Option<(&str, Tokens)> {
    let usage = message.get("usage");
    let advice = usage
        .get("iterations")
        .items()
        .nth(advice_positions(usage).nth(consulted)?)?;
    Some((
        advice.get("model").word(),
        tokens(advice, |output| output > 0),
    ))
}

fn advice_positions(usage: Json<'_>) -> impl Iterator<Item = usize> {
    let steps = usage.get("iterations").items().enumerate();
    steps
        .filter(|(_, step)| step.get("type").word() == "advisor_message")
        .map(|(position, _)| position)
}

fn tokens(usage: Json<'_>, is_real: impl Fn(u32) -> bool) -> Tokens {
    let count = |key| token_count(usage.get(key));
    let cache_writes = count("cache_creation_input_tokens").unwrap_or(0);
    let fresh = count("input_tokens").map(|input| input.saturating_add(cache_writes));
    let output = count("output_tokens").filter(|&output| is_real(output));
    // Claude Code writes 0 where the API gave no count.
    let reasoning = token_count(usage.get("output_tokens_details").get("thinking_tokens"));
    let reasoning = reasoning.filter(|&reasoning| reasoning > 0 && output.is_some());
    Tokens::new(fresh, count("cache_read_input_tokens"), output, reasoning)
}

fn is_placeholder(output: u32, message: Json<'_>) -> bool {
    let written = message
        .get("content")
        .items()
        .filter(|block| matches!(block.get("type").word(), "text" | "tool_use"));
    let bytes: usize = written
        .map(|block| block.raw().len().saturating_sub(BLOCK_BYTES))
        .sum();
    let has_ended = !message.get("stop_reason").word().is_empty();
    output == 0
        || !has_ended && output <= LARGEST_PLACEHOLDER
        || bytes / BYTES_PER_TOKEN > output as usize
}

//! Codex's rules files, which hold calls such as `prefix_rule(pattern = ["git", "status"], decision = "allow")`.
//!
//! They are Starlark programs. Only literal arguments are read here, which is what Codex writes and what its
//! manual shows. Missing a rule that allows is safe. Missing one that asks or forbids is not, since our own
//! line would loosen it, so of such a rule at least the program must be known.

use tooltime_advice::HostFacts;

use crate::file::Problem;

pub(crate) const MARKERS: crate::settings::block::Markers =
    crate::settings::block::Markers { begin: "# tooltime:begin", end: "# tooltime:end", bullet: "" };

/// Alternatives multiply, so a pattern with more prefixes than this counts as computed.
const MAX_PREFIXES: usize = 256;

/// The line that allows a prefix, given as its words with a space between them.
///
/// By itself, a rule for `gh` also matches `./gh`, so any script of that name that the agent wrote would run
/// outside the sandbox. `host_executable` with no paths leaves only the bare name. Codex takes it any number
/// of times, so each rule carries its own, and no undo can leave a rule without one.
pub(crate) fn allow_line(prefix: &str) -> String {
    let words: Vec<String> =
        prefix.split(' ').map(|word| serde_json::Value::from(word).to_string()).collect();
    let (program, pattern) = (&words[0], words.join(", "));
    format!(
        "host_executable(name = {program}, paths = []); prefix_rule(pattern = [{pattern}], decision = \"allow\")"
    )
}

#[derive(PartialEq)]
enum Token<'a> {
    Name(&'a str),
    Text(&'a str),
    Sign(char),
}

/// Reads all the rules that it can, and fails if one of the others may ask or forbid.
pub(super) fn read_into(text: &str, facts: &mut HostFacts) -> Result<(), Problem> {
    let tokens = tokens(text).ok_or(Problem::UnclearRule)?;
    let mut outcome = Ok(());
    for call in tokens.split(|token| *token == Token::Name("prefix_rule")).skip(1) {
        if read_call(call, facts).is_none() {
            outcome = Err(Problem::UnclearRule);
        }
    }
    outcome
}

/// `None` if the call may ask or forbid, and does not spell out for which program.
fn read_call(call: &[Token], facts: &mut HostFacts) -> Option<()> {
    let (arguments, _) = bracketed(call, '(')?;
    let pattern = named(&arguments, "pattern").or(arguments.first().copied())?;
    // A decision could also come by position, or in `**options`.
    let is_plain = |argument: &&[Token]| {
        matches!(argument, [Token::Name(_), Token::Sign('='), ..] | [Token::Sign('['), ..])
    };
    let decision = match named(&arguments, "decision") {
        Some([Token::Text(decision)]) => *decision,
        None if arguments.iter().all(is_plain) => "allow",
        _ => "prompt",
    };
    if decision == "allow" {
        facts.allow.extend(prefixes(pattern).unwrap_or_default());
    } else {
        let limits = if decision == "forbidden" { &mut facts.deny } else { &mut facts.ask };
        limits.extend(prefixes(pattern).or_else(|| programs(pattern))?);
    }
    Some(())
}

/// The tokens of one argument, or of one item of a list.
type Item<'a> = &'a [Token<'a>];

/// The items in the bracket that the tokens start with, and what follows it.
fn bracketed<'a>(tokens: Item<'a>, open: char) -> Option<(Vec<Item<'a>>, Item<'a>)> {
    let inside = tokens.strip_prefix(&[Token::Sign(open)])?;
    let mut items = Vec::new();
    let (mut start, mut depth) = (0, 0);
    for (index, token) in inside.iter().enumerate() {
        match token {
            Token::Sign('(' | '[' | '{') => depth += 1,
            Token::Sign(')' | ']' | '}') if depth > 0 => depth -= 1,
            Token::Sign(sign @ (',' | ')' | ']')) if depth == 0 => {
                if start < index {
                    items.push(&inside[start..index]);
                }
                start = index + 1;
                if *sign != ',' {
                    return Some((items, &inside[start..]));
                }
            }
            _ => {}
        }
    }
    None
}

/// The value of the argument with this name.
fn named<'a>(arguments: &[Item<'a>], name: &'a str) -> Option<Item<'a>> {
    arguments.iter().find_map(|&argument| argument.strip_prefix(&[Token::Name(name), Token::Sign('=')]))
}

/// `["git", ["log", "show"]]` gives `git log` and `git show`. `None` if any of it is computed.
fn prefixes(pattern: Item<'_>) -> Option<Vec<String>> {
    let (items, []) = bracketed(pattern, '[')? else { return None };
    let mut prefixes = alternatives(items.first()?)?;
    for item in &items[1..] {
        let words = alternatives(item)?;
        if prefixes.len() * words.len() > MAX_PREFIXES {
            return None;
        }
        prefixes =
            prefixes.iter().flat_map(|it| words.iter().map(move |word| format!("{it} {word}"))).collect();
    }
    Some(prefixes)
}

/// The first word of a computed pattern, as in `["gh", "pr", verb]` or `["gh"] + words`.
fn programs(pattern: Item<'_>) -> Option<Vec<String>> {
    let (items, rest) = bracketed(pattern, '[')?;
    let only_grows = matches!(rest, [] | [Token::Sign('+'), ..]) && !rest.contains(&Token::Name("if"));
    if only_grows { alternatives(items.first()?) } else { None }
}

/// A literal word, or a list of them.
fn alternatives(item: Item<'_>) -> Option<Vec<String>> {
    match bracketed(item, '[') {
        Some((words, [])) => words.into_iter().map(literal).collect(),
        _ => Some(vec![literal(item)?]),
    }
}

fn literal(item: Item<'_>) -> Option<String> {
    match item {
        [Token::Text(word)] if !word.contains('\\') => Some((*word).into()),
        _ => None,
    }
}

/// Without white space and comments. Escapes in a string stay as they are written. `None` if a string never ends.
fn tokens(text: &str) -> Option<Vec<Token<'_>>> {
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if first == '#' {
            length = rest.find('\n').unwrap_or(rest.len());
        } else if first == '"' || first == '\'' {
            let is_triple = rest.starts_with("\"\"\"") || rest.starts_with("'''");
            let (quote, string) = rest.split_at(if is_triple { 3 } else { 1 });
            let end = closing_quote(string, quote)?;
            tokens.push(Token::Text(&string[..end]));
            length = end + 2 * quote.len();
        } else if is_name(first) {
            length = rest.find(|letter| !is_name(letter)).unwrap_or(rest.len());
            tokens.push(Token::Name(&rest[..length]));
        } else {
            tokens.push(Token::Sign(first));
        }
        rest = rest[length..].trim_start();
    }
    Some(tokens)
}

fn closing_quote(string: &str, quote: &str) -> Option<usize> {
    let mut letters = string.char_indices();
    while let Some((offset, letter)) = letters.next() {
        if string[offset..].starts_with(quote) {
            return Some(offset);
        }
        if letter == '\\' {
            letters.next();
        }
    }
    None
}

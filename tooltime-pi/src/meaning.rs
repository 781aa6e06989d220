//! What Pi's words and numbers mean to the recorder.

use napi_derive::napi;
use tooltime_host::{Ending, Outcome, Tokens, TurnDetails};

/// The parts of an assistant message that hold no content.
#[napi(object)]
pub struct Response {
    pub stop_reason: String,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub usage: Option<ReportedTokens>,
}

#[napi(object)]
pub struct ReportedTokens {
    pub input: Option<f64>,
    pub output: Option<f64>,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
    pub reasoning: Option<f64>,
}

impl Response {
    /// How the task ends if this is its last response. Pi 0.83 says nothing else about that.
    pub(crate) fn outcome(&self) -> Outcome {
        match self.stop_reason.as_str() {
            "aborted" => Outcome::Aborted,
            "error" => Outcome::Error,
            _ => Outcome::Completed,
        }
    }

    pub(crate) fn details(&self) -> TurnDetails<'_> {
        // Of a response that was aborted or failed, Pi has at most the counts from its start.
        let usage = self
            .usage
            .as_ref()
            .filter(|_| self.outcome() == Outcome::Completed);
        TurnDetails::default()
            .model(self.model.as_deref().unwrap_or_default())
            .effort(self.effort.as_deref().unwrap_or_default())
            .tokens(usage.map(ReportedTokens::tokens).unwrap_or_default())
            .cut_off(self.stop_reason == "length")
    }
}

impl ReportedTokens {
    /// Pi writes zeros where a provider gives no usage, and no real response has no output.
    fn tokens(&self) -> Tokens {
        let count = |tokens: Option<f64>| tokens.map(|tokens| tokens as u32);
        if count(self.output).unwrap_or(0) == 0 {
            return Tokens::default();
        }
        let fresh = self
            .input
            .map(|input| input + self.cache_write.unwrap_or(0.0));
        Tokens::new(
            count(fresh),
            count(self.cache_read),
            count(self.output),
            count(self.reasoning),
        )
    }
}

/// Why a call never ran, from the start of Pi's message and whether the user was asked about it.
pub(crate) fn ending_of_unrun_call(message: &str, was_asked: bool) -> Ending {
    let is_unknown_tool = message.starts_with("Tool ") && message.ends_with(" not found");
    let has_bad_input = ["Validation failed for tool ", "Tool call \""]
        .iter()
        .any(|it| message.starts_with(it));
    if is_unknown_tool || has_bad_input {
        Ending::Failed
    } else if was_asked {
        Ending::Refused
    } else {
        Ending::Cancelled
    }
}

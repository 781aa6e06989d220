//! The wire formats of the scripted model. Those that only Claude Code or Codex calls are in that host's file.

mod chat_completions;
mod generate_content;

use serde_json::{Value, json};

use super::model::{Call, Stream};
use super::{claude_code, codex};

#[derive(Clone, Copy)]
pub enum Api {
    /// Anthropic's, for Claude Code.
    Messages,
    /// OpenAI's newer one, for Codex.
    Responses,
    /// OpenAI's older one, for Copilot CLI and OpenCode.
    ChatCompletions,
    /// Google's, for Gemini CLI.
    GenerateContent,
}

impl Api {
    pub(super) fn serves(self, path: &str) -> bool {
        match self {
            Self::Messages => path == "/v1/messages",
            Self::Responses => path == "/v1/responses",
            Self::ChatCompletions => path == "/v1/chat/completions",
            Self::GenerateContent => path.starts_with("/v1beta/models/"),
        }
    }

    /// The reply to a request that wants no stream. A host makes those for itself, so no script has them.
    pub(super) fn unstreamed_reply(self, path: &str, request: &Value) -> Option<Value> {
        match self {
            Self::ChatCompletions if request["stream"] != true => {
                Some(chat_completions::whole_reply(request))
            }
            Self::GenerateContent if !path.ends_with(":streamGenerateContent") => {
                Some(generate_content::whole_reply())
            }
            _ => None,
        }
    }

    /// What the user or a parent agent has said, the oldest first.
    pub(super) fn prompts(self, request: &Value) -> Vec<String> {
        match self {
            Self::Messages => claude_code::prompts(request),
            Self::Responses => codex::prompts(request),
            Self::ChatCompletions => chat_completions::prompts(request),
            Self::GenerateContent => generate_content::prompts(request),
        }
    }

    pub(super) fn stream(
        self,
        request: &Value,
        calls: &[Call],
        fresh: u32,
        thinks: bool,
    ) -> Stream {
        match self {
            Self::Messages => claude_code::stream(request, calls, fresh, thinks),
            Self::Responses => codex::stream(request, calls, fresh, thinks),
            Self::ChatCompletions => chat_completions::stream(request, calls, fresh, thinks),
            Self::GenerateContent => generate_content::stream(calls, fresh, thinks),
        }
    }

    /// The body of an HTTP error.
    pub(super) fn error(self, status: u16) -> Value {
        let message = "A scripted failure";
        match self {
            Self::GenerateContent => json!({ "error": { "code": status, "message": message } }),
            _ => json!({ "type": "error", "error": { "type": "api_error", "message": message } }),
        }
    }
}

/// The words that go with a response's calls, or its final answer.
fn words_for(calls: &[Call]) -> &'static str {
    if calls.is_empty() { "Done." } else { "On it." }
}

/// The members of a JSON array, or none.
fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

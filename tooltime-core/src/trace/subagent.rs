//! One run of a subagent.

use serde::{Deserialize, Serialize};

use crate::{ModelName, Span, SubagentType, decode};

/// One run of a subagent: inside a call that waited for it, or as a task of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subagent {
    /// When it worked.
    pub span: Span,
    /// Its type, if the host says.
    #[serde(
        default,
        deserialize_with = "decode::known",
        skip_serializing_if = "Option::is_none"
    )]
    pub r#type: Option<SubagentType>,
    /// Its model, if the host or its turns say.
    #[serde(
        default,
        deserialize_with = "decode::known",
        skip_serializing_if = "Option::is_none"
    )]
    pub model: Option<ModelName>,
}

impl SubagentType {
    /// That of a host's word for it. `None` for no word.
    pub fn of(word: &str) -> Option<Self> {
        Some(match word.to_ascii_lowercase().as_str() {
            "" => return None,
            "general-purpose" | "general" | "generalist" | "default" | "worker" => Self::General,
            "explore" | "explorer" => Self::Explore,
            "plan" => Self::Plan,
            "fork" => Self::Fork,
            _ => Self::Custom,
        })
    }
}

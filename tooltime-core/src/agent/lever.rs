//! The settings that a change can move. Each agent says which it has, and how they are written.

use serde::Serialize;

use super::AgentSettings;
use crate::{Effort, HookEvent, Id, Millis, ModelName};

/// One setting, with the value that it should get. It holds no command or path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "lever", rename_all = "kebab-case")]
pub enum Lever {
    /// How hard a model thinks.
    Effort {
        /// The model that the user works with.
        model: ModelName,
        /// The new effort. Settings that ask for less count as already set.
        to: Effort,
    },
    /// The model that a session starts with.
    Model {
        /// One that the user has used in this agent.
        to: ModelName,
    },
    /// The model of the subagents.
    SubagentModel {
        /// One that the user has used in this agent.
        to: ModelName,
    },
    /// The size of context at which the agent compacts it.
    CompactAt {
        /// That size. One within a tenth of it counts as already set.
        tokens: u32,
    },
    /// The most that one response may hold.
    OutputLimit {
        /// The new limit. A higher one counts as already set.
        tokens: u32,
    },
    /// The time limit of a command for which the model names none.
    CommandLimit {
        /// The new limit. A higher one counts as already set.
        ms: Millis,
    },
    /// The time limit of one MCP server's calls.
    ServerLimit {
        /// The server, as its Tool Identifiers name it.
        server: String,
        /// The new limit. A lower one counts as already set.
        ms: Millis,
    },
    /// The prompt cache lasts an hour or more, and not five minutes.
    LongCache,
    /// Git opens no editor or pager for the agent's commands, and asks for no password.
    NoEditor,
    /// The agent no longer waits for one hook.
    HookInBackground {
        /// The event that it runs at.
        event: HookEvent,
        /// The [hash](Id::hash) of its command, as the agent's transcripts spell that. It could confirm a guess.
        #[serde(skip)]
        hook: Id,
    },
    /// The agent notifies the user when it is blocked.
    Notify,
}

/// What can be done with a lever, under the settings of today.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Offer {
    /// Tooltime can write it, and it will take effect.
    Apply,
    /// Only the user can. The sentences say what to do, or why nothing can be done. They hold no text of the user's.
    ByHand(String),
    /// The settings already say so, and the history is of a set-up that is gone.
    AlreadySet,
}

/// The levers of one agent.
pub trait Levers: Sync {
    /// What can be done with one. `None` if the agent has no such setting.
    fn offer(&self, lever: &Lever, settings: &AgentSettings) -> Option<Offer>;

    /// Whether it never looks at the settings, and only says how each is changed by hand.
    fn are_all_by_hand(&self) -> bool {
        false
    }
}

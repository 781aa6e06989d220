//! An agent's permission rules, as far as advice needs them.

use std::collections::BTreeSet;

use super::AgentSettings;
use crate::{Call, Label, Scope};

/// The permission rules that Tooltime may propose for an agent, and how that agent matches them.
pub trait RuleBook: Sync {
    /// The rules that would let the call through: none if the settings already do, and `None` if no rule can.
    fn needs(&self, asked: AskedCall<'_>, settings: &AgentSettings) -> Option<BTreeSet<Rule>>;

    /// The rules that may have let this call through, which the user refused.
    fn ruled_out_by(&self, refused: AskedCall<'_>, settings: &AgentSettings) -> BTreeSet<Rule>;

    /// Why a rule, given by its [text](Rule::text), would be unsafe under these settings.
    fn objection(&self, rule: &str, settings: &AgentSettings) -> Option<Objection>;

    /// Whether a rule lets a command through whatever its arguments are.
    fn allows_any_arguments(&self, rule: &str) -> bool;
}

/// A call that the user was asked about. It has no `Debug`, since it holds content.
#[derive(Clone, Copy)]
pub struct AskedCall<'a> {
    /// What kind of call it is.
    pub call: AskedKind,
    /// Its command, or the path that it edits. A stored trace has neither.
    pub subject: Option<&'a str>,
    /// The directory in which its session began.
    pub directory: Option<&'a str>,
}

/// All that a permission rule needs to know of a call, apart from its content.
#[derive(Clone, Copy, Debug)]
pub struct AskedKind {
    /// Whether it writes a file.
    pub is_edit: bool,
    /// Whether it runs a command in a POSIX shell.
    pub is_bash: bool,
    /// For a shell call, the kind of command.
    pub label: Option<Label>,
    /// Tool Scope.
    pub scope: Option<Scope>,
}

impl AskedKind {
    /// That of a call.
    pub fn of(call: &Call) -> Self {
        Self {
            is_edit: call.is_edit(),
            is_bash: call.tool_name.as_str() == "bash",
            label: call.label,
            scope: call.scope,
        }
    }
}

/// A rule from a fixed table. No text of a transcript enters one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    /// The start and the end of the one command that it allows. `None` for the rule that allows edits.
    pub command: Option<(&'static str, &'static str)>,
    /// As it stands in the agent's settings.
    pub text: String,
    /// What the user gives up for it.
    pub lets_through: &'static str,
}

impl Rule {
    /// Its command, or `edits`.
    pub fn words(&self) -> String {
        match self.command {
            None => "edits".into(),
            Some((stem, "")) => stem.into(),
            Some((stem, ending)) => format!("{stem} {ending}"),
        }
    }
}

/// A reason not to have a rule that is narrow by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Objection {
    /// A settings file cannot be read, and may hold any of the others.
    UnreadSettings,
    /// A rule for a command also approves running it outside the sandbox.
    LeavesSandbox,
    /// The agent runs something by itself that an edit could change.
    EditsReachHooks(&'static str),
    /// The rule is for edits, and commands that run the project's code are already allowed.
    EditsReachCommands,
    /// The rule is for a command that runs the project's code, and edits are already allowed.
    CommandRunsEdits,
}

impl Objection {
    /// It completes "the rule …". `agent` is the name of the agent that has the rule.
    pub fn reason(self, agent: &str) -> String {
        match self {
            Self::UnreadSettings => format!("cannot be checked, since one of {agent}'s settings files cannot be read"),
            Self::LeavesSandbox => format!("also lets the command leave {agent}'s sandbox unasked"),
            Self::EditsReachHooks(what) => format!("may let the agent run any code, since {what} can run the project's files"),
            Self::EditsReachCommands => {
                "lets the agent run any code, since your settings allow commands that can run the project's files".into()
            }
            Self::CommandRunsEdits => "lets the agent run any code, since your settings let it edit unasked".into(),
        }
    }
}

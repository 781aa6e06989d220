//! Why a rule that is narrow by itself would let the agent do more under the user's settings.

use std::fmt;

use tooltime_core::PermissionMode;

use super::rule::arguments;
use super::table::EDITS;
use super::user_rules::patterns;
use crate::HostFacts;

/// Commands that run no file of the project, whatever their arguments are.
#[rustfmt::skip]
const INERT: &[&str] = &[
    "afplay", "basename", "cat", "cd", "curl", "cut", "date", "diff", "dirname", "echo", "exit", "false", "grep",
    "head", "jq", "logger", "ls", "mkdir", "notify-send", "paplay", "printf", "pwd", "say", "set", "sleep", "tail",
    "tee", "terminal-notifier", "touch", "tr", "true", "uniq", "wc", "which", "osascript -e",
    "git add", "git branch", "git diff", "git log", "git rev-parse", "git show", "git status",
    "gh issue list", "gh issue view", "gh pr checks", "gh pr diff", "gh pr list", "gh pr view", "gh run list",
    "gh run view",
];

/// Whether this simple command, whose words have one space between them, is known to run no file of the project.
#[doc(hidden)]
pub fn is_inert(command: &str) -> bool {
    INERT.iter().any(|stem| arguments(command, stem).is_some())
}

/// A reason not to have one of Claude Code's rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Objection {
    /// A settings file cannot be read, and may hold any of the others.
    UnreadSettings,
    /// A rule for a command also approves running it outside the sandbox.
    LeavesSandbox,
    /// Claude Code runs something by itself that an edit could change.
    EditsReachHooks,
    /// The rule is for edits, and commands that run the project's code are already allowed.
    EditsReachCommands,
    /// The rule is for a command that runs the project's code, and edits are already allowed.
    CommandRunsEdits,
}

impl Objection {
    /// The objection to an entry of `permissions.allow`, if there is one.
    pub fn to(rule: &str, facts: &HostFacts) -> Option<Self> {
        let accepts_edits = facts.default_mode == Some(PermissionMode::AcceptEdits);
        let allows_edits = accepts_edits || patterns(&facts.allow, "Edit").next().is_some();
        let objections = if rule == EDITS {
            [
                (facts.runs_project_files, Self::EditsReachHooks),
                (allows_project_code(&facts.allow), Self::EditsReachCommands),
            ]
        } else {
            [
                (facts.has_leavable_sandbox, Self::LeavesSandbox),
                (allows_edits && allows_project_code(&[rule.into()]), Self::CommandRunsEdits),
            ]
        };
        let found = objections.into_iter().find(|&(holds, _)| holds).map(|(_, objection)| objection);
        found.or(facts.has_unread_files.then_some(Self::UnreadSettings))
    }
}

fn allows_project_code(rules: &[String]) -> bool {
    patterns(rules, "Bash").any(|pattern| !is_inert(pattern.trim_end_matches(":*")))
}

/// It completes "the rule …".
impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UnreadSettings => "cannot be checked, since one of Claude Code's settings files cannot be read",
            Self::LeavesSandbox => "also lets the command leave Claude Code's sandbox unasked",
            Self::EditsReachHooks => {
                "may let the agent run any code, since your settings start a hook, a status line or a server that \
                 can run the project's files"
            }
            Self::EditsReachCommands => {
                "lets the agent run any code, since your settings allow commands that can run the project's files"
            }
            Self::CommandRunsEdits => "lets the agent run any code, since your settings let it edit unasked",
        })
    }
}

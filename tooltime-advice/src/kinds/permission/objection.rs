//! Why a rule that is narrow by itself would let the agent do more under the user's settings.

use std::fmt;

use tooltime_core::PermissionMode;

use super::rule::arguments;
use super::table::EDITS;
use super::user_rules::patterns;
use crate::{Facts, HostFacts};

/// Commands that run no file of the project, whatever their arguments are.
#[rustfmt::skip]
const INERT: &[&str] = &[
    "afplay", "basename", "cat", "cd", "curl", "cut", "date", "diff", "dirname", "echo", "exit", "false", "grep",
    "head", "jq", "logger", "ls", "mkdir", "notify-send", "paplay", "printf", "pwd", "say", "set", "sleep", "tail",
    "tee", "terminal-notifier", "touch", "tr", "true", "uniq", "wc", "which", "osascript -e",
    "git add", "git branch", "git diff", "git fetch", "git log", "git rev-parse", "git show", "git status",
    "gh issue list", "gh issue view", "gh pr checks", "gh pr diff", "gh pr list", "gh pr view", "gh run list",
    "gh run view",
];

/// With any arguments, these put the agent's own text into any file.
const WRITERS: &[&str] = &[
    "awk",
    "cp",
    "dd",
    "git apply",
    "ln",
    "mv",
    "patch",
    "rsync",
    "sed",
    "tee",
];
const EDITING_TOOLS: [&str; 3] = ["Edit", "MultiEdit", "Write"];

/// Whether this simple command, whose words have one space between them, is known to run no file of the project.
pub fn is_inert(command: &str) -> bool {
    let command = ["/usr/bin/", "/bin/"]
        .iter()
        .find_map(|folder| command.strip_prefix(folder))
        .unwrap_or(command);
    let asks_version = command
        .split_once(' ')
        .is_some_and(|(name, rest)| rest == "--version" && !name.contains(['/', '*']));
    asks_version || INERT.iter().any(|stem| arguments(command, stem).is_some())
}

/// A reason not to have one of Claude Code's rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Objection {
    /// A settings file cannot be read, and may hold any of the others.
    UnreadSettings,
    /// A rule for a command also approves running it outside the sandbox.
    LeavesSandbox,
    /// Claude Code runs something by itself that an edit could change.
    EditsReachHooks(&'static str),
    /// The rule is for edits, and commands that run the project's code are already allowed.
    EditsReachCommands,
    /// The rule is for a command that runs the project's code, and edits are already allowed.
    CommandRunsEdits,
}

impl Objection {
    /// The objection to an entry of `permissions.allow`, if there is one.
    ///
    /// A rule in the project's root also holds where a session starts elsewhere, under the settings there.
    pub fn to(rule: &str, facts: &Facts) -> Option<Self> {
        let mut all = [&facts.claude_code]
            .into_iter()
            .chain(&facts.claude_code_elsewhere);
        let found = all.clone().find_map(|facts| {
            if rule == EDITS {
                to_edits(facts)
            } else {
                to_command(rule, facts)
            }
        });
        found.or(all
            .any(|facts| facts.has_unread_files)
            .then_some(Self::UnreadSettings))
    }
}

fn to_edits(facts: &HostFacts) -> Option<Objection> {
    let of_commands = allows_project_code(&facts.allow).then_some(Objection::EditsReachCommands);
    facts
        .runs_project_files
        .map(Objection::EditsReachHooks)
        .or(of_commands)
}

fn to_command(rule: &str, facts: &HostFacts) -> Option<Objection> {
    if facts.has_leavable_sandbox {
        return Some(Objection::LeavesSandbox);
    }
    (allows_edits(facts) && allows_project_code(&[rule.into()]))
        .then_some(Objection::CommandRunsEdits)
}

fn allows_edits(facts: &HostFacts) -> bool {
    let writes = |pattern: &str| {
        let command = pattern.replace(":*", " *");
        command.contains('*')
            && WRITERS
                .iter()
                .any(|stem| arguments(&command, stem).is_some())
    };
    facts.default_mode == Some(PermissionMode::AcceptEdits)
        || EDITING_TOOLS
            .iter()
            .any(|tool| patterns(&facts.allow, tool).next().is_some())
        || patterns(&facts.allow, "Bash").any(writes)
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
            Self::EditsReachHooks(what) => {
                return write!(f, "may let the agent run any code, since {what} can run the project's files");
            }
            Self::EditsReachCommands => {
                "lets the agent run any code, since your settings allow commands that can run the project's files"
            }
            Self::CommandRunsEdits => "lets the agent run any code, since your settings let it edit unasked",
        })
    }
}

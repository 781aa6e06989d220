//! The diagnoses, one a file. To add one, give it a file, a fixture in `fixtures/advice`, and a row below.

use super::Change;
use super::case::Case;
use super::noted::{NotedTask, Unclaimed};
use crate::Merge;

/// One diagnosis.
pub struct Topic {
    /// What its changes have as their `topic`.
    pub name: &'static str,
    /// What it means.
    pub explanation: Explanation,
    changes: fn(&Case<'_>) -> Vec<Change>,
}

/// What a diagnosis means. Each field is one or more whole sentences.
pub struct Explanation {
    /// What it looks for, and from when it speaks.
    pub sees: &'static str,
    /// What the user can do.
    pub lever: &'static str,
    /// How its saving or estimate is worked out.
    pub figure: &'static str,
    /// When it says nothing.
    pub stays_silent: &'static str,
}

/// A row names a file and its topic. If the file keeps a log of each task, the row names that too.
macro_rules! topics {
    ($($module:ident = $name:literal $(, $log:ident)?;)+) => {
        $(pub(super) mod $module;)+

        /// Every diagnosis. Time that two could claim goes to the earlier, so the specific come before the general.
        pub static TOPICS: &[Topic] = &[$(Topic {
            name: $name,
            explanation: $module::EXPLANATION,
            changes: $module::changes,
        }),+];

        /// What the topics keep of one project's tasks.
        #[derive(Default)]
        pub(crate) struct Notes {
            $($(pub $module: $module::$log,)?)+
        }

        impl Notes {
            pub(super) fn add(&mut self, task: &NotedTask<'_>, unclaimed: &mut Unclaimed<'_>) {
                $($(
                    let log: &mut $module::$log = &mut self.$module;
                    $module::note(log, task, unclaimed);
                )?)+
            }

            /// What was free just before one topic noted a task, and what was free just after.
            pub(super) fn around<'a>(topic: &str, task: &NotedTask<'a>) -> [Unclaimed<'a>; 2] {
                let mut unclaimed = Unclaimed::all_of(task.trace);
                $(
                    let before = unclaimed.clone();
                    $($module::note(&mut $module::$log::default(), task, &mut unclaimed);)?
                    if topic == $name {
                        return [before, unclaimed];
                    }
                )+
                [unclaimed.clone(), unclaimed]
            }

            pub(super) fn keep_since(&mut self, since: tooltime_core::Timestamp) {
                $($(<$module::$log>::keep_since(&mut self.$module, since);)?)+
            }
        }

        impl Merge for Notes {
            fn merge(&mut self, other: Self) {
                $($(<$module::$log>::merge(&mut self.$module, other.$module);)?)+
            }
        }
    };
}

topics! {
    approval = "approval";
    notify = "notify";
    idle_wake_ups = "idle-wake-ups", IdleWakeUps;
    hung_command = "hung-command", Hangs;
    command_limit = "command-limit", KilledRuns;
    mcp_server = "mcp-server", Servers;
    output_limit = "output-limit", CutOffTurns;
    outside_wait = "outside-wait", OutsideWaits;
    findings = "findings", Findings;
    hook = "hook", Hooks;
    review = "review", Reviews;
    compaction = "compaction", Compactions;
    shell_start = "shell-start", ShellStarts;
    build_cache = "build-cache";
    slow_command = "slow-command", Commands;
    subagent_model = "subagent-model", Subagents;
    cache_miss = "cache-miss", ColdTurns;
    connection = "connection", Delays;
    round_trips = "round-trips", LoneCalls;
    context = "context";
    effort = "effort";
    model = "model";
}

/// Each general topic, with the specific ones that explain a part of its time.
const CONTAINS: &[(&str, &[&str])] = &[
    (
        "slow-command",
        &[
            "hung-command",
            "command-limit",
            "shell-start",
            "build-cache",
        ],
    ),
    ("round-trips", &["cache-miss", "connection", "context"]),
    ("context", &["cache-miss"]),
    ("effort", &["output-limit", "connection"]),
    (
        "model",
        &["output-limit", "cache-miss", "connection", "context"],
    ),
];

/// Whether the first topic's time may be due to the second.
pub(super) fn contains(general: &str, specific: &str) -> bool {
    let mut rows = CONTAINS.iter();
    rows.any(|(topic, parts)| *topic == general && parts.contains(&specific))
}

/// The changes of every topic, however small.
pub(super) fn changes(case: &Case<'_>) -> Vec<Change> {
    let mut all = Vec::new();
    for topic in TOPICS {
        for mut change in (topic.changes)(case) {
            if change.topic.is_empty() {
                change.topic = topic.name;
            }
            change.noted_by = topic.name;
            all.push(change);
        }
    }
    all
}

/// Ends the price of every line of guidance.
const FOLLOWED_IN_PART: &str =
    "Every session reads a line more, and a model follows guidance only in part.";

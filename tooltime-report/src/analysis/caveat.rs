//! What a reader must know before trusting the figures.

use std::fmt;

use serde::Serialize;
use tooltime_core::format::{count, duration};
use tooltime_core::{Agent, Millis, PauseKind, TaskTrace};

use super::approval_charges;
use crate::{Entry, Options};

#[derive(Clone, Debug, Serialize)]
#[serde(
    tag = "kind",
    rename_all = "kebab-case",
    rename_all_fields = "camelCase"
)]
pub(crate) enum Caveat {
    OffByMistake,
    OffTasks {
        task_count: u64,
    },
    UntestedHost {
        host: Agent,
        version: String,
        tested_version: String,
    },
    UnreadWork {
        file_count: u64,
    },
    NoSplit {
        task_count: u64,
        task_wall_ms: Millis,
    },
    InferredTiming {
        call_count: u64,
        call_ms: Millis,
    },
    InferredApprovals {
        approval_count: u64,
        wait_ms: Millis,
    },
    UnmarkedApprovals {
        task_count: u64,
        unclear_ms: Millis,
    },
    InferredStalls {
        stall_count: u64,
        stall_ms: Millis,
    },
    UnfinishedCalls {
        call_count: u64,
    },
    DroppedCalls {
        call_count: u64,
    },
    SkippedLines {
        line_count: u64,
    },
    OlderTasks {
        task_count: u64,
    },
}

pub(super) fn of(entries: &[Entry], options: &Options) -> Vec<Caveat> {
    let traces = || entries.iter().map(|entry| &entry.trace);
    let mut caveats = options.untested_hosts.clone();
    let mut add = |affected: u64, caveat: Caveat| caveats.extend((affected > 0).then_some(caveat));

    add(options.is_off_by_mistake.into(), Caveat::OffByMistake);
    add(
        options.off_tasks,
        Caveat::OffTasks {
            task_count: options.off_tasks,
        },
    );
    add(
        options.unread_files,
        Caveat::UnreadWork {
            file_count: options.unread_files,
        },
    );

    let unsplit = traces().filter(|trace| trace.causes.is_none());
    let (task_count, task_wall_ms) = count_and_sum(unsplit.map(|trace| trace.task_wall_ms));
    add(
        task_count,
        Caveat::NoSplit {
            task_count,
            task_wall_ms,
        },
    );

    let inferred = traces()
        .flat_map(|trace| &trace.calls)
        .filter(|call| call.is_inferred());
    let (call_count, call_ms) = count_and_sum(inferred.map(|call| call.run_time()));
    add(
        call_count,
        Caveat::InferredTiming {
            call_count,
            call_ms,
        },
    );

    let inferred = traces()
        .flat_map(approval_charges)
        .filter(|charge| charge.approval.inferred);
    let (approval_count, wait_ms) = count_and_sum(inferred.map(|charge| charge.wait));
    add(
        approval_count,
        Caveat::InferredApprovals {
            approval_count,
            wait_ms,
        },
    );

    let unmarked = traces().filter(|trace| may_hide_approvals(trace));
    let (task_count, unclear_ms) = count_and_sum(unmarked.map(unclear_time));
    add(
        task_count,
        Caveat::UnmarkedApprovals {
            task_count,
            unclear_ms,
        },
    );

    let stalls = traces()
        .flat_map(|trace| &trace.pauses)
        .filter(|pause| pause.kind == PauseKind::Stall);
    let stall_count = stalls.count() as u64;
    let stall_ms = traces()
        .filter_map(|trace| trace.causes)
        .map(|causes| causes.stall_ms)
        .sum();
    add(
        stall_count,
        Caveat::InferredStalls {
            stall_count,
            stall_ms,
        },
    );

    let call_count = traces()
        .map(|trace| u64::from(trace.unfinished_call_count))
        .sum();
    add(call_count, Caveat::UnfinishedCalls { call_count });

    let call_count = traces()
        .map(|trace| u64::from(trace.dropped_call_count))
        .sum();
    add(call_count, Caveat::DroppedCalls { call_count });

    add(
        options.skipped_lines,
        Caveat::SkippedLines {
            line_count: options.skipped_lines,
        },
    );
    add(
        options.left_out,
        Caveat::OlderTasks {
            task_count: options.left_out,
        },
    );
    caveats
}

fn count_and_sum(times: impl Iterator<Item = Millis>) -> (u64, Millis) {
    times.fold((0, Millis::ZERO), |(count, sum), time| {
        (count + 1, sum + time)
    })
}

fn unclear_time(trace: &TaskTrace) -> Millis {
    trace.causes.unwrap_or_default().unclear_ms
}

/// Release 1.0 kept no details of turns, and counted Claude Code's approvals as the time of its commands.
fn may_hide_approvals(trace: &TaskTrace) -> bool {
    let is_older = trace.model_turns.iter().any(|turn| turn.purpose.is_none());
    unclear_time(trace) > Millis::ZERO || (is_older && trace.host == Agent::ClaudeCode)
}

impl Caveat {
    /// Whether the short report already says this beside the figure that it is about.
    pub(crate) fn is_marked_in_place(&self) -> bool {
        match self {
            Self::InferredApprovals { .. } | Self::InferredStalls { .. } => true,
            Self::UnmarkedApprovals { unclear_ms, .. } => *unclear_ms > Millis::ZERO,
            _ => false,
        }
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::OffByMistake => f.write_str(
                "Tooltime is in Off Mode, since its config has a mistake. Its status names the file.",
            ),
            Self::OffTasks { task_count } => {
                write!(
                    f,
                    "Left out {} done in Off Mode, or in a project that is off.",
                    count(task_count, "task")
                )
            }
            Self::UntestedHost { host, ref version, ref tested_version } => write!(
                f,
                "{host} {version} is newer than any tested ({tested_version}), so figures may be off."
            ),
            Self::UnreadWork { file_count } => write!(
                f,
                "Work in {} was not understood, and is left out. See `tooltime status`.",
                count(file_count, "file")
            ),
            Self::NoSplit { task_count, task_wall_ms } => write!(
                f,
                "No split for {} ({}): older traces and Remote Traces have none.",
                count(task_count, "task"),
                duration(task_wall_ms)
            ),
            Self::InferredTiming { call_count, call_ms } => write!(
                f,
                "Timing is inferred for {} ({}). A total marked ≤ is an upper bound.",
                count(call_count, "call"),
                duration(call_ms)
            ),
            Self::InferredApprovals { approval_count, wait_ms } => write!(
                f,
                "The host did not record {} ({}), which follow from other evidence.",
                count(approval_count, "approval"),
                duration(wait_ms)
            ),
            Self::UnmarkedApprovals { task_count, unclear_ms: Millis::ZERO } => write!(
                f,
                "Claude Code ({}) marks no approval, so a command's time may include waiting for you.",
                count(task_count, "task")
            ),
            Self::UnmarkedApprovals { task_count, unclear_ms } => write!(
                f,
                "In {}, nothing says whether a tool ran or waited for approval for {}. That time ranks nothing.",
                count(task_count, "task"),
                duration(unclear_ms)
            ),
            Self::InferredStalls { stall_count, stall_ms } => write!(
                f,
                "Silence too long for any model is taken as {} ({}): a sleeping machine or a dead request.",
                count(stall_count, "stall"),
                duration(stall_ms)
            ),
            Self::UnfinishedCalls { call_count } => {
                write!(f, "Left out {} that never got a result.", count(call_count, "call"))
            }
            Self::DroppedCalls { call_count } => write!(
                f,
                "The totals include {} beyond the cap for one task, and the tables do not.",
                count(call_count, "call")
            ),
            Self::SkippedLines { line_count } => {
                write!(f, "Skipped {} that could not be read.", count(line_count, "line"))
            }
            Self::OlderTasks { task_count } => {
                write!(f, "Left out {}. Raise maxTasks to include more.", count(task_count, "older task"))
            }
        }
    }
}

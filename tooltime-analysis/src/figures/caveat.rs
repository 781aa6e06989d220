//! What a reader must know before trusting the figures.

use std::fmt;

use serde::Serialize;
use tooltime_core::format::{count, duration};
use tooltime_core::{
    Agent, BACKGROUND_AGENT, Call, Millis, Pause, PauseKind, Profiles, TaskTrace, Timestamp,
    Timing, union,
};

use super::ApprovalCharge;
use crate::Merge;
use crate::accumulate::merge_fields;

/// A shorter call has no room for a question and its answer.
const QUICKEST_APPROVAL: Millis = Millis::new(1_000);

#[derive(Clone, Debug, Serialize)]
#[serde(
    tag = "kind",
    rename_all = "kebab-case",
    rename_all_fields = "camelCase"
)]
pub enum Caveat {
    OffByMistake,
    OffTasks {
        task_count: u64,
    },
    UntestedHost(UntestedHost),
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
    BoundedCalls {
        call_count: u64,
        call_ms: Millis,
    },
    InferredStalls {
        stall_count: u64,
        stall_ms: Millis,
    },
    InferredReviews {
        call_count: u64,
        review_ms: Millis,
    },
    UnrecordedSubagents {
        call_count: u64,
        call_ms: Millis,
    },
    BoundedTurns {
        task_count: u64,
        model_ms: Millis,
    },
    ClockStepped {
        task_count: u64,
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

/// What the reading of some tasks lost, doubts or left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gaps {
    /// Lines that were torn, too long or not understood.
    pub skipped_lines: u64,
    /// Tasks that `maxTasks` left out.
    pub older_tasks: u64,
    /// Tasks that began earlier were not asked for.
    pub since: Option<Timestamp>,
    /// Tasks that were done in Off Mode.
    pub off_tasks: u64,
    /// Whether a mistake in the config keeps Tooltime in Off Mode.
    pub is_off_by_mistake: bool,
    /// Files with work that no reader understood.
    pub unread_files: u64,
    pub untested_hosts: Vec<UntestedHost>,
}

/// Transcripts come from a newer version of a host than any that was tested.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UntestedHost {
    pub host: Agent,
    pub version: String,
    pub tested_version: String,
}

/// What the tasks themselves leave in doubt.
#[derive(Default)]
pub(super) struct Doubts {
    without_split: Tally,
    inferred_calls: Tally,
    inferred_approvals: Tally,
    unmarked_approvals: Tally,
    bounded_calls: Tally,
    stalls: Tally,
    reviews: Tally,
    unrecorded_subagents: Tally,
    bounded_turns: Tally,
    stepped_tasks: u64,
    unfinished_calls: u64,
    dropped_calls: u64,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    count: u64,
    time: Millis,
}

merge_fields!(Doubts {
    without_split,
    inferred_calls,
    inferred_approvals,
    unmarked_approvals,
    bounded_calls,
    stalls,
    reviews,
    unrecorded_subagents,
    bounded_turns,
    stepped_tasks,
    unfinished_calls,
    dropped_calls
});
merge_fields!(Tally { count, time });

impl Tally {
    fn add(&mut self, time: Millis) {
        self.merge(Self { count: 1, time });
    }
}

impl Doubts {
    pub(super) fn add(
        &mut self,
        trace: &TaskTrace,
        approvals: &[ApprovalCharge<'_>],
        agents: Profiles,
    ) {
        if trace.causes.is_none() {
            self.without_split.add(trace.task_wall_ms);
        }
        let parents = trace.parent_calls();
        if trace.permission_mode.is_none() && leaves_approvals_unmarked(trace, agents) {
            let has_room = |call: &&Call| {
                call.timing == Timing::Bounded && call.run_time() >= QUICKEST_APPROVAL
            };
            let bounded = || trace.calls.iter().filter(has_room);
            self.bounded_calls.merge(Tally {
                count: bounded().count() as u64,
                time: union(bounded().map(Call::run_span)),
            });
        }
        for call in &trace.calls {
            let is_subagent = matches!(call.tool_name.as_str(), "agent" | BACKGROUND_AGENT);
            let has_inside = parents.binary_search(&call.sequence).is_ok();
            if is_subagent && !has_inside && call.run_time() > Millis::ZERO {
                self.unrecorded_subagents.add(call.run_time());
            }
            if call.is_inferred() && call.tool_name.as_str() != BACKGROUND_AGENT {
                self.inferred_calls.add(call.run_time());
            }
        }
        for charge in approvals.iter().filter(|charge| charge.approval.inferred) {
            self.inferred_approvals.add(charge.wait);
        }
        if may_hide_approvals(trace, agents) {
            self.unmarked_approvals.add(unclear_time(trace));
        }
        let causes = trace.causes.unwrap_or_default();
        let pauses = |is_one: fn(&&Pause) -> bool, time| Tally {
            count: trace.pauses.iter().filter(is_one).count() as u64,
            time,
        };
        self.stalls
            .merge(pauses(|it| it.kind == PauseKind::Stall, causes.stall_ms));
        // A host records all of its reviews or none.
        if !trace.pauses.iter().any(|pause| pause.is_recorded_review) {
            self.reviews
                .merge(pauses(|it| it.is_inferred_review(), causes.review_ms));
        }
        if trace.bounded_turns {
            self.bounded_turns.add(causes.model_ms);
        }
        self.stepped_tasks += u64::from(trace.clock_stepped);
        self.unfinished_calls += u64::from(trace.unfinished_call_count);
        self.dropped_calls += u64::from(trace.dropped_call_count);
    }

    pub(super) fn caveats(&self, gaps: &Gaps) -> Vec<Caveat> {
        let untested = gaps.untested_hosts.iter().cloned();
        let mut caveats: Vec<Caveat> = untested.map(Caveat::UntestedHost).collect();
        let mut add =
            |affected: u64, caveat: Caveat| caveats.extend((affected > 0).then_some(caveat));

        add(gaps.is_off_by_mistake.into(), Caveat::OffByMistake);
        let task_count = gaps.off_tasks;
        add(task_count, Caveat::OffTasks { task_count });
        let file_count = gaps.unread_files;
        add(file_count, Caveat::UnreadWork { file_count });
        let Tally { count, time } = self.without_split;
        add(
            count,
            Caveat::NoSplit {
                task_count: count,
                task_wall_ms: time,
            },
        );
        let Tally { count, time } = self.inferred_calls;
        add(
            count,
            Caveat::InferredTiming {
                call_count: count,
                call_ms: time,
            },
        );
        let Tally { count, time } = self.inferred_approvals;
        add(
            count,
            Caveat::InferredApprovals {
                approval_count: count,
                wait_ms: time,
            },
        );
        let Tally { count, time } = self.unmarked_approvals;
        add(
            count,
            Caveat::UnmarkedApprovals {
                task_count: count,
                unclear_ms: time,
            },
        );
        let Tally { count, time } = self.bounded_calls;
        add(
            count,
            Caveat::BoundedCalls {
                call_count: count,
                call_ms: time,
            },
        );
        let Tally { count, time } = self.stalls;
        add(
            count,
            Caveat::InferredStalls {
                stall_count: count,
                stall_ms: time,
            },
        );
        let Tally { count, time } = self.reviews;
        add(
            count,
            Caveat::InferredReviews {
                call_count: count,
                review_ms: time,
            },
        );
        let Tally { count, time } = self.unrecorded_subagents;
        add(
            count,
            Caveat::UnrecordedSubagents {
                call_count: count,
                call_ms: time,
            },
        );
        let Tally { count, time } = self.bounded_turns;
        add(
            count,
            Caveat::BoundedTurns {
                task_count: count,
                model_ms: time,
            },
        );
        let task_count = self.stepped_tasks;
        add(task_count, Caveat::ClockStepped { task_count });
        let call_count = self.unfinished_calls;
        add(call_count, Caveat::UnfinishedCalls { call_count });
        let call_count = self.dropped_calls;
        add(call_count, Caveat::DroppedCalls { call_count });
        let line_count = gaps.skipped_lines;
        add(line_count, Caveat::SkippedLines { line_count });
        let task_count = gaps.older_tasks;
        add(task_count, Caveat::OlderTasks { task_count });
        caveats
    }
}

fn unclear_time(trace: &TaskTrace) -> Millis {
    trace.causes.unwrap_or_default().unclear_ms
}

/// Release 1.0, whose turns have no purpose, counted the approvals that a host does not mark as the time of calls.
fn may_hide_approvals(trace: &TaskTrace, agents: Profiles) -> bool {
    let is_older = trace.model_turns.iter().any(|turn| turn.purpose.is_none());
    unclear_time(trace) > Millis::ZERO || (is_older && leaves_approvals_unmarked(trace, agents))
}

fn leaves_approvals_unmarked(trace: &TaskTrace, agents: Profiles) -> bool {
    let approvals = agents
        .of(trace.host)
        .and_then(|profile| profile.approvals.as_ref());
    approvals.is_some_and(|approvals| !approvals.are_told_from_runs)
}

impl Caveat {
    /// Whether the short report needs it. That marks some where they apply, and has no figure that others are about.
    pub fn bears_on_first_screen(&self) -> bool {
        match self {
            Self::InferredStalls { .. }
            | Self::InferredReviews { .. }
            | Self::InferredTiming { .. }
            | Self::UnfinishedCalls { .. }
            | Self::DroppedCalls { .. } => false,
            Self::UnmarkedApprovals { unclear_ms, .. } => *unclear_ms == Millis::ZERO,
            _ => true,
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
            Self::UntestedHost(UntestedHost { host, ref version, ref tested_version }) => write!(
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
                "Older traces ({}) mark no approval, so a command's time may include waiting for you.",
                count(task_count, "task")
            ),
            Self::UnmarkedApprovals { task_count, unclear_ms } => write!(
                f,
                "In {}, nothing says whether a tool ran or waited for approval for {}. That time ranks nothing.",
                count(task_count, "task"),
                duration(unclear_ms)
            ),
            Self::BoundedCalls { call_count, call_ms } => write!(
                f,
                "The time of {} ({}) counts as tools, and may hold waits for your approval that left no record.",
                count(call_count, "call"),
                duration(call_ms)
            ),
            Self::InferredStalls { stall_count, stall_ms } => write!(
                f,
                "Silence too long for any model is taken as {} ({}): a sleeping machine or a dead request.",
                count(stall_count, "stall"),
                duration(stall_ms)
            ),
            Self::InferredReviews { call_count, review_ms } => write!(
                f,
                "Automatic review is inferred for {} ({}). Other calls' times may still hold some.",
                count(call_count, "call"),
                duration(review_ms)
            ),
            Self::UnrecordedSubagents { call_count, call_ms } => write!(
                f,
                "No record says what {} did in their {}, added up. It counts as tools, though much will be their model.",
                count(call_count, "subagent"),
                duration(call_ms)
            ),
            Self::BoundedTurns { task_count, model_ms } => write!(
                f,
                "In {}, nothing says when a request left. The model's {} there may hold retries and the host's own work.",
                count(task_count, "task"),
                duration(model_ms)
            ),
            Self::ClockStepped { task_count } => write!(
                f,
                "The clock was set back during {}, whose times are too short.",
                count(task_count, "task")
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

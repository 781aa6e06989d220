//! How long a kind of call can take, going by what it does.

use tooltime_core::{Call, CallEvidence, Family, Millis, Operation, Reach, Scope};

use super::{Asking, CallFacts};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nature {
    /// It takes about `usual`, and cannot have run for longer than `ceiling`.
    Instant { usual: Millis, ceiling: Millis },
    /// It takes seconds as a rule: version control, the network, a search of the project.
    Quick,
    /// It takes as long as its work: tests, builds and unknown programs.
    Open,
    /// Waiting is its purpose.
    Waiting,
    /// It runs a subagent, whose own approvals lie inside its time.
    Subagent,
}

const FILE_TOOL: Nature = instant(50, 2_000);
const SHELL_READ: Nature = instant(200, 5_000);
const NARROW_WORK: Nature = instant(200, 15_000);
/// Progress shows after 3 s, and a busy machine adds a few more to start and end the command.
const WITHOUT_PROGRESS: Nature = instant(1_500, 10_000);

const FILE_COMMANDS: &[&str] = &["mkdir", "touch", "chmod", "ln", "git add"];

const fn instant(usual: u64, ceiling: u64) -> Nature {
    Nature::Instant {
        usual: Millis::new(usual),
        ceiling: Millis::new(ceiling),
    }
}

impl Nature {
    pub(super) fn of(call: &Call, seen: &CallEvidence, facts: &CallFacts) -> Self {
        let is_shell = call.label.is_some();
        let is_narrow = call.scope == Some(Scope::Targeted)
            || call.scope == Some(Scope::Outside) && seen.reach == Reach::Files;
        // Reading history or searching a folder can be slow, which is likelier than a question where none is usual.
        // So can a loop, in any mode.
        let asks = facts.asked != Asking::No && !seen.loops;
        match (call.family, call.operation) {
            _ if facts.runs_subagent => Self::Subagent,
            _ if is_shell && seen.instant => SHELL_READ,
            (Family::Repository | Family::Shell, Operation::Read) if is_shell && asks => SHELL_READ,
            _ if !seen.chained
                && call
                    .label
                    .is_some_and(|label| FILE_COMMANDS.contains(&label.as_str())) =>
            {
                NARROW_WORK
            }
            _ if facts.ran_briefly => WITHOUT_PROGRESS,
            _ if seen.wait.is_some() || seen.sleeps || call.continues.is_some() => Self::Waiting,
            _ if matches!(
                call.tool_name.as_str(),
                "read" | "edit" | "write" | "ls" | "skill"
            ) =>
            {
                FILE_TOOL
            }
            _ if is_bookkeeping(call) => FILE_TOOL,
            (Family::Repository, Operation::Search)
                if is_narrow && facts.shortest_approval().is_some() =>
            {
                NARROW_WORK
            }
            (Family::Repository, Operation::Search | Operation::Analyze)
                if call.scope == Some(Scope::Root) =>
            {
                Self::Open
            }
            (Family::Repository | Family::Issues | Family::Web, _) => Self::Quick,
            _ => Self::Open,
        }
    }
}

/// Whether the call is itself a question for the user, so that the recorder has made all of it a wait.
pub(super) fn is_question(call: &Call) -> bool {
    call.family == Family::Other && call.operation == Operation::Interact && !call.mutates
}

/// Whether a host that queues calls lets this one run beside others like it.
pub(super) fn runs_alongside(call: &Call) -> bool {
    let looks = matches!(
        call.operation,
        Operation::Read | Operation::Search | Operation::Request
    );
    looks && !call.mutates && !is_question(call) || call.tool_name.as_str() == "agent"
}

/// Whether hosts let such a call through without anybody's word, in any mode.
pub(super) fn is_harmless(call: &Call) -> bool {
    let is_local = matches!(call.family, Family::Repository | Family::Shell);
    let looks = matches!(call.operation, Operation::Read | Operation::Search);
    is_local && looks && !call.mutates
        || is_bookkeeping(call)
        || call.continues.is_some()
        || matches!(
            call.tool_name.as_str(),
            "skill" | "tool_search" | "task_output"
        )
}

/// Whether it is one of the host's own tools for notes, such as a to-do list.
fn is_bookkeeping(call: &Call) -> bool {
    (call.family, call.operation) == (Family::Other, Operation::Report)
        && !call.tool_name.as_str().starts_with("mcp")
}

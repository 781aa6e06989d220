use tooltime_core::{Confidence, Ending, Family};

use super::{Explanation, Hits, high_if};
use crate::runs::{Run, Task};

pub(super) const EXPLANATION: Explanation = Explanation {
    happened: "A call ran until its time limit, or a server held the agent up until the user stopped it.",
    instead: "Start servers and watchers in the background, and give long commands a fitting limit.",
    refers_to: "A call ended by its time limit, or a slow `dev` or `start` command that the user aborted.",
    stays_silent: "For any other call that the user stops, since people change their minds. For a wait, and \
        for a command that bounds itself with `timeout`.",
    confidence: "high for a time limit. Medium for an abort, and for a command that went on in the \
        background and is no server",
    bad: &["npm run dev (times out)"],
    good: &["npm run dev > /tmp/dev.log 2>&1 &"],
};

pub(super) fn check(task: &Task<'_>, hits: &mut Hits) {
    for run in task.runs.iter() {
        match run.ending {
            Ending::TimedOut if !only_waits(run) => {
                // Claude Code moves a command to the background at its limit, so its work may not be lost.
                let went_on = run.call.process_ms.is_some();
                hits.runs(high_if(run.is_server() || !went_on), [run]);
            }
            Ending::Aborted if run.is_slow && run.is_server() => {
                hits.runs(Confidence::Medium, [run])
            }
            _ => {}
        }
    }
}

/// The time of a wait is that of the work it waits for. `tail -f` and its like wait for nothing, and never return.
fn only_waits(run: &Run<'_>) -> bool {
    let follows_log = run
        .call
        .label
        .is_some_and(|label| label.as_str() == "tail" || label.as_str().ends_with(" logs"));
    run.is_wait() && run.call.family == Family::Process && !follows_log
}

//! The crate through its public API.

mod classify;
mod hostile_input;
mod recorder;
mod wire;

use testkit::scenario::{key, place};
use tooltime_core::*;

fn task() -> Task {
    Task::new(
        Id::new("task-1").unwrap(),
        Id::new("session-1").unwrap(),
        Mode::Analytics,
    )
}

/// An instant this long after the task began.
fn at(millis: u64) -> Timestamp {
    "2026-08-05T12:00:00Z".parse::<Timestamp>().unwrap() + Millis::new(millis)
}

fn start(task: Task) -> Recorder {
    Recorder::start(at(0), task, place(), key())
}

fn begin(recorder: &mut Recorder, millis: u64, id: &str, tool: &str, input: &str) {
    recorder.record(at(millis), Event::CallStart { id, tool });
    recorder.record(
        at(millis),
        Event::CallInput {
            id,
            input: &Input::json(input),
        },
    );
}

fn succeed(recorder: &mut Recorder, millis: u64, id: &str) {
    recorder.record(
        at(millis),
        CallEnd::new(id, Ending::Succeeded).output("ok").into(),
    );
}

fn close(recorder: Recorder, millis: u64) -> TaskTrace {
    recorder.finish(at(millis), Outcome::Completed).0
}

fn shell(command: &str) -> Classification {
    classify("bash", &Input::command(command), &place(), &key())
}

/// Whether two calls get one Local Fingerprint.
fn identical(tool: &str, first: &str, second: &str) -> bool {
    let mut recorder = start(task());
    begin(&mut recorder, 0, "a", tool, first);
    begin(&mut recorder, 0, "b", tool, second);
    let calls = close(recorder, 1).calls;
    calls[0].fingerprint == calls[1].fingerprint
}

//! The time of the user's hooks, and the run times that Tooltime's own hook leaves in the transcript.

use tooltime_core::{HookEvent, Millis, Timestamp};

use super::calls::Calls;
use super::{Claude, Thread};
use crate::lines::IDLE_GAP;
use crate::lines::json::{Index, Json};
use crate::tasks::sink::Sink;

/// Takes an attachment, if it is that of a hook which has ended.
pub(super) fn attachment(
    at: Timestamp,
    hook: Json<'_>,
    thread: &mut Thread,
    calls: &Calls,
    sink: &mut Sink<'_>,
) {
    let Some(duration) = hook.get("durationMs").millis() else {
        // The request waits for what a prompt's hook adds, whether or not its time is stated.
        if hook.get("hookEvent").word() == "UserPromptSubmit" && sink.worked_within(IDLE_GAP, at) {
            thread.cue = thread.cue.map(|cue| cue.max(at));
        }
        return;
    };
    if !hook.get("type").word().starts_with("hook_") {
        return;
    }
    let event = hook
        .get("hookEvent")
        .word()
        .parse()
        .unwrap_or(HookEvent::Other);
    let call = calls.find(hook.get("toolUseID").word());
    if let Some(facts) = call.and_then(|call| sink.facts(call)) {
        match event {
            HookEvent::PreToolUse => facts.not_before = facts.not_before.max(Some(at)),
            HookEvent::PostToolUse | HookEvent::PostToolUseFailure => {
                facts.hooks_after = facts.hooks_after.max(duration);
                facts.run = echoed_run(hook.get("stdout")).or(facts.run);
            }
            // It runs beside the question, so its time is the approval's.
            HookEvent::PermissionRequest => return,
            _ => {}
        }
    } else if sink.worked_within(IDLE_GAP + duration, at) {
        // The next request waits for it.
        thread.cue = thread.cue.map(|cue| cue.max(at));
    } else {
        return;
    }
    let earliest = call.map_or(thread.answered_at, |call| call.start);
    let from = (at - duration).max(earliest);
    sink.hook(event, from, at);
    sink.name_hook(event, hook.get("command"), from, at);
}

impl Claude {
    /// Takes a `stop_hook_summary`. Its hooks ran side by side, after the answer or after the host gave up on one.
    pub(super) fn stop_summary(&mut self, at: Timestamp, summary: Json<'_>, sink: &mut Sink<'_>) {
        let announced = self.stop_hooks_began.take();
        let began = longest(summary).map(|duration| at - duration).or(announced);
        let (thread, lacks_answer) = (&mut self.main, !self.settled);
        if lacks_answer && thread.is_failing {
            thread.request_failed(began.unwrap_or(at), sink);
        }
        let last_work = match thread.cue {
            Some(cue) if lacks_answer => cue.max(thread.answered_at),
            _ => thread.answered_at,
        };
        if summary.get("hookInfos").items().next().is_some() {
            let from = began.unwrap_or(last_work).max(thread.answered_at);
            sink.hook(HookEvent::Stop, from, at);
            for hook in summary.get("hookInfos").items() {
                if let Some(duration) = hook.get("durationMs").millis() {
                    let to = at.min(from + duration);
                    sink.name_hook(HookEvent::Stop, hook.get("command"), from, to);
                }
            }
        }
    }
}

/// The longest duration that a summary states for a hook.
pub(super) fn longest(summary: Json<'_>) -> Option<Millis> {
    summary
        .get("hookInfos")
        .items()
        .filter_map(|hook| hook.get("durationMs").millis())
        .max()
}

/// The `duration_ms` that the host gave Tooltime's hook, which printed it back.
fn echoed_run(stdout: Json<'_>) -> Option<Millis> {
    let text = stdout.text().filter(|text| text.contains("\"tooltime\""))?;
    Index::default()
        .parse(text.trim())
        .get("tooltime")
        .get("durationMs")
        .millis()
}

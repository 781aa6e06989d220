//! Pairs Codex's calls with their outputs, its polls with their commands, and finds its approvals.

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use tooltime_core::{Ending, Millis, Timestamp};

use super::output::Output;
use super::tools::{Handle, Request};
use crate::draft::{CallRef, CallResult, NewCall, Timing, mark};
use crate::json::{Index, Json};
use crate::session::Session;

/// Files of 2025 write a call and its output together, after the tool has ended.
const WRITTEN_TOGETHER: Millis = Millis::new(250);

#[derive(Default)]
pub(super) struct Calls {
    open: FxHashMap<CompactString, Open>,
    /// The call that started each process or script that is still running.
    running: FxHashMap<Handle, CallRef>,
    last_output: Timestamp,
    /// The last event of the model's stream. These are stamped on time in every version.
    pub streamed_until: Timestamp,
    scratch: Index,
}

struct Open {
    call: CallRef,
    is_escalated: bool,
    is_script: bool,
    polls: Option<Handle>,
    /// Whether an event has said that it failed.
    failed: bool,
}

impl Calls {
    pub(super) fn start(
        &mut self,
        at: Timestamp,
        item: Json<'_>,
        directory: Option<&str>,
        session: &mut Session<'_>,
    ) {
        let id = item.get("call_id").or(item.get("id")).word();
        let request = Request::read(item, directory, &mut self.scratch);
        let new =
            NewCall { mark: mark((id, at)), tool: &request.tool, input: &request.input(), parent: None };
        if let Some(call) = session.start_call(at, &new) {
            let Request { is_escalated, is_script, polls, .. } = request;
            self.open.insert(id.into(), Open { call, is_escalated, is_script, polls, failed: false });
        }
    }

    /// Takes an event that says how a patch or an MCP call went, which its output does not.
    pub(super) fn verdict(&mut self, event: Json<'_>) {
        if let Some(open) = self.open.get_mut(event.get("call_id").word()) {
            let result = event.get("result");
            open.failed = event.get("success").raw() == b"false"
                || result.get("Err").exists()
                || result.get("Ok").get("isError").is_true();
        }
    }

    /// Ends a call. If its span had to be rebuilt, gives the instant at which the model was done.
    pub(super) fn end(
        &mut self,
        at: Timestamp,
        item: Json<'_>,
        may_be_late: bool,
        session: &mut Session<'_>,
    ) -> Option<Timestamp> {
        let open = self.open.remove(item.get("call_id").word())?;
        let output =
            Output::read(item.get("output").or(item.get("tools")), open.is_script, &mut self.scratch);
        let ending =
            if open.failed && output.ending == Ending::Succeeded { Ending::Failed } else { output.ending };
        let mut result = CallResult::new(at, ending, output.body.as_deref());
        result.run = output.run;
        result.continues = open.polls.and_then(|handle| self.running.get(&handle).copied());
        self.running
            .extend(output.running.iter().map(|&handle| (handle, result.continues.unwrap_or(open.call))));

        // Outputs are written in the order of the calls, so time before the last one is not this call's.
        let free = open.call.start.max(std::mem::replace(&mut self.last_output, at));
        let span = at.since(open.call.start);
        let mut approval = free..at - output.run.unwrap_or_default();
        let mut model_done = None;
        if let Some(run) = output.run.filter(|&run| may_be_late && span <= WRITTEN_TOGETHER && run > span) {
            let began = at - run;
            result.timing = Timing::Rebuilt(began);
            let in_task = session.task().is_some_and(|task| task.start < self.streamed_until);
            approval.start =
                if open.is_escalated && in_task { self.streamed_until.min(began) } else { began };
            model_done = Some(approval.start);
        }
        if open.is_escalated && open.is_script {
            // A script's own clock runs on while the user decides.
            result.timing = Timing::UpperBound;
        } else if open.is_escalated || output.is_refusal {
            result.run = result.run.or(Some(Millis::ZERO));
            session.user_wait(open.call, approval.start, approval.end);
        }
        session.end_call(open.call, result);
        model_done
    }
}

//! Makes a trace from a line as sound as one from the recorder, whatever the line said.

use crate::{Millis, Span, TaskTrace};

impl TaskTrace {
    pub(super) fn restore_invariants(&mut self) {
        let task = Span::new(Millis::ZERO, self.task_wall_ms);
        self.tool_wall_ms = self.tool_wall_ms.min(self.task_wall_ms);
        self.suspected_waste_ms = self.suspected_waste_ms.min(self.tool_wall_ms);

        for pause in &mut self.pauses {
            pause.span = pause.span.within(task);
        }
        self.pauses.sort_by_key(|pause| pause.span);
        for subagent in &mut self.subagents {
            subagent.span = subagent.span.within(task);
        }
        self.subagents.sort_by_key(|subagent| subagent.span);
        for turn in &mut self.model_turns {
            turn.span = turn.span.within(task);
            turn.thinking_ms = turn
                .thinking_ms
                .map(|thinking| thinking.min(turn.span.duration()));
        }
        self.dropped_failure_count = self.dropped_failure_count.min(self.dropped_call_count);

        for finding in &mut self.findings {
            finding.suspected_waste_ms = finding.suspected_waste_ms.min(self.suspected_waste_ms);
        }
        self.calls.sort_by_key(|call| call.sequence);
        self.calls.shrink_to_fit();
        for call in &mut self.calls {
            [call.start_offset_ms, call.duration_ms] = call.span().within(task).into();
            call.run_ms = call.run_ms.map(|run| run.min(call.duration_ms));
            call.unclear_ms = call.unclear_span().duration();
            if let Some(approval) = &mut call.approval {
                approval.span = approval.span.within(task);
            }
            call.turn = call
                .turn
                .filter(|&turn| (turn as usize) < self.model_turns.len());
            // Links point backwards, so following them always ends.
            call.parent = call.parent.filter(|&parent| parent < call.sequence);
            call.continues = call.continues.filter(|&origin| origin < call.sequence);
        }
    }
}

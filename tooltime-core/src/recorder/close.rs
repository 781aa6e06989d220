//! Turns what was recorded into a Task Trace and its evidence.

use super::event::Timing;
use super::{OpenCall, Recorder};
use crate::classify::classify;
use crate::decode::SchemaVersion;
use crate::{
    Call, CallEvidence, Ending, Evidence, Input, Millis, Outcome, ResultKind, Span, Split, TaskTrace,
    Timestamp, ToolId, union,
};

impl Recorder {
    /// Closes the task, and with it every open call, as an error. The trace has no findings yet.
    pub fn finish(mut self, at: Timestamp, outcome: Outcome) -> (TaskTrace, Evidence) {
        let task_wall = at.since(self.started_at);
        let whole = Span::new(Millis::ZERO, task_wall);
        let until = |start, end: Option<Millis>| Span::new(start, end.unwrap_or(task_wall)).within(whole);

        let mut calls: Vec<(usize, OpenCall)> =
            std::mem::take(&mut self.calls).into_iter().enumerate().collect();
        calls.sort_by_key(|(_, call)| call.start);
        let mut sequences = vec![0; calls.len()];
        for (sequence, (arrival, _)) in (1..).zip(&calls) {
            sequences[*arrival] = sequence;
        }
        let tool_spans: Vec<Span> = calls.iter().map(|(_, call)| until(call.start, call.end)).collect();

        let mut waits: Vec<Span> = self.waits.iter().map(|wait| wait.within(whole)).collect();
        waits.extend(self.open_waits.iter().map(|&start| until(start, None)));
        let mut evidence = Evidence { user_input: std::mem::take(&mut self.steered), ..Evidence::default() };
        let mut stored = Vec::with_capacity(calls.len().min(self.task.max_calls));
        let (mut dropped_call_count, mut dropped_failure_count) = (0, 0);

        for ((arrival, call), &span) in calls.iter().zip(&tool_spans) {
            let unknown = || classify(&call.tool, &Input::default().incomplete(), &self.place, &self.key);
            let class = call.class.unwrap_or_else(unknown);
            let is_error = call.ending != Ending::Succeeded;
            if class.asks_user {
                waits.push(span);
                evidence.user_input.push(span.end());
            }
            if stored.len() == self.task.max_calls {
                dropped_call_count += 1;
                dropped_failure_count += u32::from(is_error);
                continue;
            }
            let sequence = sequences[*arrival];
            let earlier =
                |link: Option<usize>| link.map(|index| sequences[index]).filter(|&other| other < sequence);
            // A call with no canonical form gets a fingerprint that matches no other.
            let unique = || self.key.digester().of((&self.task.id, sequence));
            stored.push(Call {
                tool_name: ToolId::or_family(&call.tool, class.family),
                fingerprint: Some(self.key.fingerprint(class.evidence.identity.unwrap_or_else(unique))),
                family: class.family,
                operation: class.operation,
                scope: class.scope,
                mutates: class.mutates,
                sequence,
                start_offset_ms: span.start(),
                duration_ms: span.duration(),
                is_error,
                result_kind: call.result_kind.unwrap_or(ResultKind::Error),
                label: class.label,
                run_ms: if class.asks_user {
                    Some(Millis::ZERO)
                } else {
                    let rebuilt = (call.timing == Timing::Rebuilt).then(|| span.duration());
                    call.run.map(|run| run.min(span.duration())).or(rebuilt)
                },
                parent: earlier(call.parent),
                continues: earlier(call.continues),
                inferred: call.timing != Timing::Measured,
            });
            evidence.calls.push(CallEvidence {
                turn: call.turn,
                ending: call.ending,
                bounded_only: call.timing == Timing::UpperBound,
                ..class.evidence
            });
        }

        // A response that never ended was cut off by the next request, or by the end of the task.
        let mut next_start = None;
        let mut turns = Vec::with_capacity(self.turns.len());
        for turn in self.turns.iter().rev() {
            let span = until(turn.start, turn.end.or(next_start));
            evidence.turns.push(span.duration());
            if !turn.inner {
                next_start = Some(turn.start);
                turns.push(span);
            }
        }
        evidence.turns.reverse();

        let split = Split::new(task_wall, &waits, &tool_spans, &turns);
        for spans in [&mut turns, &mut waits] {
            spans.retain(|span| span.duration() > Millis::ZERO);
            spans.sort_unstable();
            spans.truncate(self.task.max_calls + 1);
        }
        let trace = TaskTrace {
            schema_version: SchemaVersion,
            task_id: self.task.id,
            session_id: self.task.session,
            started_at: self.started_at,
            completed_at: self.started_at + task_wall,
            outcome,
            mode: self.task.mode,
            intent: self.task.intent,
            policy_version: self.task.policy_version,
            injected_rule_ids: self.task.rules,
            task_wall_ms: task_wall,
            tool_call_ms: tool_spans.iter().map(|span| span.duration()).sum(),
            tool_wall_ms: union(tool_spans),
            suspected_waste_ms: Millis::ZERO,
            calls: stored,
            findings: Vec::new(),
            dropped_call_count,
            dropped_failure_count,
            split: Some(split),
            arm: self.task.arm,
            host: self.task.host,
            turns,
            waits,
        };
        (trace, evidence)
    }
}

//! Trace Event JSON, which Perfetto and chrome://tracing open.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, Write};

use serde_json::{Value, json};
use tooltime_core::Span;

use super::finding_codes;
use crate::analysis::call_name;
use crate::entry::short_id;
use crate::{Entry, printable};

/// Writes a process for each task, with tracks for the task, the model, waits and calls.
///
/// Spans on one track must not overlap, so parallel and inner calls get tracks of their own.
pub fn write_perfetto(entries: &[Entry], mut out: impl Write) -> io::Result<()> {
    out.write_all(br#"{"displayTimeUnit":"ms","traceEvents":["#)?;
    // Perfetto takes process and thread ids to share one range, as a kernel's do.
    let mut next_id = 1;
    let events = entries.iter().flat_map(|entry| events(entry, &mut next_id));
    for (index, event) in events.enumerate() {
        out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
        serde_json::to_writer(&mut out, &event)?;
    }
    out.write_all(b"\n]}\n")
}

struct Slice<'a> {
    name: &'a str,
    span: Span,
    args: Value,
}

fn events(Entry { trace, commands, .. }: &Entry, next_id: &mut u64) -> Vec<Value> {
    let pid = *next_id;
    let codes = finding_codes(trace);
    let plain =
        |name, spans: &[Span]| spans.iter().map(|&span| Slice { name, span, args: json!({}) }).collect();
    let task = Slice {
        name: "task",
        span: Span::new(Default::default(), trace.task_wall_ms),
        args: json!({ "taskId": trace.task_id, "sessionId": trace.session_id, "mode": trace.mode, "outcome": trace.outcome }),
    };
    let calls = trace.calls.iter().map(|call| {
        let mut args = json!(call);
        args.as_object_mut().map(|fields| fields.remove("fingerprint"));
        if let Some(codes) = codes.get(&call.sequence) {
            args["findings"] = json!(codes);
        }
        if let Some(command) = commands.get(&call.sequence) {
            args["command"] = json!(printable(command));
        }
        Slice { name: call_name(call), span: call.span(), args }
    });
    let groups: [(&str, Vec<Slice>); 4] = [
        ("task", vec![task]),
        ("model", plain("model turn", &trace.turns)),
        ("waits", plain("waiting for the user", &trace.waits)),
        ("calls", calls.collect()),
    ];

    let name = |kind, tid, name| json!({ "ph": "M", "name": kind, "pid": pid, "tid": tid, "args": { "name": name } });
    let mut events =
        vec![name("process_name", pid, format!("{} task {}", trace.host, short_id(&trace.task_id)))];
    for (category, mut slices) in groups {
        let first_tid = *next_id;
        slices.sort_by_key(|slice| slice.span.start());
        let (lanes, lane_count) = lanes(slices.iter().map(|slice| slice.span));
        events.extend((0..lane_count).map(|lane| name("thread_name", first_tid + lane, category.into())));
        events.extend(slices.into_iter().zip(lanes).map(|(Slice { name, span, args }, lane)| {
            let (ts, dur) = ((trace.started_at + span.start()).unix_millis() * 1_000, span.duration().get() * 1_000);
            json!({ "ph": "X", "name": name, "cat": category, "pid": pid, "tid": first_tid + lane, "ts": ts, "dur": dur, "args": args })
        }));
        *next_id += lane_count;
    }
    events
}

/// The lowest free lane for each span, in order of start, and how many lanes that took.
fn lanes(spans: impl Iterator<Item = Span>) -> (Vec<u64>, u64) {
    let (mut busy, mut free, mut count) = (BinaryHeap::new(), BinaryHeap::new(), 0);
    let lanes = spans.map(|span| {
        while let Some(&Reverse((_, lane))) = busy.peek().filter(|Reverse((end, _))| *end <= span.start()) {
            busy.pop();
            free.push(Reverse(lane));
        }
        let lane = free.pop().map_or(count, |Reverse(lane)| lane);
        count = count.max(lane + 1);
        busy.push(Reverse((span.end(), lane)));
        lane
    });
    (lanes.collect(), count)
}

//! The calls of one response. Pi stamps the results of parallel calls when the slowest ends, so their
//! timing is settled only once all are in.

use std::collections::VecDeque;

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use tooltime_core::{Ending, Millis, Timestamp};

use super::subagents;
use crate::lines::content;
use crate::lines::json::Json;
use crate::tasks::draft::{CallRef, CallResult, Mark, NewCall, Timing, mark};
use crate::tasks::sink::Sink;
use crate::tasks::timing::CallFacts;

/// Results that are written within this time of each other were held back and written together.
const TOGETHER: Millis = Millis::new(50);

#[derive(Default)]
pub(super) struct Batch {
    /// Some models give every call of a response the same id. Results then come in the order of the calls.
    waiting: FxHashMap<CompactString, VecDeque<(CallRef, bool)>>,
    results: Vec<Stamped>,
}

struct Stamped {
    call: CallRef,
    is_instant: bool,
    at: Timestamp,
    ending: Ending,
    output: CompactString,
    run: Option<Millis>,
    inner: Vec<Inner>,
}

struct Inner {
    call: CallRef,
    ending: Ending,
    error: Option<CompactString>,
    run: Millis,
    /// Whether the tool made it directly, and not through another inner call.
    is_direct: bool,
}

impl Batch {
    /// Starts the calls of a response, and tells whether it has any.
    pub(super) fn start(&mut self, at: Timestamp, message: Json<'_>, sink: &mut Sink<'_>) -> bool {
        let blocks = message
            .get("content")
            .items()
            .filter(|block| block.get("type").word() == "toolCall");
        let mut any = false;
        for (position, block) in blocks.enumerate() {
            any = true;
            let id = block.get("id").word();
            let mark = mark((id, at, position));
            if let Some(call) = start_call(at, block, mark, None, sink) {
                self.waiting
                    .entry(id.into())
                    .or_default()
                    .push_back((call, is_instant(block)));
            }
        }
        any
    }

    pub(super) fn result(&mut self, at: Timestamp, message: Json<'_>, sink: &mut Sink<'_>) {
        let calls = self.waiting.get_mut(message.get("toolCallId").word());
        let Some((call, is_instant)) = calls.and_then(VecDeque::pop_front) else {
            return;
        };
        let failed = message.get("isError").is_true();
        subagents::note_children(call, message.get("details"), sink);
        self.results.push(Stamped {
            call,
            is_instant,
            at,
            ending: if failed {
                Ending::Failed
            } else {
                Ending::Succeeded
            },
            output: content::output(message.get("content"), failed).into(),
            run: message.get("durationMs").millis(),
            inner: start_inner_calls(
                call,
                call.mark,
                message.get("nestedCalls").get("calls"),
                sink,
            ),
        });
        sink.extend(at);
    }

    /// Ends the calls that have a result, and forgets the rest.
    pub(super) fn close(&mut self, sink: &mut Sink<'_>) {
        self.waiting.clear();
        let results = &self.results;
        let longest = results.iter().filter_map(|result| result.run).max();
        let together = results
            .windows(2)
            .all(|pair| pair[1].at.since(pair[0].at) <= TOGETHER);
        let slow_count = results.iter().filter(|result| !result.is_instant).count();
        let mut previous = None;
        for result in results {
            let start = result.call.start;
            let (at, timing) = match (longest, previous) {
                _ if results.len() == 1 => (result.at, Timing::Stamped),
                // All began to run at one instant, after any approval, and the longest ran until the stamp.
                (Some(longest), _) if together => (
                    result
                        .run
                        .map_or(start, |run| start.max(result.at - (longest - run))),
                    Timing::Rebuilt(start),
                ),
                // Beside calls that take no time, the batch's time is that of the one that can.
                (None, _) if together && slow_count >= 1 && result.is_instant => {
                    (result.at.min(start + TOGETHER), Timing::UpperBound)
                }
                (None, _) if together && slow_count == 1 => (result.at, Timing::Rebuilt(start)),
                (None, _) if together => (result.at, Timing::UpperBound),
                // They ran one after another.
                (_, None) => (result.at, Timing::Stamped),
                (Some(_), Some(previous)) => (result.at, Timing::Rebuilt(previous)),
                (None, Some(_)) => (result.at, Timing::UpperBound),
            };
            previous = Some(result.at);
            let began = result.run.map_or(start, |run| start.max(at - run));
            end_inner_calls(&result.inner, began, at, sink);
            let end = CallResult::new(at, result.ending, Some(&result.output));
            sink.end_call(
                result.call,
                CallResult {
                    run: result.run,
                    timing,
                    ..end
                },
            );
        }
        self.results.clear();
    }
}

fn is_instant(call: Json<'_>) -> bool {
    matches!(call.get("name").word(), "read" | "ls" | "edit" | "write")
}

fn start_call(
    at: Timestamp,
    call: Json<'_>,
    mark: Mark,
    parent: Option<CallRef>,
    sink: &mut Sink<'_>,
) -> Option<CallRef> {
    let tool = call.get("name").word();
    let arguments = content::Arguments::new(tool, call.get("arguments"), mark);
    let limit = call
        .get("arguments")
        .get("timeout")
        .seconds()
        .filter(|&limit| tool == "bash" && limit > Millis::ZERO);
    let facts = CallFacts {
        limit,
        is_limit_its_own: true,
        ..CallFacts::default()
    };
    sink.start_call(
        at,
        &NewCall {
            mark,
            tool,
            input: &arguments.input(),
            parent,
            facts,
        },
    )
}

fn start_inner_calls<'a>(
    outer: CallRef,
    of: Mark,
    calls: Json<'a>,
    sink: &mut Sink<'_>,
) -> Vec<Inner> {
    let mut by_id = FxHashMap::default();
    let start = |(position, record): (usize, Json<'a>)| {
        let ending = match record.get("status").word() {
            "ok" => Ending::Succeeded,
            "error" => Ending::Failed,
            _ => Ending::Unfinished,
        };
        // An inner call's id is that of its caller, a slash and a number.
        let id = record.get("id").word();
        let caller = id
            .rsplit_once('/')
            .and_then(|(caller, _)| by_id.get(caller).copied());
        let call = start_call(
            outer.start,
            record,
            mark((of, position)),
            caller.or(Some(outer)),
            sink,
        )?;
        by_id.insert(id, call);
        let error = record
            .get("error")
            .tail(content::STATUS_BYTES)
            .map(Into::into);
        let run = record.get("durationMs").millis().unwrap_or_default();
        Some(Inner {
            call,
            ending,
            error,
            run,
            is_direct: caller.is_none(),
        })
    };
    calls.items().enumerate().filter_map(start).collect()
}

/// Inner calls have no start times. They are laid end to end if they fit, and side by side if not.
fn end_inner_calls(calls: &[Inner], from: Timestamp, to: Timestamp, sink: &mut Sink<'_>) {
    let direct: Millis = calls
        .iter()
        .filter(|inner| inner.is_direct)
        .map(|inner| inner.run)
        .sum();
    let in_turn = direct <= to.since(from) + TOGETHER;
    let (mut start, mut next) = (from, from);
    for inner in calls {
        if inner.is_direct && in_turn {
            (start, next) = (next, to.min(next + inner.run));
        }
        let end = CallResult::new(
            to.min(start + inner.run),
            inner.ending,
            inner.error.as_deref(),
        );
        sink.end_call(
            inner.call,
            CallResult {
                run: Some(inner.run),
                timing: Timing::Rebuilt(start),
                ..end
            },
        );
    }
}

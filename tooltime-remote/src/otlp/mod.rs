//! A Remote Trace as OpenTelemetry spans, by the GenAI semantic conventions.

mod wire;

use std::collections::BTreeMap;

use serde::Serialize;
use sha2::{Digest, Sha256};
use tooltime_core::{Outcome, TaskTrace, Timestamp};

use self::wire::{Ids, Request, Span, Value};
use crate::{RemoteCall, RemoteFinding, RemoteTrace};

/// One OTLP `ExportTraceServiceRequest`, to be written as JSON: an `invoke_agent` span for the task, and
/// under it an `execute_tool` span for each call.
///
/// It is made from the Remote Trace alone. Its ids are hashes of that, so exporting a task again gives the
/// same ones.
pub fn otlp_request(trace: &TaskTrace) -> impl Serialize + use<> {
    let trace = RemoteTrace::new(trace);
    let digest = Sha256::digest(trace.canonical_json());
    let span_id = |index: u64| {
        const_hex::encode(&Sha256::new_with_prefix(digest).chain_update(index.to_be_bytes()).finalize()[..8])
    };
    let task = Ids { trace_id: const_hex::encode(&digest[..16]), span_id: span_id(0), parent_span_id: None };

    let mut findings: BTreeMap<u32, Vec<&RemoteFinding>> = BTreeMap::new();
    for finding in &trace.findings {
        for &sequence in &finding.call_sequences {
            findings.entry(sequence).or_default().push(finding);
        }
    }
    let mut spans = vec![task_span(task.clone(), &trace)];
    for (index, call) in (1..).zip(&trace.calls) {
        let span = call_span(task.child(span_id(index)), call, trace.started_at);
        spans.push(with_findings(span, &findings.remove(&call.sequence).unwrap_or_default()));
    }
    Request::new("tooltime", spans)
}

fn task_span(ids: Ids, trace: &RemoteTrace) -> Span {
    let span = Span::new(ids, "invoke_agent".into(), trace.started_at, trace.task_wall_ms)
        .with("gen_ai.operation.name", Value::text("invoke_agent"))
        .with("tooltime.outcome", Value::text(trace.outcome))
        .with("tooltime.mode", Value::text(trace.mode))
        .with("tooltime.intent", trace.intent.map(Value::text))
        .with("tooltime.policy_version", trace.policy_version.as_ref().map(Value::text))
        .with("tooltime.injected_rule_ids", Value::list(&trace.injected_rule_ids, Value::text))
        .with("tooltime.task_wall_ms", Value::integer(trace.task_wall_ms.get()))
        .with("tooltime.tool_wall_ms", Value::integer(trace.tool_wall_ms.get()))
        .with("tooltime.tool_call_ms", Value::integer(trace.tool_call_ms.get()))
        .with("tooltime.suspected_waste_ms", Value::integer(trace.suspected_waste_ms.get()))
        .with("tooltime.dropped_call_count", Value::integer(trace.dropped_call_count))
        .failed(trace.outcome == Outcome::Error);
    let times = Value::list(&trace.findings, |finding| Value::integer(finding.suspected_waste_ms.get()));
    with_findings(span, &Vec::from_iter(&trace.findings)).with("tooltime.finding.suspected_waste_ms", times)
}

fn call_span(ids: Ids, call: &RemoteCall, task_start: Timestamp) -> Span {
    let name = format!("execute_tool {}", call.tool_name);
    Span::new(ids, name, task_start + call.start_offset_ms, call.duration_ms)
        .with("gen_ai.operation.name", Value::text("execute_tool"))
        .with("gen_ai.tool.name", Value::text(&call.tool_name))
        .with("tooltime.call.sequence", Value::integer(call.sequence))
        .with("tooltime.call.family", Value::text(call.family))
        .with("tooltime.call.operation", Value::text(call.operation))
        .with("tooltime.call.scope", call.scope.map(Value::text))
        .with("tooltime.call.mutates", Value::Boolean(call.mutates))
        .with("tooltime.call.result_kind", Value::text(call.result_kind))
        .failed(call.is_error)
}

/// Lists that line up, a place for each finding, since many trace stores cannot search nested values.
fn with_findings(span: Span, findings: &[&RemoteFinding]) -> Span {
    span.with("tooltime.finding.codes", Value::list(findings, |finding| Value::text(finding.code)))
        .with(
            "tooltime.finding.confidences",
            Value::list(findings, |finding| Value::text(finding.confidence)),
        )
        .with(
            "tooltime.finding.guidance_ids",
            Value::list(findings, |finding| Value::text(finding.guidance_id)),
        )
}

//! OTLP, as OpenTelemetry's own types read it. They ignore a misspelt key, so whole values are compared.

use std::collections::BTreeSet;

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::{
    AnyValue, ArrayValue, InstrumentationScope, KeyValue, any_value,
};
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span, Status};
use proptest::prelude::*;
use serde_json::{Value, json};
use tooltime_core::{Confidence, Finding, FindingCode, Millis, Outcome, ResultKind, TaskTrace};
use tooltime_remote::{Envelope, detailed_otlp_request, otlp_request};

use crate::tasks::{any_task, at, detailed, example, extended};

const NOON_NANOS: u64 = 1_785_931_200_000_000_000;

fn export(trace: &TaskTrace) -> ExportTraceServiceRequest {
    serde_json::from_str(&serde_json::to_string(&otlp_request(trace)).unwrap()).unwrap()
}

fn spans(request: &mut ExportTraceServiceRequest) -> &mut Vec<Span> {
    &mut request.resource_spans[0].scope_spans[0].spans
}

fn any_value(value: &Value) -> AnyValue {
    let value = match value {
        Value::String(text) => any_value::Value::StringValue(text.clone()),
        Value::Bool(flag) => any_value::Value::BoolValue(*flag),
        Value::Array(items) => any_value::Value::ArrayValue(ArrayValue {
            values: items.iter().map(any_value).collect(),
        }),
        number => any_value::Value::IntValue(number.as_i64().unwrap()),
    };
    AnyValue { value: Some(value) }
}

fn sorted(mut attributes: Vec<KeyValue>) -> Vec<KeyValue> {
    attributes.sort_by(|a, b| a.key.cmp(&b.key));
    attributes
}

fn attributes(objects: &[Value]) -> Vec<KeyValue> {
    let pairs = objects
        .iter()
        .flat_map(|object| object.as_object().unwrap());
    let attribute = |(key, value): (&String, _)| KeyValue {
        key: key.clone(),
        value: Some(any_value(value)),
        ..KeyValue::default()
    };
    sorted(pairs.map(attribute).collect())
}

#[test]
fn every_value_reaches_a_collector() {
    let mut trace = example();
    (trace.outcome, trace.dropped_call_count) = (Some(Outcome::Error), 7);
    let search = &mut trace.calls[1];
    (
        search.is_error,
        search.result_kind,
        search.mutates,
        search.scope,
    ) = (true, ResultKind::Error, true, None);
    trace.findings.push(Finding::new(
        FindingCode::SearchSlowEmpty,
        Confidence::Medium,
        vec![2],
        Millis::new(700),
    ));

    let mut request = export(&trace);
    spans(&mut request)
        .iter_mut()
        .for_each(|span| span.attributes = sorted(span.attributes.clone()));
    let ids = Vec::from_iter(spans(&mut request).iter().map(|span| span.span_id.clone()));
    let trace_id = spans(&mut request)[0].trace_id.clone();

    let span = |index: usize, name: &str, [start, end]: [u64; 2], values: &[Value]| Span {
        trace_id: trace_id.clone(),
        span_id: ids[index].clone(),
        parent_span_id: if index == 0 {
            Vec::new()
        } else {
            ids[0].clone()
        },
        name: name.into(),
        kind: SpanKind::Internal.into(),
        start_time_unix_nano: NOON_NANOS + start * 1_000_000,
        end_time_unix_nano: NOON_NANOS + end * 1_000_000,
        attributes: attributes(values),
        ..Span::default()
    };
    let failed = |span| Span {
        status: Some(Status {
            code: StatusCode::Error.into(),
            ..Status::default()
        }),
        ..span
    };
    let task = json!({
        "gen_ai.operation.name": "invoke_agent", "error.type": "_OTHER",
        "tooltime.outcome": "error", "tooltime.mode": "coach", "tooltime.intent": "repository",
        "tooltime.policy_version": "a0d6752d0e2d", "tooltime.injected_rule_ids": ["source-routing"],
        "tooltime.task_wall_ms": 5_000, "tooltime.tool_wall_ms": 3_500, "tooltime.tool_call_ms": 4_200,
        "tooltime.suspected_waste_ms": 2_700, "tooltime.dropped_call_count": 7,
        "tooltime.finding.codes": ["repeat.expensive-identical", "search.slow-empty"],
        "tooltime.finding.confidences": ["high", "medium"],
        "tooltime.finding.guidance_ids": ["avoid-repeat", "reassess-after-empty"],
        "tooltime.finding.suspected_waste_ms": [2_000, 700],
    });
    let call = |sequence: u32, tool: &str, operation: &str, mutates: bool, result: &str| {
        json!({
            "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool,
            "tooltime.call.sequence": sequence, "tooltime.call.family": "repository",
            "tooltime.call.operation": operation, "tooltime.call.mutates": mutates,
            "tooltime.call.result_kind": result,
        })
    };
    let finding = |code: &str, confidence: &str, rule: &str| {
        json!({
            "tooltime.finding.codes": [code], "tooltime.finding.confidences": [confidence],
            "tooltime.finding.guidance_ids": [rule],
        })
    };
    let targeted = json!({ "tooltime.call.scope": "targeted" });
    let first = [call(1, "read", "read", false, "nonempty"), targeted.clone()];
    let second = [
        call(2, "grep", "search", true, "error"),
        json!({ "error.type": "_OTHER" }),
        finding("search.slow-empty", "medium", "reassess-after-empty"),
    ];
    let repeat = finding("repeat.expensive-identical", "high", "avoid-repeat");
    let third = [call(3, "read", "read", false, "nonempty"), targeted, repeat];

    let scope_spans = vec![ScopeSpans {
        scope: Some(InstrumentationScope {
            name: "tooltime".into(),
            ..InstrumentationScope::default()
        }),
        spans: vec![
            failed(span(0, "invoke_agent", [0, 5_000], &[task])),
            span(1, "execute_tool read", [100, 1_600], &first),
            failed(span(2, "execute_tool grep", [500, 1_200], &second)),
            span(3, "execute_tool read", [2_500, 4_500], &third),
        ],
        ..ScopeSpans::default()
    }];
    let attributes = attributes(&[json!({ "service.name": "tooltime" })]);
    let resource = Some(Resource {
        attributes,
        ..Resource::default()
    });
    assert_eq!(
        request.resource_spans,
        [ResourceSpans {
            resource,
            scope_spans,
            ..ResourceSpans::default()
        }]
    );
}

/// The decoder above also takes plain numbers, which lose digits in other readers.
#[test]
fn ids_are_hex_enums_are_integers_and_long_numbers_are_strings() {
    let request = json!(otlp_request(&example()));
    let task = &request["resourceSpans"][0]["scopeSpans"][0]["spans"][0];
    assert_eq!(
        (&task["kind"], &task["startTimeUnixNano"]),
        (&json!(1), &json!(NOON_NANOS.to_string()))
    );
    assert!(
        request
            .to_string()
            .contains(r#"{"key":"tooltime.task_wall_ms","value":{"intValue":"5000"}}"#)
    );
    testkit::with_snapshots(|| {
        insta::assert_json_snapshot!("remote_otlp", otlp_request(&example()))
    });
}

#[test]
fn ids_are_the_same_each_time_and_differ_between_tasks() {
    assert_eq!(export(&example()), export(&example()));
    let [a, b] = [example(), extended()].map(|trace| spans(&mut export(&trace)).remove(0));
    assert!(a.trace_id != b.trace_id && a.span_id != b.span_id);
}

#[test]
fn an_aborted_task_is_no_error() {
    let mut trace = example();
    trace.outcome = Some(Outcome::Aborted);
    assert_eq!(spans(&mut export(&trace))[0].status, None);
}

proptest! {
    #![proptest_config(testkit::seeded(64))]

    #[test]
    fn it_holds_only_what_a_remote_trace_holds(trace in prop_oneof![Just(extended()), any_task()]) {
        let received = Envelope::new(&trace, at(0)).to_task_trace();
        prop_assert_eq!(json!(otlp_request(&trace)), json!(otlp_request(&received)));
    }

    #[test]
    fn each_call_is_a_span_of_its_own_inside_the_task(trace in any_task()) {
        let mut request = export(&trace);
        let spans = spans(&mut request);
        let ids = BTreeSet::from_iter(spans.iter().map(|span| &span.span_id));
        prop_assert_eq!([spans.len(), ids.len()], [trace.calls.len() + 1; 2]);
        let task = &spans[0];
        for span in spans.iter() {
            prop_assert_eq!((span.trace_id.len(), span.span_id.len()), (16, 8));
            let [start, end] = [span.start_time_unix_nano, span.end_time_unix_nano];
            prop_assert!([task.start_time_unix_nano, start, end, task.end_time_unix_nano].is_sorted());
        }
    }
}

#[test]
fn the_detailed_export_has_causes_turns_labels_and_all_findings() {
    let text = serde_json::to_string(&detailed_otlp_request(
        &detailed(),
        Some("0a1b"),
        Some("ana"),
    ))
    .unwrap();
    assert_eq!(
        text.matches("private").count(),
        2,
        "only the ids of the task and the session"
    );
    assert!(!text.contains("h1:"));

    let mut request: ExportTraceServiceRequest = serde_json::from_str(&text).unwrap();
    let spans = spans(&mut request);
    assert_eq!(
        BTreeSet::from_iter(spans.iter().map(|span| &span.span_id)).len(),
        spans.len()
    );
    let mut outline = String::new();
    for span in spans.iter() {
        let parent = spans
            .iter()
            .find(|other| other.span_id == span.parent_span_id);
        let [start, end] = [span.start_time_unix_nano, span.end_time_unix_nano]
            .map(|at| (at - NOON_NANOS) / 1_000_000);
        outline += &format!(
            "{}, {start} to {end}, in {}\n",
            span.name,
            parent.map_or("nothing", |it| &it.name)
        );
        for attribute in &span.attributes {
            outline += &format!("    {} {}\n", attribute.key, json!(attribute.value));
        }
    }
    testkit::with_snapshots(|| insta::assert_snapshot!("remote_otlp_detailed", outline));
}

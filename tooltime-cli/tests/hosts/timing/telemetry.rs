//! Claude Code's own OpenTelemetry spans, as a second truth beside the commands that time themselves.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;
use testkit::hosts::Rig;
use testkit::http::{Server, respond};
use tooltime_core::{Call, TaskTrace};

use super::true_time::TOLERANCE_MS;

/// How far a span may reach beyond the stamps in the transcript.
const STAMP_MS: u64 = 250;

pub(super) struct Telemetry(Server);

impl Telemetry {
    /// Has the host send its spans and events to a server on loopback.
    pub(super) fn of(rig: &mut Rig) -> Self {
        let server = Server::start(|_, stream| respond(stream, 200, "", "{}"));
        let variables = [
            ("CLAUDE_CODE_ENABLE_TELEMETRY", "1"),
            ("CLAUDE_CODE_ENHANCED_TELEMETRY_BETA", "1"),
            ("OTEL_TRACES_EXPORTER", "otlp"),
            ("OTEL_LOGS_EXPORTER", "otlp"),
            ("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json"),
            ("OTEL_EXPORTER_OTLP_ENDPOINT", &server.url("")),
            ("OTEL_TRACES_EXPORT_INTERVAL", "200"),
            ("OTEL_LOGS_EXPORT_INTERVAL", "200"),
        ];
        rig.variables
            .extend(variables.map(|(name, value)| (name, value.into())));
        Self(server)
    }

    /// One line for each figure in which Tooltime's reading of these transcripts and the host's telemetry differ.
    pub(super) fn faults(&self, transcripts: &[PathBuf]) -> Vec<String> {
        let traces = crate::tasks_in(transcripts);
        let spans = self.items("/v1/traces", ["resourceSpans", "scopeSpans", "spans"]);
        let mut faults = Vec::new();
        for trace in &traces {
            for call in &trace.calls {
                let found = Measured::of(trace, call, &spans);
                let fault =
                    found.map_or(Some("no span".into()), |measured| measured.fault_of(call));
                faults.extend(fault.map(|fault| format!("telemetry, {}: {fault}", call.tool_name)));
            }
        }
        faults.extend(self.hook_faults(&traces));
        faults
    }

    /// A hook that prints nothing leaves no record, so only those events are compared of which Tooltime knows.
    fn hook_faults(&self, traces: &[TaskTrace]) -> Vec<String> {
        let mut read = BTreeMap::<&str, u64>::new();
        for pause in traces.iter().flat_map(|trace| &trace.pauses) {
            if let Some(event) = pause.hook {
                *read.entry(event.as_str()).or_default() += pause.span.duration().get();
            }
        }
        let events = self.items("/v1/logs", ["resourceLogs", "scopeLogs", "logRecords"]);
        let mut faults = Vec::new();
        for (name, read) in read {
            let runs = events
                .iter()
                .filter(|event| attribute(event, "hook_event") == name);
            let times =
                runs.filter_map(|run| attribute(run, "total_duration_ms").parse::<u64>().ok());
            let measured: u64 = times.sum();
            if read.abs_diff(measured) > TOLERANCE_MS {
                faults.push(format!(
                    "telemetry, {name} hooks: {read} ms, but {measured} ms"
                ));
            }
        }
        faults
    }

    fn items(&self, path: &str, levels: [&str; 3]) -> Vec<Value> {
        let requests = self
            .0
            .requests()
            .into_iter()
            .filter(|request| request.path == path);
        let mut items: Vec<Value> = requests.map(|request| request.json()).collect();
        for level in levels {
            let inside = items.iter().filter_map(|item| item[level].as_array());
            items = inside.flatten().cloned().collect();
        }
        items
    }
}

/// How long the host says that a call was blocked on the user, and that it ran.
struct Measured {
    blocked_ms: u64,
    run_ms: u64,
}

impl Measured {
    /// A trace keeps no id of a call, so this is of the span that lies inside the call and ends nearest to it.
    fn of(trace: &TaskTrace, call: &Call, spans: &[Value]) -> Option<Self> {
        let [start, end] = [call.span().start(), call.span().end()]
            .map(|offset| (trace.started_at + offset).unix_millis() as u64);
        let is_its_own = |span: &&Value| {
            let [from, to] = edges(span);
            span["name"] == "claude_code.tool"
                && attribute(span, "tool_name").to_lowercase()
                    == call.tool_name.as_str().replace('_', "")
                && from + STAMP_MS >= start
                && to <= end + STAMP_MS
        };
        let whole = spans
            .iter()
            .filter(is_its_own)
            .min_by_key(|span| edges(span)[1].abs_diff(end))?;
        let time_of = |name: &str| {
            let mut parts = spans
                .iter()
                .filter(|part| part["parentSpanId"] == whole["spanId"]);
            let [from, to] = parts
                .find(|part| part["name"] == name)
                .map_or([0, 0], edges);
            to - from
        };
        Some(Self {
            blocked_ms: time_of("claude_code.tool.blocked_on_user"),
            run_ms: time_of("claude_code.tool.execution"),
        })
    }

    /// Unclear time may be either.
    fn fault_of(&self, call: &Call) -> Option<String> {
        let waited = call
            .approval
            .map_or(0, |approval| approval.span.duration().get());
        let (ran, unclear) = (call.run_time().get(), call.unclear_ms.get());
        let fits = |sure: u64, measured: u64| {
            sure <= measured + TOLERANCE_MS && measured <= sure + unclear + TOLERANCE_MS
        };
        let Self { blocked_ms, run_ms } = *self;
        (!fits(waited, blocked_ms) || !fits(ran, run_ms)).then(|| {
            format!("waited {waited} ms and ran {ran} ms, but {blocked_ms} ms and {run_ms} ms")
        })
    }
}

/// In Unix milliseconds.
fn edges(span: &Value) -> [u64; 2] {
    let nanos = |key: &str| span[key].as_str().unwrap().parse::<u64>().unwrap();
    ["startTimeUnixNano", "endTimeUnixNano"].map(|key| nanos(key) / 1_000_000)
}

fn attribute<'a>(item: &'a Value, key: &str) -> &'a str {
    let mut attributes = item["attributes"].as_array().into_iter().flatten();
    let found = attributes.find(|attribute| attribute["key"] == key);
    found
        .and_then(|it| it["value"]["stringValue"].as_str())
        .unwrap_or_default()
}

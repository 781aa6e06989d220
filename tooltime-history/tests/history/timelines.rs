//! Each fixture holds traps of its host. Its timeline shows how they were read.

use std::fmt::Write;

use tooltime_core::{Call, Millis};
use tooltime_history::{HistoryTask, read};

use crate::{HOSTS, options, transcripts_of};

#[test]
fn every_fixture_has_the_timeline_in_its_snapshot() {
    for host in HOSTS {
        let mut text = String::new();
        for path in transcripts_of(host) {
            writeln!(text, "# {}", path.file_stem().unwrap().display()).unwrap();
            for task in read(&[path], &options(), || {}).tasks {
                write_task(&mut text, &task);
            }
            text.push('\n');
        }
        testkit::with_snapshots(|| {
            insta::assert_snapshot!(format!("history_{}", host.replace('-', "_")), text)
        });
    }
}

fn seconds(time: Millis) -> f64 {
    time.get() as f64 / 1000.0
}

fn write_task(text: &mut String, HistoryTask { trace, commands, .. }: &HistoryTask) {
    let split = trace.split.unwrap();
    let [wall, user, tool, model, other] =
        [trace.task_wall_ms, split.user_wait_ms, split.tool_ms, split.model_ms, split.other_ms].map(seconds);
    let (start, outcome) = (&trace.started_at.to_string()[11..23], trace.outcome);
    let intent = trace.intent.map(|intent| format!(", intent {intent}")).unwrap_or_default();
    writeln!(
        text,
        "{start} {outcome} in {wall} s = user {user} + tool {tool} + model {model} + other {other}{intent}"
    )
    .unwrap();
    for call in &trace.calls {
        let command = commands.get(&call.sequence).map(|command| format!(" {command:?}")).unwrap_or_default();
        let (from, to) = (seconds(call.start_offset_ms), seconds(call.span().end()));
        writeln!(text, "  {} {from}-{to} {}{command}: {}", call.sequence, call.tool_name, notes(call))
            .unwrap();
    }
    for finding in &trace.findings {
        writeln!(text, "  ! {} {:?}", finding.code, finding.call_sequences).unwrap();
    }
}

fn notes(call: &Call) -> String {
    let notes = [
        Some(call.result_kind.to_string()),
        call.scope.map(|scope| scope.to_string()),
        call.run_ms.map(|run| format!("ran {}", seconds(run))),
        call.parent.map(|parent| format!("inside {parent}")),
        call.continues.map(|origin| format!("polls {origin}")),
        call.inferred.then(|| "inferred".into()),
    ];
    notes.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

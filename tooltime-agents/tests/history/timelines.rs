//! Each fixture holds traps of its host. Its timeline shows how they were read.

use std::fmt::Write;

use tooltime_agents::read_files;
use tooltime_core::{Call, Millis, Origin, TaskRecord};

use crate::{HOSTS, options, transcripts_of};

#[test]
fn every_fixture_has_the_timeline_in_its_snapshot() {
    for host in HOSTS {
        let mut text = String::new();
        for path in transcripts_of(host) {
            writeln!(text, "# {}", path.file_stem().unwrap().display()).unwrap();
            for task in read_files(&[path], &options()).tasks {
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

fn write_task(
    text: &mut String,
    TaskRecord {
        trace, commands, ..
    }: &TaskRecord,
) {
    let causes = serde_json::to_value(trace.causes.unwrap()).unwrap();
    let causes = causes
        .as_object()
        .unwrap()
        .iter()
        .filter(|(_, time)| **time != 0);
    let causes: Vec<String> = causes
        .map(|(key, time)| {
            format!(
                "{} {}",
                key.trim_end_matches("Ms"),
                time.as_f64().unwrap() / 1000.0
            )
        })
        .collect();
    let (start, outcome) = (&trace.started_at.to_string()[11..23], trace.outcome_word());
    let origin = if trace.origin == Origin::Prompt {
        String::new()
    } else {
        format!(", {}", trace.origin)
    };
    let intent = trace
        .intent
        .map(|intent| format!(", intent {intent}"))
        .unwrap_or_default();
    let wall = seconds(trace.task_wall_ms);
    writeln!(
        text,
        "{start} {outcome} in {wall} s = {}{origin}{intent}",
        causes.join(" + ")
    )
    .unwrap();
    for call in &trace.calls {
        let command = commands
            .get(&call.sequence)
            .map(|command| format!(" {command:?}"))
            .unwrap_or_default();
        let (from, to) = (seconds(call.start_offset_ms), seconds(call.span().end()));
        writeln!(
            text,
            "  {} {from}-{to} {}{command}: {}",
            call.sequence,
            call.tool_name,
            notes(call)
        )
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
        call.approval.map(|approval| {
            format!(
                "{} after {}",
                if approval.refused {
                    "refused"
                } else {
                    "approved"
                },
                seconds(approval.span.duration())
            )
        }),
        (call.unclear_ms > Millis::ZERO).then(|| format!("unclear {}", seconds(call.unclear_ms))),
        call.process_ms
            .map(|life| format!("lived {}", seconds(life))),
        call.is_inferred().then(|| call.timing.to_string()),
    ];
    notes.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

//! What the core costs for one call, and for one stored line.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::Criterion;
use serde_json::{Value, json};
use testkit::scenario::{Scenario, bash, key, place};
use tooltime_core::*;

fn main() {
    let time = Duration::from_millis(500);
    let mut criterion = Criterion::default()
        .warm_up_time(time)
        .measurement_time(time)
        .configure_from_args();
    let cases = testkit::fixture_lines::<Value>("calls.jsonl");
    let shell_cases = cases.iter().filter(|case| case["toolName"] == "bash");
    let commands: Vec<&str> = shell_cases
        .filter_map(|case| case["input"]["command"].as_str())
        .collect();
    commands_and_limits(&mut criterion, &commands);
    whole_calls(&mut criterion, &commands);
    stored_lines(&mut criterion, &commands);
}

fn commands_and_limits(criterion: &mut Criterion, commands: &[&str]) {
    let (place, key) = (place(), key());
    criterion.bench_function("classify/median command", |bencher| {
        bencher.iter_custom(|runs| {
            let time = |command| {
                let start = Instant::now();
                for _ in 0..runs {
                    black_box(classify(
                        "bash",
                        &Input::command(black_box(command)),
                        &place,
                        &key,
                    ));
                }
                start.elapsed()
            };
            let mut times: Vec<_> = commands.iter().copied().map(time).collect();
            *times.select_nth_unstable(commands.len() / 2).1
        });
    });
    let heredoc = |lines| format!("cat > a <<END\n{}END", "some text\n".repeat(lines));
    for (name, command) in [
        (
            "classify/100,000 nested substitutions",
            "$(".repeat(100_000),
        ),
        ("classify/250 kB heredoc", heredoc(25_000)),
        ("classify/10 MB heredoc", heredoc(1_000_000)),
    ] {
        let input = Input::command(&command);
        criterion.bench_function(name, |bencher| {
            bencher.iter(|| classify("bash", black_box(&input), &place, &key))
        });
    }
}

/// Start, input, end and fingerprint, with the task's own cost shared among its calls.
fn whole_calls(criterion: &mut Criterion, commands: &[&str]) {
    let inputs: Vec<_> = commands
        .iter()
        .map(|command| json!({ "command": command }).to_string())
        .collect();
    let ids: Vec<_> = (0..20).map(|index| format!("call_{index:024}")).collect();
    let task = Task::new(Id::hash("task"), Id::hash("session"), Mode::Analytics);
    let (place, key, now, mut next) = (place(), key(), Timestamp::default(), inputs.iter().cycle());
    criterion.bench_function("record/20 calls", |bencher| {
        bencher.iter(|| {
            let mut recorder = Recorder::start(now, task.clone(), place.clone(), key.clone());
            for id in &ids {
                recorder.record(now, Event::CallStart { id, tool: "bash" });
                recorder.record(
                    now,
                    Event::CallInput {
                        id,
                        input: &Input::json(next.next().unwrap()),
                    },
                );
                recorder.record(
                    now,
                    CallEnd::new(id, Ending::Succeeded)
                        .output("12 passed")
                        .into(),
                );
            }
            recorder.finish(now, Outcome::Completed)
        });
    });
}

fn stored_lines(criterion: &mut Criterion, commands: &[&str]) {
    let trace = Scenario::serial(commands[..20].iter().map(|command| bash(command, 2500))).trace();
    let line = serde_json::to_vec(&trace).unwrap();
    criterion.bench_function("decode/trace of 20 calls", |bencher| {
        bencher.iter(|| TaskTrace::from_json(black_box(&line)).unwrap());
    });
    criterion.bench_function("decode/the same as plain JSON", |bencher| {
        bencher.iter(|| serde_json::from_slice::<Value>(black_box(&line)).unwrap());
    });
}

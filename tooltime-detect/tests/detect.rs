//! Each detector on its fixture, and what only a host's own events can express.

use std::collections::BTreeMap;
use std::fmt::Write;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde::Deserialize;
use serde_json::json;
use testkit::scenario::{Scenario, bash, key, place};
use tooltime_core::*;
use tooltime_detect::{Thresholds, avoidable_time, detect, explain, totals};

/// Model-labelled. `expect` holds every finding of the task, whatever its code.
#[derive(Deserialize)]
struct Case {
    #[serde(flatten)]
    scenario: Scenario,
    expect: BTreeMap<FindingCode, Vec<u32>>,
}

fn referred(trace: &TaskTrace) -> BTreeMap<FindingCode, Vec<u32>> {
    let mut calls = BTreeMap::new();
    for finding in &trace.findings {
        let sequences: &mut Vec<u32> = calls.entry(finding.code).or_default();
        sequences.extend(&finding.call_sequences);
        sequences.sort_unstable();
    }
    calls
}

/// A test for each row of the table of findings. A row without a fixture does not compile.
macro_rules! fixture_tests {
    ($($code:ident = $text:literal, $rule:ident, $detector:ident;)+) => {$(
        #[test]
        fn $detector() {
            check_fixture(FindingCode::$code, include_str!(concat!("../../fixtures/findings/", $text, ".jsonl")));
        }
    )+};
}

finding_table!(fixture_tests);

fn check_fixture(code: FindingCode, fixture: &str) {
    let cases: Vec<Case> = fixture
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let hits = cases
        .iter()
        .filter(|case| case.expect.contains_key(&code))
        .count();
    assert!(
        0 < hits && hits < cases.len(),
        "{code} needs both hits and near misses"
    );

    let mut shown = format!("{} {}\n", explain(code).happened, explain(code).instead);
    let mut faults = Vec::new();
    for Case { scenario, expect } in cases {
        let (trace, name) = (scenario.trace(), &scenario.name);
        if referred(&trace) != expect {
            faults.push(format!(
                "{name}: expected {expect:?}, found {:?}",
                referred(&trace)
            ));
        }
        for finding in trace.findings.iter().filter(|finding| finding.code == code) {
            let suspected = finding.suspected_waste_ms.get();
            let round_trips = finding.round_trip_ms.unwrap_or_default().get();
            let avoidable = avoidable_time(&trace, finding).get();
            let times = format!(
                "{suspected} ms suspected, {round_trips} of round trips, {avoidable} avoidable"
            );
            write!(shown, "\n{name}: {}, {times}", finding.confidence).unwrap();
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    testkit::with_snapshots(|| insta::assert_snapshot!(format!("detect_{code}"), shown));
}

fn at(millis: i64) -> Timestamp {
    Timestamp::from_unix_millis(millis)
}

struct Host(Recorder);

impl Host {
    fn new() -> Self {
        let task = Task::new(Id::hash("task"), Id::hash("session"), Mode::Analytics);
        Self(Recorder::start(at(0), task, place(), key()))
    }

    fn begin(&mut self, start: i64, id: &str, tool: &str, input: &Input<'_>) -> &mut Self {
        self.0.record(at(start), Event::CallStart { id, tool });
        self.event(start, Event::CallInput { id, input })
    }

    fn event<'a>(&mut self, time: i64, event: impl Into<Event<'a>>) -> &mut Self {
        self.0.record(at(time), event.into());
        self
    }

    fn run(&mut self, start: i64, end: i64, command: &str) -> &mut Self {
        let id = start.to_string();
        self.begin(start, &id, "bash", &Input::command(command))
            .event(end, done(&id))
    }

    /// A subagent that takes one turn for each command, of five seconds each.
    fn delegate(&mut self, start: i64, commands: &[&str]) -> &mut Self {
        let (agent, mut now) = (format!("agent-{start}"), start);
        self.begin(start, &agent, "subagent", &Input::default().incomplete());
        for command in commands {
            self.0.record_inside(&agent, at(now), Event::TurnStart);
            self.0.record_inside(
                &agent,
                at(now),
                Event::CallStart {
                    id: &now.to_string(),
                    tool: "bash",
                },
            );
            self.run(now, now + 5000, command);
            now += 5000;
        }
        self.event(now, done(&agent))
    }

    /// A turn of two seconds that makes one call, which ends as `end` says.
    fn turn(
        &mut self,
        start: i64,
        took: i64,
        tool: &str,
        input: &str,
        end: CallEnd<'_>,
    ) -> &mut Self {
        self.event(start - 2000, Event::TurnStart)
            .event(start, Event::ResponseEnd);
        self.begin(
            start,
            if tool == "bash" { "command" } else { "tool" },
            tool,
            &Input::json(input),
        );
        self.event(start + took, end)
    }

    fn close(&mut self, end: i64, thresholds: Thresholds) -> TaskTrace {
        let (mut trace, evidence) = std::mem::replace(self, Self::new())
            .0
            .finish(at(end), Outcome::Completed);
        detect(&mut trace, &evidence, thresholds);
        trace
    }

    #[track_caller]
    fn expect(&mut self, findings: serde_json::Value) {
        assert_eq!(
            json!(referred(&self.close(100_000, Thresholds::default()))),
            findings
        );
    }
}

fn done(id: &str) -> CallEnd<'_> {
    CallEnd::new(id, Ending::Succeeded).output("ok")
}

#[test]
fn the_example_in_the_specification() {
    let (file, pattern) = (
        Input::json(r#"{"path":"src/tax.rs"}"#),
        Input::json(r#"{"pattern":"tax"}"#),
    );
    let mut host = Host::new();
    host.begin(100, "a", "read", &file)
        .begin(500, "b", "grep", &pattern)
        .event(1200, done("b"))
        .event(1600, done("a"));
    let trace = host
        .begin(2500, "c", "read", &file)
        .event(4500, done("c"))
        .close(5000, Thresholds::default());

    let times = [
        trace.task_wall_ms,
        trace.tool_wall_ms,
        trace.tool_call_ms,
        trace.suspected_waste_ms,
    ];
    assert_eq!(times.map(Millis::get), [5000, 3500, 4200, 2000]);
    let expected = Finding::new(
        FindingCode::RepeatExpensiveIdentical,
        Confidence::High,
        vec![3],
        Millis::new(2000),
    );
    assert_eq!(trace.findings, [expected]);
}

#[test]
fn a_round_trip_counts_only_turns_that_did_nothing_else() {
    let mut scenario = Scenario::serial(vec![bash("rg tax", 3000); 4]);
    scenario.turns[2].push(bash("git status", 10));
    scenario.model_ms = 700;
    let trace = scenario.trace();
    assert_eq!(trace.findings[0].call_sequences, [2, 3, 5]);
    assert_eq!(
        (trace.findings[0].round_trip_ms, trace.suspected_waste_ms),
        (Some(Millis::new(1400)), Millis::new(9000))
    );
}

#[test]
fn a_word_from_the_user_is_a_change() {
    Host::new()
        .run(0, 3000, "rg tax")
        .event(3500, Event::Steered)
        .run(4000, 7000, "rg tax")
        .expect(json!({}));
}

#[test]
fn an_approval_wait_or_an_upper_bound_makes_no_call_expensive() {
    for end in [
        done("b").ran_for(Some(Millis::new(50))),
        done("b").upper_bound(),
    ] {
        let search = Input::command("rg tax");
        Host::new()
            .run(0, 50, "rg tax")
            .begin(100, "b", "bash", &search)
            .event(9000, end)
            .expect(json!({}));
    }
}

#[test]
fn expensive_is_the_lower_of_slow_and_two_seconds() {
    let found = |slow, time| {
        let thresholds = Thresholds::new(Millis::new(slow));
        !Host::new()
            .run(0, time, "rg tax /")
            .close(time, thresholds)
            .findings
            .is_empty()
    };
    assert_eq!(
        [
            found(300, 299),
            found(300, 300),
            found(9000, 1999),
            found(9000, 2000)
        ],
        [false, true, false, true]
    );
}

#[test]
fn polls_belong_to_the_command_that_they_wait_on() {
    let mut host = Host::new();
    for start in [0, 20_000] {
        host.begin(start, "search", "bash", &Input::command("rg tax"))
            .event(start + 1000, done("search").output(""));
        for (step, output) in [(1, ""), (2, ""), (3, "a.rs")] {
            host.begin(
                start + step * 3000,
                "poll",
                "write_stdin",
                &Input::json(r#"{"chars":""}"#),
            );
            host.event(
                start + step * 3000 + 2000,
                done("poll").output(output).continuing("search"),
            );
        }
    }
    host.expect(json!({ "repeat.expensive-identical": [5, 6, 7, 8] }));
}

#[test]
fn short_polls_of_a_command_are_polling_and_cost_only_one_round_trip() {
    let polled = |polls: i64, each: i64| {
        let mut host = Host::new();
        host.turn(2000, 1000, "bash", r#"{"command":"make"}"#, done("command"));
        for poll in 1..=polls {
            host.turn(
                poll * (each + 5000),
                each,
                "write_stdin",
                "{}",
                done("tool").continuing("command"),
            );
        }
        host.close(400_000, Thresholds::default())
    };
    let trace = polled(5, 1000);
    assert_eq!(
        json!(referred(&trace)),
        json!({ "wait.polling": [3, 4, 5, 6] })
    );
    assert_eq!(trace.findings[0].round_trip_ms, Some(Millis::new(8000)));
    assert_eq!(
        avoidable_time(&trace, &trace.findings[0]),
        Millis::new(2000)
    );
    assert_eq!(polled(3, 1000).findings, []);
    assert_eq!(polled(5, 30_000).findings, []);
}

#[test]
fn polls_inside_scripts_are_polling_too() {
    let mut host = Host::new();
    host.turn(2000, 1000, "bash", r#"{"command":"make"}"#, done("command"));
    for start in [6000, 10_000, 14_000, 18_000] {
        host.event(start - 2000, Event::TurnStart)
            .event(start, Event::ResponseEnd);
        host.begin(start, "script", "exec_script", &Input::json("{}"));
        host.0.record_inside(
            "script",
            at(start),
            Event::CallStart {
                id: "poll",
                tool: "write_stdin",
            },
        );
        host.event(
            start,
            Event::CallInput {
                id: "poll",
                input: &Input::json("{}"),
            },
        );
        host.event(start + 1000, done("poll").continuing("command"))
            .event(start + 1000, done("script"));
    }
    host.expect(json!({ "wait.polling": [5, 7, 9] }));
}

#[test]
fn a_call_that_never_ran_is_no_failure() {
    let thrice = |ending| {
        let mut host = Host::new();
        for start in [2000, 5000, 8000] {
            host.turn(
                start,
                10,
                "edit",
                r#"{"path":"a.rs"}"#,
                CallEnd::new("tool", ending).output("Could not find the text"),
            );
        }
        host
    };
    thrice(Ending::Failed)
        .expect(json!({ "edit.rejected": [1, 2, 3], "retry.unchanged-failure": [3] }));
    thrice(Ending::Refused).expect(json!({}));
    thrice(Ending::Cancelled).expect(json!({}));
}

#[test]
fn a_cancelled_edit_is_no_change_but_a_refusal_is_a_word_from_the_user() {
    for (ending, findings) in [
        (
            Ending::Cancelled,
            json!({ "repeat.expensive-identical": [3] }),
        ),
        (Ending::Refused, json!({})),
    ] {
        let mut host = Host::new();
        host.run(0, 3000, "rg tax")
            .begin(3500, "edit", "edit", &Input::json("{}"));
        host.event(3600, CallEnd::new("edit", ending))
            .run(4000, 7000, "rg tax")
            .expect(findings);
    }
}

/// The findings of a task whose first call left a process that lived for a minute.
fn with_lasting_process(host: &mut Host) -> Vec<(FindingCode, Confidence)> {
    let (mut trace, evidence) = std::mem::replace(host, Host::new())
        .0
        .finish(at(90_000), Outcome::Completed);
    trace.calls[0].process_ms = Some(Millis::new(60_000));
    detect(&mut trace, &evidence, Thresholds::default());
    trace
        .findings
        .iter()
        .map(|finding| (finding.code, finding.confidence))
        .collect()
}

#[test]
fn time_in_the_background_holds_nobody_up() {
    assert_eq!(
        with_lasting_process(Host::new().run(0, 100, "rg tax /")),
        []
    );
}

#[test]
fn a_background_command_is_a_change_while_it_lives_unless_it_is_a_server() {
    let repeat_beside = |command| {
        with_lasting_process(
            Host::new()
                .run(0, 100, command)
                .run(1000, 4000, "rg a")
                .run(5000, 8000, "rg a"),
        )
    };
    assert_eq!(repeat_beside("./generate.sh"), []);
    assert_eq!(
        repeat_beside("npm run dev"),
        [(FindingCode::RepeatExpensiveIdentical, Confidence::High)]
    );
}

#[test]
fn a_command_that_goes_on_after_its_limit_is_a_sure_finding_only_for_a_server() {
    for (command, confidence) in [
        ("npm run build", Confidence::Medium),
        ("npm run dev", Confidence::High),
    ] {
        let mut host = Host::new();
        host.begin(0, "a", "bash", &Input::command(command))
            .event(30_000, CallEnd::new("a", Ending::TimedOut));
        assert_eq!(
            with_lasting_process(&mut host),
            [(FindingCode::CallTimeout, confidence)]
        );
    }
}

#[test]
fn a_result_is_forgotten_in_a_compaction() {
    let mut host = Host::new();
    host.run(0, 3000, "rg tax")
        .event(3100, Event::CompactionStart)
        .event(3900, Event::CompactionEnd);
    host.run(4000, 7000, "rg tax").expect(json!({}));
}

#[test]
fn an_approval_is_suspected_time_but_never_avoidable() {
    let end = done("command").ran_for(Some(Millis::new(3000)));
    let trace = Host::new()
        .turn(2000, 60_000, "bash", r#"{"command":"rg tax /"}"#, end)
        .close(70_000, Thresholds::default());
    let [total] = &totals([&trace])[..] else {
        panic!("{:?}", trace.findings)
    };
    assert_eq!(
        [total.total_waste_ms, total.avoidable_ms].map(Millis::get),
        [60_000, 5000]
    );
}

#[test]
fn a_subagent_is_judged_by_itself_and_changes_only_through_its_calls() {
    let around = |commands, findings| {
        Host::new()
            .run(0, 3000, "rg tax")
            .delegate(4000, commands)
            .run(50_000, 53_000, "rg tax")
            .expect(findings);
    };
    around(&["rg tax", "touch a"], json!({}));
    around(
        &["rg vat", "rg vat"],
        json!({ "repeat.expensive-identical": [4, 5] }),
    );
    around(&[], json!({}));
}

#[test]
fn totals_count_tasks_and_put_the_most_time_first() {
    let repeats = Scenario::serial(vec![bash("rg tax", 3000); 3]).trace();
    let mut twice = repeats.clone();
    twice.findings.extend(repeats.findings.clone());
    let broad = Scenario::serial([bash("rg tax /", 60_000), bash("rg tax /etc", 2000)]).trace();
    let found: Vec<_> = totals([&repeats, &twice, &broad])
        .iter()
        .map(|total| {
            (
                total.code,
                total.confidence,
                [
                    total.task_count,
                    total.occurrence_count,
                    total.call_count,
                    total.total_waste_ms.get(),
                    total.round_trip_ms.get(),
                ],
            )
        })
        .collect();
    let expected = [
        (
            FindingCode::SearchBroadScope,
            Confidence::High,
            [1, 1, 1, 60_000, 1000],
        ),
        (
            FindingCode::RepeatExpensiveIdentical,
            Confidence::High,
            [2, 3, 6, 18_000, 6000],
        ),
        (
            FindingCode::SearchBroadScope,
            Confidence::Medium,
            [1, 1, 1, 2000, 1000],
        ),
    ];
    assert_eq!(found, expected);
}

const COMMANDS: &[&str] = &[
    "rg a /",
    "rg a / | head",
    "npm test",
    "make",
    "touch a",
    "sleep 1",
    "cat a",
    "cat b",
    "cat c",
];

proptest! {
    #![proptest_config(testkit::seeded(300))]

    #[test]
    fn suspected_time_is_the_union_of_real_calls(turns in vec(vec((select(COMMANDS), 0..7000_u64, any::<bool>()), 1..3), 0..15)) {
        let step = |(command, ms, fails)| if fails { bash(command, ms).failing("no") } else { bash(command, ms) };
        let turns = turns.into_iter().map(|turn| turn.into_iter().map(step).collect()).collect();
        let trace = Scenario { turns, ..Scenario::serial([]) }.trace();

        for finding in &trace.findings {
            prop_assert!(finding.call_sequences.is_sorted_by(|a, b| a < b));
            prop_assert!(finding.call_sequences.iter().all(|&sequence| trace.call(sequence).is_some()));
            prop_assert!(finding.suspected_waste_ms <= trace.suspected_waste_ms);
            prop_assert!(finding.round_trip_ms.unwrap_or_default() <= trace.causes.unwrap().split().model_ms);
        }
        prop_assert!(trace.suspected_waste_ms <= trace.findings.iter().map(|finding| finding.suspected_waste_ms).sum());
        prop_assert!(trace.suspected_waste_ms <= trace.tool_wall_ms && trace.tool_wall_ms <= trace.task_wall_ms);
    }
}

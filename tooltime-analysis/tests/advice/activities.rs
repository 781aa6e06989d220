//! What time was for.

use tooltime_analysis::figures::Activity;
use tooltime_analysis::{Gaps, Report};

use super::*;

/// Each activity with its seconds, the most first. A turn takes one.
fn activities(records: &[TaskRecord]) -> Vec<(&'static str, u64)> {
    let rows = Report::of(records, &options(), &Gaps::default()).activities;
    let seconds = rows
        .iter()
        .map(|row| (row.activity.name(), row.active_ms.get() / 1_000));
    seconds.collect()
}

fn of_turns(turns: Vec<Vec<Step>>) -> Vec<(&'static str, u64)> {
    let scenario = Scenario {
        turns,
        ..Scenario::serial([])
    };
    activities(&[testkit::stored(scenario.trace())])
}

#[test]
fn a_call_and_its_turn_have_one_activity() {
    for (step, activity) in [
        (bash("rg cart src", 9_000), "exploring"),
        (call("web_fetch", json!({}), 9_000), "exploring"),
        (call("edit", json!({ "path": "a.rs" }), 9_000), "editing"),
        (bash("sed -i s/a/b/ a.rs", 9_000), "editing"),
        (bash("cargo test", 9_000), "checking"),
        (bash("npm run build", 9_000), "checking"),
        (bash("git diff", 9_000), "version-control"),
        (bash("gh pr create", 9_000), "version-control"),
        (bash("gh run watch 7", 9_000), "outside-wait"),
        (bash("gh pr checks", 9_000), "outside-wait"),
        (call("todo_write", json!({}), 9_000), "planning"),
        (call("agent", json!({}), 9_000), "delegating"),
        (bash("./convert.sh", 9_000), "other"),
        (bash("npm install", 9_000), "other"),
    ] {
        let name = step.input.to_string() + &step.tool_name;
        assert_eq!(
            of_turns(vec![vec![step]]),
            [(activity, 10), ("answering", 1)],
            "{name}"
        );
    }
}

#[test]
fn shared_time_goes_to_the_call_that_ends_last() {
    let both = vec![bash("cat a.rs", 2_000), bash("cargo test", 9_000)];
    assert_eq!(of_turns(vec![both]), [("checking", 10), ("answering", 1)]);
}

#[test]
fn only_the_turn_after_a_failure_is_recovering() {
    let turns = vec![
        vec![bash("cargo test", 9_000).failing("no")],
        vec![bash("cat a.rs", 4_000)],
    ];
    assert_eq!(
        of_turns(turns),
        [
            ("checking", 10),
            ("exploring", 4),
            ("recovering", 1),
            ("answering", 1)
        ]
    );
}

#[test]
fn a_recorded_subagent_is_opened_up() {
    let file = testkit::fixture("hosts/claude-code/subagents");
    let mut files = testkit::hosts::files_below(&file);
    files.retain(|path| path.extension().is_some_and(|it| it == "jsonl"));
    let options_of_reading = tooltime_agents::ReadOptions::new(testkit::scenario::key());
    let records = tooltime_agents::read_files(&files, &options_of_reading).tasks;
    let report = Report::of(&records, &options(), &Gaps::default());

    let [row] = &report.subagents[..] else {
        panic!("{:?}", report.subagents)
    };
    assert_eq!(
        (row.r#type, row.run_count, row.unrecorded_ms),
        (Some(SubagentType::General), 2, Millis::ZERO)
    );
    assert!(
        row.model.is_some() && Millis::ZERO < row.background_ms && row.background_ms < row.run_ms
    );
    let opened = report
        .activities
        .iter()
        .filter(|it| it.activity != Activity::Delegating);
    let inside: Millis = opened.map(|row| row.subagent_ms).sum();
    assert!(
        inside > row.run_ms.times(0.9),
        "{inside:?} of {:?}",
        row.run_ms
    );
}

#[test]
fn an_unrecorded_subagent_counts_by_its_type() {
    let mut records = topics::story("subagent-model", "no other model is known");
    assert_eq!(activities(&records)[0].0, "delegating");
    for subagent in records.iter_mut().flat_map(|it| &mut it.trace.subagents) {
        subagent.r#type = Some(SubagentType::Explore);
    }
    assert_eq!(activities(&records)[0].0, "exploring");
}

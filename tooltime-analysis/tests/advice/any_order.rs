//! Threads get tasks in any order, and what they add up is merged.

use proptest::prelude::*;
use serde_json::Value;
use testkit::sample::{Dice, fixed_history};
use testkit::{CODEX, PI};
use tooltime_analysis::figures::Breakdown;
use tooltime_analysis::{Figures, Gaps, Merge};

use super::*;

/// Tasks of two projects and three hosts, over 90 days.
fn records(count: usize) -> Vec<TaskRecord> {
    let first_start: Timestamp = "2026-03-01T09:00:00Z".parse().unwrap();
    let mut records = Vec::new();
    for (number, mut trace) in fixed_history(count).into_iter().enumerate() {
        trace.started_at =
            first_start + Millis::new(Millis::from_days(90).get() / count as u64 * number as u64);
        trace.completed_at = trace.started_at + trace.task_wall_ms;
        trace.host = [CLAUDE_CODE, PI, CODEX][number % 3];
        let commands = trace
            .calls
            .iter()
            .filter_map(|call| Some((call.sequence, call.label?.to_string())));
        let commands: BTreeMap<u32, String> = commands.collect();
        records.push(TaskRecord {
            project: Id::new(["shop", "blog"][number % 2]).ok(),
            directory: Some(PROJECT.into()),
            asked: commands.clone(),
            commands,
            ..testkit::stored(trace)
        });
    }
    records
}

fn added_up(shares: &[&[TaskRecord]]) -> Value {
    let options = Options {
        by: vec![Breakdown::Project, Breakdown::Week, Breakdown::Model],
        ..options()
    };
    let new = || (Figures::new(&options), Adviser::new(&options, Some(WINDOW)));
    let mut all = new();
    for share in shares {
        let mut sums = new();
        share.iter().for_each(|record| sums.add(record));
        all.merge(sums);
    }
    let (figures, adviser) = all;
    json!({ "report": figures.finish(&Gaps::default()), "advice": adviser.finish(|_, _| Facts::default()) })
}

fn shuffled(mut records: Vec<TaskRecord>, seed: u64) -> Vec<TaskRecord> {
    let mut dice = Dice::new(seed);
    records.sort_by_cached_key(|_| dice.uniform().to_bits());
    records
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..testkit::seeded(8) })]

    #[test]
    fn figures_and_advice_do_not_depend_on_how_tasks_are_shared_out(seed: u64, cut in 0_usize..300) {
        let records = records(300);
        let expected = added_up(&[&records]);
        prop_assert_eq!(&expected["advice"]["taskCount"], 102);
        prop_assert!(expected["advice"]["changes"].as_array().unwrap().len() > 2);

        let records = shuffled(records, seed);
        let (first, second) = records.split_at(cut);
        prop_assert_eq!(added_up(&[first, second]), expected);
    }
}

#[test]
fn nor_does_the_sample_of_a_model_with_very_many_turns() {
    let mut records = records(3_000);
    for turn in records
        .iter_mut()
        .flat_map(|record| &mut record.trace.model_turns)
    {
        (turn.model, turn.effort) = ("one-model".parse().ok(), None);
    }
    let expected = added_up(&[&records]);
    assert!(
        expected["report"]["models"][0]["countedTurnCount"]
            .as_u64()
            .unwrap()
            > 10_000
    );
    assert!(expected["report"]["models"][0]["estimate"].is_object());

    let records = shuffled(records, 1);
    let (few, many) = records.split_at(200);
    assert_eq!(added_up(&[few, many]), expected);
}

#[test]
fn guidance_names_its_hosts_in_their_usual_order() {
    let advice = advise(&records(300), &Facts::default());
    let hosts = advice
        .changes
        .into_iter()
        .find_map(|change| match change.action {
            Some(Action::Guide { hosts, .. }) if hosts.len() == 3 => Some(hosts),
            _ => None,
        });
    assert_eq!(hosts.unwrap(), [PI, CLAUDE_CODE, CODEX]);
}

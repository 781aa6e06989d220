//! What holds for any history.

use proptest::prelude::*;

use super::*;

const FACTORS: [Factor; 3] = [Factor::Model, Factor::Effort, Factor::Version];

fn any_history() -> impl Strategy<Value = Vec<TaskRecord>> {
    let setup = (0..3_usize, 0..3_usize, 0..6_usize, any::<bool>(), 0.0..3.0).prop_map(
        |(model, effort, version, is_blog, turn_time)| Setup {
            model: ["large", "a-model-whose-name-is-rather-long-20260803", ""][model],
            effort: [Some(Effort::High), Some(Effort::Low), None][effort],
            version: ["", "1.9", "1.10-rc.1", "1.10", "1.10+b", "2"][version],
            project: if is_blog { "blog" } else { "shop" },
            turn_time,
            ..Setup::USUAL
        },
    );
    // The first two runs make sure of an interval.
    let runs = prop::collection::vec((1..9_usize, setup), 0..6);
    (any::<u64>(), runs).prop_map(|(seed, mut runs)| {
        runs.extend([(6, Setup::USUAL), (6, Setup::model("small"))]);
        in_runs(&mut Dice::new(seed), &runs)
    })
}

fn turn_figures(records: &[TaskRecord]) -> [f64; 3] {
    let turns = measure(&only(records, Factor::Model), "turn");
    [
        &turns["interval"][0],
        &turns["effect"],
        &turns["interval"][1],
    ]
    .map(|it| it.as_f64().unwrap())
}

proptest! {
    #![proptest_config(testkit::seeded(32))]

    #[test]
    fn the_order_of_the_tasks_changes_nothing(records in any_history()) {
        let reversed = Vec::from_iter(records.iter().rev().cloned());
        for by in FACTORS {
            prop_assert_eq!(text(&records, by), text(&reversed, by));
        }
    }

    #[test]
    fn every_figure_agrees_with_its_verdict_and_fits_the_screen(records in any_history()) {
        for by in FACTORS {
            let text = text(&records, by);
            prop_assert!(text.lines().all(|line| line.chars().count() <= 80));
            prop_assert!(!text.contains("NaN") && !text.contains("×inf"), "{}", text);

            let found = figures(&records, by);
            let comparisons = found["comparisons"].as_array().unwrap().iter();
            for row in comparisons.flat_map(|it| it["measures"].as_array().unwrap()) {
                let bound = |end: usize| row["interval"][end].as_f64();
                prop_assert_eq!(row["verdict"] == "faster", bound(1).is_some_and(|it| it < 1.0));
                prop_assert_eq!(row["verdict"] == "slower", bound(0).is_some_and(|it| it > 1.0));
                prop_assert_eq!(row["verdict"] == "inconclusive", row["outlook"].is_object());
                for side in 0..2 {
                    prop_assert!(bound(0).is_none() || row["sessionCounts"][side].as_u64() >= Some(5));
                    prop_assert!((0.0..=1.0).contains(&row["coveredShares"][side].as_f64().unwrap()));
                }
            }
        }
    }

    #[test]
    fn stretching_one_side_stretches_the_ratio_and_its_interval(seed: u64, times in 2..5_u64) {
        let mut records = in_runs(&mut Dice::new(seed), &[(9, Setup::USUAL), (7, Setup::model("small"))]);
        let before = turn_figures(&records);
        let turns = records.iter_mut().flat_map(|it| &mut it.trace.model_turns);
        for turn in turns.filter(|turn| turn.model == "small".parse().ok()) {
            turn.span = [Millis::ZERO, Millis::new(turn.span.duration().get() * times)].into();
        }
        for (before, after) in before.into_iter().zip(turn_figures(&records)) {
            prop_assert!((after / before - times as f64).abs() < 1e-6);
        }
    }

    #[test]
    fn the_choice_of_the_baseline_only_turns_the_ratio_over(seed: u64) {
        // With equal use, the first by name is the baseline.
        let [one_way, other_way] = [["a", "b"], ["b", "a"]].map(|models| {
            turn_figures(&in_runs(&mut Dice::new(seed), &models.map(|it| (7, Setup::model(it)))))
        });
        for (ratio, inverse) in one_way.into_iter().zip(other_way.into_iter().rev()) {
            prop_assert!((ratio * inverse - 1.0).abs() < 1e-6);
        }
    }
}

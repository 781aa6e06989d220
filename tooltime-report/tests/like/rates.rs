//! How often a verdict is false, and how often a true difference is found. `--nocapture` shows the figures.

use tooltime_analysis::Verdict;

use super::*;

const RUNS: usize = 200;
/// As for a date: at most one placebo in fifteen.
const PLACEBO_LIMIT: f64 = 1.0 / 15.0;

fn share(
    name: &str,
    by: Factor,
    history: impl Fn(&mut Dice) -> Vec<TaskRecord>,
    counts: fn(&LikeForLike) -> bool,
) -> f64 {
    let mut dice = Dice::new(7);
    let runs = (0..RUNS).filter(|_| counts(&LikeForLike::new(&history(&mut dice), by, &[])));
    let share = runs.count() as f64 / RUNS as f64;
    println!("{name}: {share:.3}");
    share
}

fn is_slower(found: &LikeForLike) -> bool {
    found.comparisons()[0].verdict() == Verdict::Slower
}

#[test]
fn equal_models_seldom_get_a_verdict_however_many_there_are() {
    for (models, each) in [(2, 6), (2, 20), (5, 10)] {
        let setups = ["a", "b", "c", "d", "e"].map(Setup::model);
        let name = format!("{models} equal models, {each} sessions each");
        let history = |dice: &mut Dice| in_turn(dice, each, &setups[..models]);
        assert!(share(&name, Factor::Model, history, LikeForLike::has_verdict) <= PLACEBO_LIMIT);
    }
}

#[test]
fn equal_versions_seldom_get_a_verdict_where_the_work_drifts_a_little() {
    // A known limit: drift of 5% a session, which is a half in a month, is more than 24 sessions can measure.
    for (wander, limit) in [(0.0, PLACEBO_LIMIT), (0.03, PLACEBO_LIMIT), (0.05, 0.12)] {
        let runs = ["1", "2", "3", "4"].map(|it| {
            (
                12,
                Setup {
                    wander,
                    ..Setup::version(it)
                },
            )
        });
        let name = format!("4 equal versions, 12 sessions each, wander {wander}");
        let history = |dice: &mut Dice| in_runs(dice, &runs);
        assert!(share(&name, Factor::Version, history, LikeForLike::has_verdict) <= limit);
    }
}

#[test]
fn a_model_that_is_tried_on_one_day_seldom_gets_that_days_luck_as_a_verdict() {
    let history = |dice: &mut Dice| {
        let mut records = in_runs(dice, &[(30, Setup::USUAL), (10, Setup::model("small"))]);
        let first = records[0].trace.started_at;
        let luck: Vec<f64> = (0..10).map(|_| dice.skewed(0.1)).collect();
        for TaskRecord { trace, .. } in &mut records {
            if trace.model_turns[0].model.as_ref().unwrap().as_str() == "small" {
                trace.session_id = Id::hash(trace.session_id.as_str());
                trace.started_at = first + Millis::from_days(5);
            }
            let day = trace.started_at.since(first).get() / Millis::from_days(1).get();
            for turn in &mut trace.model_turns {
                turn.span = [Millis::ZERO, turn.span.duration().times(luck[day as usize])].into();
            }
        }
        records
    };
    let name = "an equal model on one day of ten";
    assert!(share(name, Factor::Model, history, LikeForLike::has_verdict) <= PLACEBO_LIMIT);
}

#[test]
fn a_doubling_in_the_latest_of_many_short_versions_is_found() {
    let mut runs = ["1", "2", "3", "4", "5"].map(|it| (7, Setup::version(it)));
    runs[4].1.turn_time = 2.0;
    let latest_is_slower =
        |found: &LikeForLike| found.comparisons().last().unwrap().verdict() == Verdict::Slower;
    let name = "twice the time in the latest 7 sessions";
    assert!(
        share(
            name,
            Factor::Version,
            |dice| in_runs(dice, &runs),
            latest_is_slower
        ) >= 0.7
    );
}

#[test]
fn tens_of_sessions_show_a_slower_model() {
    for (turn_time, each, least) in [(1.3, 20, 0.8), (1.5, 10, 0.8)] {
        let setups = [
            Setup::USUAL,
            Setup {
                turn_time,
                ..Setup::model("small")
            },
        ];
        let name = format!("a model at {turn_time} times the time, {each} sessions each");
        let history = |dice: &mut Dice| in_turn(dice, each, &setups);
        assert!(share(&name, Factor::Model, history, is_slower) >= least);
    }
}

#[test]
fn tens_of_sessions_show_a_slower_version() {
    let later = Setup::version("2.1.10");
    for (name, later, least) in [
        (
            "turns at 1.3 times the time",
            Setup {
                turn_time: 1.3,
                ..later
            },
            0.6,
        ),
        (
            "twice the host time",
            Setup {
                host_time: 2.0,
                ..later
            },
            0.7,
        ),
    ] {
        let history = |dice: &mut Dice| in_runs(dice, &[(20, Setup::USUAL), (20, later)]);
        assert!(share(name, Factor::Version, history, is_slower) >= least);
    }
}

#[test]
fn the_sessions_that_it_asks_for_are_about_enough() {
    let setups = [
        Setup::USUAL,
        Setup {
            turn_time: 1.2,
            ..Setup::model("small")
        },
    ];
    let mut dice = Dice::new(7);
    let mut asked: Vec<u64> = (0..RUNS)
        .map(|_| only(&in_turn(&mut dice, 8, &setups), Factor::Model))
        .filter_map(|found| measure(&found, "turn")["sessionsNeeded"].as_u64())
        .collect();
    asked.sort_unstable();
    let each = 8 + asked[asked.len() / 2] as usize / 2;
    let name =
        format!("a model at 1.2 times the time, with the {each} sessions each that 8 ask for");
    let found = share(
        &name,
        Factor::Model,
        |dice| in_turn(dice, each, &setups),
        is_slower,
    );
    assert!((0.5..=0.95).contains(&found));
}

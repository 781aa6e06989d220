//! The comparison, and how often it is right.

use std::sync::LazyLock;

use serde_json::json;
use testkit::sample::Dice;
use testkit::scenario::Scenario;
use tooltime_core::*;
use tooltime_report::{Comparison, Options, Screen, Verdict};

fn task(session: &str, mode: Mode, arm: Option<Arm>, millis: f64, outcome: Outcome) -> TaskTrace {
    static EMPTY: LazyLock<TaskTrace> = LazyLock::new(|| Scenario::serial([]).trace());
    let mut trace = EMPTY.clone();
    (trace.session_id, trace.mode, trace.arm) = (Id::new(session).unwrap(), mode, arm);
    (trace.task_wall_ms, trace.outcome) = (Millis::round(millis), outcome);
    trace
}

/// Skewed times that cluster by session, in sessions of skewed length. `ratio` is the true effect.
fn experiment(dice: &mut Dice, sessions: [usize; 2], ratio: f64) -> Vec<TaskTrace> {
    let mut traces = Vec::new();
    for (arm, count, effect) in [(Arm::Guided, sessions[0], ratio), (Arm::Holdout, sessions[1], 1.0)] {
        for session in 0..count {
            let (name, typical) = (format!("{arm}-{session}"), 60_000.0 * effect * dice.skewed(0.5));
            for _ in 0..(5.0 * dice.skewed(0.7)).ceil() as usize {
                traces.push(task(
                    &name,
                    Mode::Coach,
                    Some(arm),
                    typical * dice.skewed(0.9),
                    Outcome::Completed,
                ));
            }
        }
    }
    traces
}

fn share_of_verdicts(sessions: [usize; 2], ratio: f64, counted: impl Fn(Verdict) -> bool) -> f64 {
    let mut dice = Dice::new(7);
    let runs =
        (0..600).filter(|_| counted(Comparison::new(&experiment(&mut dice, sessions, ratio)).verdict()));
    let share = runs.count() as f64 / 600.0;
    println!("{sessions:?} sessions, true ratio {ratio}: {share:.3}");
    share
}

fn text(traces: &[TaskTrace]) -> String {
    Comparison::new(traces).text(&Options::new("this project"), Screen::plain(78))
}

#[test]
fn with_no_effect_about_one_verdict_in_twenty_is_false() {
    for sessions in [[60, 60], [8, 8], [54, 6]] {
        let share = share_of_verdicts(sessions, 1.0, |verdict| verdict != Verdict::Inconclusive);
        assert!((0.025..=0.075).contains(&share));
    }
}

#[test]
fn a_gain_of_thirty_percent_is_found_with_sixty_sessions_an_arm() {
    assert!(share_of_verdicts([60, 60], 0.7, |verdict| verdict == Verdict::Faster) >= 0.8);
}

#[test]
fn a_loss_is_called_slower() {
    assert_eq!(Comparison::new(&experiment(&mut Dice::new(1), [60, 60], 2.0)).verdict(), Verdict::Slower);
}

#[test]
fn many_tasks_in_two_sessions_prove_nothing() {
    let arms = [("a", Arm::Guided, 1e3), ("b", Arm::Holdout, 9e3)];
    let one_each =
        arms.map(|(session, arm, millis)| task(session, Mode::Coach, Some(arm), millis, Outcome::Completed));
    let figures = json!(Comparison::new(one_each.iter().cycle().take(1_000)));
    assert_eq!((&figures["verdict"], &figures["sessionsNeeded"]), (&json!("inconclusive"), &json!(118)));
}

#[test]
fn equal_times_in_sessions_of_unequal_length_give_no_verdict() {
    let session = |index: usize| {
        let arm = if index < 6 { Arm::Guided } else { Arm::Holdout };
        vec![
            task(&format!("s{index}"), Mode::Coach, Some(arm), 7_777.0, Outcome::Completed);
            if index < 6 { 1 } else { 11 }
        ]
    };
    let traces: Vec<TaskTrace> = (0..12).flat_map(session).collect();
    assert_eq!(Comparison::new(&traces).verdict(), Verdict::Inconclusive);
}

#[test]
fn giving_up_does_not_pass_for_speed() {
    let mut traces = experiment(&mut Dice::new(3), [40, 40], 0.5);
    traces
        .iter_mut()
        .filter(|trace| trace.arm == Some(Arm::Guided))
        .step_by(2)
        .for_each(|trace| trace.outcome = Outcome::Aborted);
    testkit::with_snapshots(|| insta::assert_snapshot!("compare_arms", text(&traces)));
}

#[test]
fn without_arms_it_compares_modes_and_claims_no_cause() {
    let mut traces = experiment(&mut Dice::new(4), [10, 10], 0.9);
    for trace in &mut traces {
        trace.mode = if trace.arm.take() == Some(Arm::Guided) { Mode::Coach } else { Mode::Analytics };
    }
    testkit::with_snapshots(|| {
        insta::assert_snapshot!("compare_modes", text(&traces));
        insta::assert_json_snapshot!("compare_empty_json", json!(Comparison::new([])));
    });
}

#[test]
fn tasks_with_no_arm_stay_out_of_an_experiment() {
    let mut traces = experiment(&mut Dice::new(5), [6, 6], 1.0);
    let before = json!(Comparison::new(&traces));
    traces.extend(
        [Mode::Coach, Mode::Analytics].map(|mode| task("other", mode, None, 5.0, Outcome::Completed)),
    );
    assert_eq!(json!(Comparison::new(&traces)), before);
}

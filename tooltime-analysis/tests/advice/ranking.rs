use proptest::prelude::*;
use testkit::CLAUDE_CODE;
use testkit::sandbox::MARKER;
use tooltime_analysis::advice::{Applied, replay};

use super::*;

#[test]
fn a_saving_too_small_to_matter_is_not_listed() {
    let quick = (0..6).fold(History::of(CLAUDE_CODE), |history, _| {
        history.asked(&["make test"], 500, false)
    });
    assert!(quick.advice().changes.is_empty());

    let mut long = History::approving(&["make test"]);
    long.task((0..20).map(|_| bash("sleep 3000", 3_000_000)));
    assert!(long.rules().is_empty());
}

#[test]
fn advice_rests_on_the_last_thirty_days_of_work() {
    let mut history = History::approving(&["make test"]);
    history.task([]).started_at = "2026-06-01T09:00:00Z".parse().unwrap();
    assert_eq!((history.advice().task_count, history.rules().len()), (1, 0));
}

#[test]
fn an_id_stays_as_work_is_added_and_differs_between_projects() {
    let history = History::approving(&["make test"]);
    let id = history.advice().changes.remove(0).id;
    let elsewhere: Vec<_> = history
        .given()
        .into_iter()
        .map(|task| TaskRecord {
            project: Id::new("other").ok(),
            ..task
        })
        .collect();
    assert_ne!(advise(&elsewhere, &Facts::default()).changes[0].id, id);
    assert_eq!(
        history.approved(3, &["make test", "ls"]).advice().changes[0].id,
        id
    );
}

#[test]
fn no_command_or_path_is_in_the_advice_or_the_record() {
    let history = History::approving(&[
        &format!("go test ./... | grep {MARKER}"),
        &format!("edit {MARKER}.go"),
    ]);
    let advice = history.advice();
    assert_eq!(advice.changes.len(), 2);
    assert!(!format!("{advice:?} {:?}", history.given()).contains(MARKER));
    for change in advice.changes {
        let record = change.applied(Timestamp::default()).remove(0);
        let written = serde_json::to_string(&record).unwrap();
        assert!(!written.contains(MARKER));
        assert_eq!(serde_json::from_str::<Applied>(&written).unwrap(), record);
    }
}

#[test]
fn a_replay_counts_only_later_work_under_earlier_rules() {
    let history =
        History::approving(&["make test", "git push"]).approved(4, &["make test", "make lint"]);
    let figures = replay(&history.refused("make test").given(), &options());
    assert_eq!(
        (figures.saves_ms, figures.refused_count),
        (Millis::new(4 * WAIT), 1)
    );
}

const CALLS: &[&str] = &[
    "make test",
    "go test ./...",
    "go test ./a",
    "go vet ./... && go test ./...",
    "edit a.go",
    "git push",
];

proptest! {
    #![proptest_config(testkit::seeded(32))]

    /// Waits and hooks overlap at random.
    #[test]
    fn no_millisecond_is_saved_twice(spans in prop::collection::vec((0..100_000_u64, 0..900_000_u64), 48)) {
        let mut history = History::of(CLAUDE_CODE).approved(6, CALLS);
        let mut spans = spans.into_iter().map(|(start, length)| Span::from([start, length].map(Millis::new)));
        for trace in history.traces() {
            for call in &mut trace.calls {
                call.approval = spans.next().map(Approval::new);
            }
            for event in [HookEvent::Stop, HookEvent::PostToolUse] {
                trace.pauses.push(Pause::hook(event, spans.next().unwrap()));
            }
            trace.task_wall_ms = Millis::new(1_000_000);
            trace.add_up();
        }
        let causes: Causes = history.traces().filter_map(|trace| trace.causes).sum();
        let saved = |kind| history.changes(kind).iter().filter_map(|change| change.saves_ms).sum::<Millis>();
        prop_assert!(saved(Kind::Permission) <= causes.approval_ms);
        prop_assert!(saved(Kind::Hook) <= causes.hook_ms);
    }
}

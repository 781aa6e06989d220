//! Promotion, the prompt and the holdout.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;
use sha2::{Digest, Sha256};
use testkit::scenario::{Scenario, call};
use tooltime_core::FindingCode::*;
use tooltime_core::RuleId::*;
use tooltime_core::{Arm, Confidence, Finding, FindingCode, Id, Millis, RuleId};
use tooltime_detect::{FindingTotal, totals};
use tooltime_guidance::{Limits, Policy, Promotion, arm};

fn total(code: FindingCode, confidence: Confidence, tasks: u64, millis: u64) -> FindingTotal {
    let mut trace = Scenario::serial([]).trace();
    trace
        .findings
        .push(Finding::new(code, confidence, vec![1], Millis::new(millis)));
    let mut total = totals([&trace]).remove(0);
    total.task_count = tasks;
    total
}

fn promoted(code: FindingCode, seconds: u64) -> FindingTotal {
    total(code, Confidence::High, 3, seconds * 1000)
}

fn limits(change: impl FnOnce(&mut Limits)) -> Limits {
    let mut limits = Limits::default();
    change(&mut limits);
    limits
}

fn rules(totals: &[FindingTotal], limits: &Limits) -> Vec<RuleId> {
    Policy::select(totals, limits)
        .map(|policy| policy.rules)
        .unwrap_or_default()
}

#[test]
fn promotion_needs_high_confidence_and_both_thresholds() {
    let pending = |tasks_needed, millis| Promotion::Pending {
        tasks_needed,
        time_needed_ms: Millis::new(millis),
    };
    let limits = limits(|limits| limits.baseline = false);
    for (confidence, tasks, millis, expected) in [
        (Confidence::High, 3, 30_000, Promotion::Promoted),
        (Confidence::High, 2, 900_000, pending(1, 0)),
        (Confidence::High, 90, 29_999, pending(0, 1)),
        (Confidence::Medium, 90, 900_000, Promotion::AdviceOnly),
    ] {
        let total = total(CallTimeout, confidence, tasks, millis);
        assert_eq!(Promotion::of(&total, &limits), expected);
        assert_eq!(
            Policy::select(&[total], &limits).is_some(),
            expected == Promotion::Promoted
        );
    }
}

#[test]
fn round_trips_alone_promote_a_rule() {
    let noted = |id| call("task_update", json!({ "taskId": id }), 10);
    let edited = |text| call("edit", json!({ "path": "a.rs", "oldText": text }), 10);
    let steps = [
        noted(0),
        noted(1),
        edited("a"),
        noted(2),
        edited("b"),
        noted(3),
        edited("c"),
    ];
    let task = Scenario {
        model_ms: 4000,
        ..Scenario::serial(steps)
    }
    .trace();
    let policy = Policy::select(&totals([&task, &task, &task]), &Limits::default()).unwrap();
    assert_eq!(policy.observed, [BatchNotes]);
}

#[test]
fn a_policy_can_be_made_again_from_its_rules() {
    let policy = Policy::select(&[], &Limits::default()).unwrap();
    assert_eq!(
        Policy::of_rules(&[TargetedValidation, SourceRouting, BatchReads, BatchReads]),
        Some(policy)
    );
    assert_eq!(Policy::of_rules(&[]), None);
}

#[test]
fn two_codes_of_one_rule_do_not_promote_it_together() {
    let halves = [
        promoted(RepeatExpensiveIdentical, 20),
        promoted(RetryUnchangedFailure, 20),
    ];
    assert!(!rules(&halves, &Limits::default()).contains(&AvoidRepeat));
}

#[test]
fn the_first_three_baseline_rules_fit_the_default_caps() {
    assert_eq!(
        rules(&[], &Limits::default()),
        [SourceRouting, BatchReads, TargetedValidation]
    );
    let roomy = limits(|limits| limits.max_rules = 10);
    assert_eq!(
        rules(&[], &roomy),
        [
            SourceRouting,
            ReassessAfterEmpty,
            BatchReads,
            TargetedValidation
        ]
    );
}

#[test]
fn observed_rules_come_by_avoidable_time_and_before_the_baseline() {
    let totals = [
        promoted(CallTimeout, 40),
        promoted(SearchBroadScope, 90),
        promoted(RepeatRefiltered, 60),
    ];
    let with = |max_rules| {
        Policy::select(&totals, &limits(|limits| limits.max_rules = max_rules)).unwrap()
    };
    assert_eq!(with(2).rules, [TargetFirst, KeepOutput]);
    assert_eq!(
        with(4).rules,
        [SourceRouting, TargetFirst, KeepOutput, BoundLongCommands]
    );
    assert_eq!(
        with(4).observed,
        [TargetFirst, KeepOutput, BoundLongCommands]
    );
}

#[test]
fn a_rule_past_the_character_cap_is_skipped_whole() {
    let totals = [
        promoted(RepeatRefiltered, 90),
        promoted(TestFullSuiteLoop, 40),
    ];
    let longer = Policy::select(&totals, &limits(|limits| limits.max_rules = 1))
        .unwrap()
        .text
        .chars()
        .count();
    assert_eq!(
        rules(&totals, &limits(|limits| limits.max_chars = longer)),
        [KeepOutput]
    );
    assert_eq!(
        rules(&totals, &limits(|limits| limits.max_chars = longer - 1)),
        [TargetedValidation]
    );
}

#[test]
fn every_rule_fits_the_smallest_cap_that_can_be_set() {
    for &code in FindingCode::ALL {
        assert_eq!(
            rules(
                &[promoted(code, 30)],
                &limits(|limits| limits.max_chars = 120)
            ),
            [code.rule()]
        );
    }
}

#[test]
fn the_wording_of_every_rule() {
    let totals: Vec<_> = FindingCode::ALL
        .iter()
        .map(|&code| promoted(code, 30))
        .collect();
    let policy = Policy::select(
        &totals,
        &limits(|limits| (limits.max_rules, limits.max_chars) = (usize::MAX, 2000)),
    )
    .unwrap();
    assert_eq!(policy.rules, RuleId::ALL);
    testkit::with_snapshots(|| insta::assert_snapshot!("guidance_rules", policy.text));
}

#[test]
fn the_policy_version_hashes_ids_and_texts() {
    let policy = Policy::select(&[], &limits(|limits| limits.max_rules = 2)).unwrap();
    let content = format!(
        "source-routing\0{}\ntargeted-validation\0{}",
        SourceRouting.text(),
        TargetedValidation.text()
    );
    let digits: String = Sha256::digest(content)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    assert_eq!(policy.version.as_str(), &digits[..12]);
}

#[test]
fn the_holdout_takes_its_share_and_only_grows() {
    let sessions: Vec<_> = (0..4000)
        .map(|index| Id::new(&format!("session-{index}")).unwrap())
        .collect();
    let held = |percent| {
        sessions
            .iter()
            .filter(move |session| arm(session, percent) == Some(Arm::Holdout))
    };
    assert!(
        sessions
            .iter()
            .all(|session| arm(session, 0).is_none() && arm(session, 1).is_some())
    );
    for percent in [10, 50, 90] {
        // Three standard deviations are at most 95 sessions.
        assert!(
            held(percent).count().abs_diff(40 * usize::from(percent)) < 95,
            "{percent}%"
        );
    }
    assert!(held(10).all(|session| arm(session, 11) == Some(Arm::Holdout)));
}

proptest! {
    #![proptest_config(testkit::seeded(300))]

    #[test]
    fn the_prompt_keeps_its_caps_and_depends_only_on_the_set_of_rules(
        found in vec((select(FindingCode::ALL), 0..90_u64), 0..10),
        max_rules in 1..=10_usize,
        max_chars in 120..900_usize,
    ) {
        let totals: Vec<_> = found.iter().map(|&(code, seconds)| promoted(code, seconds)).collect();
        let policy = Policy::select(&totals, &limits(|limits| (limits.max_rules, limits.max_chars) = (max_rules, max_chars))).unwrap();
        prop_assert!(policy.rules.len() <= max_rules && policy.text.chars().count() <= max_chars);
        prop_assert!(policy.rules.is_sorted_by(|a, b| a < b));

        let codes = FindingCode::ALL.iter().filter(|code| policy.rules.contains(&code.rule()));
        let reranked: Vec<_> = codes.zip(30..).map(|(&code, seconds)| promoted(code, seconds)).collect();
        let roomy = limits(|limits| (limits.max_rules, limits.max_chars, limits.baseline) = (10, 2000, false));
        let same = Policy::select(&reranked, &roomy).unwrap();
        prop_assert_eq!((same.text, same.version), (policy.text, policy.version));
    }
}

//! What a trial says.

use testkit::terminal::answering;

use super::*;

const THREE: &str = "--agent 'claude --ms 60000,66000,57000' --agent 'claude --effort medium --ms 31000,29000,33000' \
    --agent 'claude --effort low --ms 9000 --do true' --prompt Go --runs 3 --seed 7";

#[test]
fn the_json_has_each_variant_in_the_order_given() {
    let answer = trial(&repository(), &format!("{THREE} {CHECK}"));
    assert_eq!(column(&answer, "runCount"), json!([3, 3, 3]));
    assert_eq!(column(&answer, "passCount"), json!([3, 3, 0]));
    assert_eq!(
        column(&answer, "medianActiveMs"),
        json!([60_000, 31_000, 9_000])
    );
    assert_eq!(column(&answer, "verdict"), json!([null, "faster", "fails"]));

    let faster = &answer["variants"][1];
    assert_eq!(
        faster["name"],
        "claude --effort medium --ms 31000,29000,33000"
    );
    assert_eq!(faster["causes"]["modelMs"], 30_900);
    assert_eq!(faster["tokens"]["output"], 100);
    let [low, ratio, high] = [
        &faster["interval"][0],
        &faster["ratio"],
        &faster["interval"][1],
    ]
    .map(|it| it.as_f64().unwrap());
    assert!(low < ratio && (ratio - 0.508).abs() < 0.001 && ratio < high && high < 1.0);
}

#[test]
fn text_and_markdown_say_the_same() {
    for format in ["text", "markdown"] {
        let sandbox = repository();
        let answer = output_of(&mut tooltime(
            &sandbox,
            &format!("try --yes {THREE} {CHECK} --format {format}"),
        ));
        testkit::with_snapshots(|| insta::assert_snapshot!(format!("trial_{format}"), answer));
    }
}

#[test]
fn it_says_when_quality_was_not_measured_or_the_check_proves_nothing() {
    let two = "--agent claude --agent claude --prompt Go --runs 1";
    let unchecked = trial(&repository(), two);
    assert_eq!(column(&unchecked, "passCount"), json!([null, null]));
    assert_eq!(column(&unchecked, "name"), json!(["claude", "claude (2)"]));
    assert_has(
        &unchecked["notes"].to_string(),
        &["Quality was not measured"],
    );

    let vacuous = trial(&repository(), &format!("{two} --check true"));
    assert_has(
        &vacuous["notes"].to_string(),
        &["already passes before any work"],
    );
}

#[test]
fn a_variant_that_did_not_take_effect_gets_no_verdict() {
    let pinned = "--agent claude --agent 'PINNED_EFFORT=high claude --effort low --ms 2000' --prompt Go --runs 3";
    let answer = trial(&repository(), pinned);
    assert_eq!(column(&answer, "verdict"), json!([null, "inconclusive"]));
    assert_has(
        &answer["notes"].to_string(),
        &["did not take effect: the runs were at high effort"],
    );

    let same_model = "--agent 'claude --model a' --agent 'claude --model b' --prompt Go --runs 1";
    assert_eq!(
        column(&trial(&repository(), same_model), "tookEffect"),
        json!([null, false])
    );
}

const CLOSE: &str = "--agent 'claude --ms 9000,10000,11000' --agent 'claude --ms 7600,8400,9300' --prompt Go --runs 3";

#[test]
fn an_inconclusive_trial_says_how_many_runs_it_needs_and_can_add_them() {
    let first = trial(&repository(), CLOSE);
    assert_eq!(column(&first, "verdict"), json!([null, "inconclusive"]));
    let total = 3 + first["moreRuns"].as_u64().unwrap();

    let longer = trial(&repository(), &format!("{CLOSE} --max-runs 30"));
    assert_eq!(column(&longer, "verdict"), json!([null, "faster"]));
    assert_eq!(column(&longer, "runCount"), json!([total, total]));
    assert!(longer["confidence"].as_f64() > first["confidence"].as_f64());

    let sandbox = repository();
    let asked = answering(tooltime(&sandbox, &format!("try {CLOSE}")), &["y\n", "y\n"]);
    assert_has(
        &asked,
        &[
            "| Go",
            "makes 6 runs",
            "no sandbox",
            "Start the trial?",
            "runs of each? [y/N]",
            "is faster",
        ],
    );
}

#[test]
fn what_was_typed_during_the_runs_adds_none() {
    let sandbox = repository();
    answering(
        tooltime(&sandbox, &format!("try {CLOSE}")),
        &["y\ny\n", "n\n"],
    );
    assert_eq!(log(&sandbox, "arguments.log").lines().count(), 6);
}

#[test]
fn an_agent_that_ends_in_an_error_is_not_faster_whatever_the_check_says() {
    let crash = r#"--agent 'claude --ms 2000 --say {\"type\":\"result\",\"is_error\":true}'"#;
    let answer = trial(
        &repository(),
        &format!("--agent claude {crash} --prompt Go --runs 2 --check true"),
    );
    assert_eq!(column(&answer, "verdict"), json!([null, "fails"]));

    let sandbox = repository();
    let mut guard = tooltime(
        &sandbox,
        &format!("try --yes {crash} {crash} --prompt Go --runs 2 --fail-if slower"),
    );
    assert_has(&failure(&mut guard), &["never did the job"]);
}

#[test]
fn the_check_is_tried_on_every_commit_first() {
    let sandbox = repository();
    sh(
        &sandbox,
        "touch done.txt && git add . && git commit -qm Two",
    );
    let answer = trial(
        &sandbox,
        &format!("--agent claude --from HEAD~ --from HEAD --prompt Go --runs 1 {CHECK}"),
    );
    assert_eq!(answer["checkPassedBefore"], true);
}

#[test]
fn each_round_has_every_variant_in_an_order_that_the_seed_repeats() {
    let order = |seed: u32| {
        let sandbox = repository();
        trial(
            &sandbox,
            &format!("--agent 'claude a' --agent 'claude b' --prompt Go --runs 6 --seed {seed}"),
        );
        String::from_iter(
            log(&sandbox, "arguments.log")
                .lines()
                .map(|line| &line[..1]),
        )
    };
    let first = order(1);
    let rounds = Vec::from_iter(first.as_bytes().chunks(2));
    assert!(rounds.contains(&&b"ab"[..]) && rounds.contains(&&b"ba"[..]));
    assert!(rounds.iter().all(|round| round[0] != round[1]));
    assert!(first == order(1) && first != order(2));
}

#[test]
fn the_exit_code_guards_a_change_to_the_instructions() {
    let sandbox = repository();
    sh(
        &sandbox,
        "echo Take your time >CLAUDE.md && git add . && git commit -qm Two",
    );
    let guard = |from: &str| {
        tooltime(
            &sandbox,
            &format!("try --yes --agent claude --prompt Go --runs 2 --fail-if slower {from}"),
        )
    };
    assert_has(
        &failure(&mut guard("--from HEAD~ --from HEAD")),
        &["`HEAD` is slower"],
    );
    assert_has(
        &output_of(&mut guard("--from HEAD --from HEAD~")),
        &["`HEAD~` is faster"],
    );
}

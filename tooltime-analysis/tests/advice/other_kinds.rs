use testkit::{CLAUDE_CODE, PI, assert_has};

use super::*;

fn with_stop_hook(history: &mut History, millis: u64) {
    let trace = history.task([bash("ls", 10)]);
    trace.pauses.push(Pause::hook(
        HookEvent::Stop,
        [trace.task_wall_ms, Millis::new(millis)].into(),
    ));
    trace.task_wall_ms += Millis::new(millis);
    trace.add_up();
}

#[test]
fn a_slow_hook_is_listed_until_it_is_gone() {
    let mut history = History::of(CLAUDE_CODE);
    (0..6).for_each(|_| with_stop_hook(&mut history, 6_000));
    let change = &history.changes(Kind::Hook)[0];
    assert_eq!(
        (change.saves_ms, change.can_apply),
        (Some(Millis::new(36_000)), false)
    );
    assert_has(&change.evidence, &["6 times", "6.0s"]);

    for _ in 0..3 {
        history.task([]);
    }
    assert!(history.changes(Kind::Hook).is_empty());
}

fn repeating(tasks: usize) -> History {
    let mut history = History::of(PI);
    for _ in 0..tasks {
        history.task([bash("cargo clippy", 20_000), bash("cargo clippy", 20_000)]);
    }
    history
}

#[test]
fn guidance_saves_the_run_time_and_the_round_trips() {
    assert!(repeating(2).changes(Kind::Guidance).is_empty());
    let mut history = repeating(3);
    let change = history.changes(Kind::Guidance).remove(0);
    assert_eq!(change.saves_ms, Some(Millis::new(3 * 21_000)));

    let Some(Action::Guide { hosts, lines }) = change.action else {
        panic!("no lines")
    };
    assert_eq!(hosts, [PI]);
    history.facts.guidance.insert(PI, lines);
    assert!(history.changes(Kind::Guidance).is_empty());
}

#[test]
fn a_rule_that_the_tasks_already_had_is_not_proposed() {
    let mut history = repeating(3);
    history
        .traces()
        .for_each(|trace| trace.injected_rule_ids = vec![RuleId::AvoidRepeat]);
    assert!(history.changes(Kind::Guidance).is_empty());
}

fn command_titles(command: &str, seconds: &[u64]) -> Vec<String> {
    let mut history = History::of(PI);
    for &seconds in seconds {
        history.task([bash(command, seconds * 1_000)]);
    }
    let changes = history.changes(Kind::Command);
    assert!(changes.iter().all(|change| change.saves_ms.is_none()));
    changes.into_iter().map(|change| change.title).collect()
}

#[test]
fn a_command_is_named_for_its_time_or_its_growth() {
    let grown = [7, 6, 8, 7, 7, 40, 38, 41, 45];
    assert_eq!(
        command_titles("cargo test", &grown),
        ["Find out why `cargo test` has grown from 7.0s to 40.0s since 6 March"]
    );
    // Chosen tests differ from run to run, and a series that goes up and down has not grown.
    assert_eq!(
        command_titles("cargo test cart", &grown),
        ["Tell the agent what `cargo test` costs"]
    );
    assert_eq!(
        command_titles("cargo test", &[7, 40, 6, 7, 41, 8, 38, 45, 7]),
        ["Tell the agent what `cargo test` costs"]
    );
    assert!(command_titles("cargo test", &[2; 9]).is_empty());
    assert!(command_titles("sleep 60", &[60; 9]).is_empty());
    assert!(command_titles("codex exec review", &[60; 9]).is_empty());
    assert_eq!(
        command_titles("cargo build", &[60; 9]),
        ["Tell the agent what `cargo build` costs"]
    );
}

#[test]
fn time_away_is_evidence_for_a_notification_and_no_saving() {
    let away = |history: History, _| history.asked(&["git push"], 3_600_000, false);
    let mut history = (0..3).fold(History::of(CLAUDE_CODE), away);
    let change = &history.changes(Kind::Notify)[0];
    assert_eq!(
        (change.saves_ms, change.figures.time_ms),
        (None, Millis::new(3 * 50 * 60_000))
    );

    let notifies = serde_json::json!({ "preferredNotifChannel": "terminal_bell" });
    history.claude_code().above.push(("a project", notifies));
    assert!(history.changes(Kind::Notify).is_empty());
}

#[test]
fn only_a_script_with_a_label_of_its_own_is_said_to_have_grown() {
    let has_grown = |quick: &str, slow: &str| {
        let mut history = History::of(PI);
        for (command, millis) in [[(quick, 8_000); 5], [(slow, 70_000); 5]].concat() {
            history.task([bash(command, millis)]);
        }
        history
            .changes(Kind::Command)
            .iter()
            .any(|change| change.title.contains("has grown"))
    };
    assert!(has_grown("mise run test:ci", "mise run test:ci"));
    assert!(!has_grown("mise run test", "mise run test:ci"));
    assert!(!has_grown("mise run test:carts", "mise run test:taxes"));
    assert!(!has_grown("mise run specs", "mise run unittest"));
}

#[test]
fn no_run_is_longer_than_all_of_them_together() {
    let mut history = History::of(PI);
    for _ in 0..6 {
        history.task([bash("cargo test", 30_000)]).calls[0].process_ms = Some(Millis::new(900_000));
    }
    assert_has(
        &history.changes(Kind::Command)[0].evidence,
        &[
            "6 runs held the agent up for 3m 00s",
            "the longest 30.0s.",
            "did not wait for it, one took 15m 00s",
        ],
    );
}

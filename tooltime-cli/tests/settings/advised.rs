//! From a history to its first change, and on to the host's settings and back.

use testkit::story::Story;
use testkit::terminal::on_a_terminal;
use tooltime_analysis::advice::TOPICS;

use super::*;

pub(super) fn with_first_hit(topic: &str) -> Sandbox {
    let sandbox = Sandbox::default();
    Story::of_topic(topic)[0].play(&sandbox, &[]);
    sandbox
}

fn first_change(sandbox: &Sandbox) -> Value {
    answer(sandbox, "advise --all")["changes"][0].clone()
}

#[test]
fn a_first_change_that_is_applied_is_no_longer_advised_until_it_is_undone() {
    let mut applied_topics = Vec::new();
    for topic in TOPICS {
        for story in Story::of_topic(topic.name)
            .iter()
            .filter(|it| it.expect.is_some())
        {
            let sandbox = Sandbox::default();
            story.play(&sandbox, &[]);
            let change = first_change(&sandbox);
            if change["canApply"] == false {
                assert!(change["how"].is_string(), "{change}");
                continue;
            }
            let id = id_of(&change);
            assert_has(
                &run(&sandbox, &format!("apply {id} --all --yes")),
                &["Applied."],
            );
            assert_ne!(first_change(&sandbox)["title"], change["title"]);

            run(&sandbox, &format!("undo {id} --yes"));
            assert_eq!(first_change(&sandbox), change);
            assert!(!sandbox.home.join(".claude/settings.json").exists());
            applied_topics.push(topic.name);
        }
    }
    applied_topics.dedup();
    assert_eq!(
        applied_topics.join(" "),
        "approval hung-command command-limit output-limit outside-wait findings compaction slow-command \
         subagent-model cache-miss round-trips context effort model"
    );
}

#[test]
fn one_command_guides_every_project_that_shares_the_cause() {
    let sandbox = Sandbox::default();
    let other = sandbox.home.join("api");
    Story::of_topic("round-trips")[0].play(&sandbox, &[&other]);
    let change = first_change(&sandbox);
    let is_guided =
        || [&sandbox.project, &other].map(|root| root.read_dir().unwrap().next().is_some());

    run(&sandbox, &format!("apply {} --all --yes", id_of(&change)));
    assert_eq!(is_guided(), [true; 2]);
    run(&sandbox, &format!("undo {} --yes", id_of(&change)));
    assert_eq!(is_guided(), [false; 2]);
}

#[test]
fn a_hook_is_named_only_on_a_terminal() {
    let sandbox = with_first_hit("hook");
    for command in ["advise", "report", "report --details"] {
        assert_has(&on_a_terminal(tooltime(&sandbox, command)), &["`backup`"]);
        assert!(!run(&sandbox, command).contains("backup"));
    }
    for command in [
        "advise --format json",
        "report --format json",
        "report --format markdown",
        "prompt",
    ] {
        assert!(
            !on_a_terminal(tooltime(&sandbox, command)).contains("backup"),
            "{command}"
        );
    }
}

#[test]
fn the_prompt_says_what_commands_cost() {
    assert_has(
        &run(&with_first_hit("slow-command"), "prompt"),
        &["- `cargo test` takes about 1m 40s here for the whole suite, and 1s for chosen tests."],
    );
}

#[test]
fn a_replay_is_in_the_help_and_says_whether_each_estimate_held() {
    let sandbox = with_first_hit("review");
    assert_has(&run(&sandbox, "advise --help"), &["--replay"]);
    let text = tooltime(&sandbox, "advise --replay")
        .output()
        .unwrap()
        .stdout;
    testkit::with_snapshots(|| insta::assert_snapshot!("replay", String::from_utf8(text).unwrap()));
}

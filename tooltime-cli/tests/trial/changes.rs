//! From advice to a trial, and back.

use testkit::story::Story;

use super::*;

fn with_history(topic: &str) -> (Sandbox, String) {
    let sandbox = repository();
    Story::of_topic(topic)[0].play(&sandbox, &[]);
    let id = advised(&mut tooltime(&sandbox, "advise --format json"), topic);
    (sandbox, id)
}

#[test]
fn advice_points_to_a_trial_and_then_shows_its_result() {
    let (sandbox, id) = with_history("effort");
    let advise = || output_of(tooltime(&sandbox, "advise").env("COLUMNS", "200"));
    assert_has(&advise(), &[&format!("tooltime try {id}")]);
    let report = output_of(&mut tooltime(&sandbox, "report --all --format json"));

    let answer = trial(
        &sandbox,
        &format!("{id} --agent 'PINNED_EFFORT=xhigh claude' --prompt {MARKER} --runs 3 {CHECK}"),
    );
    assert_eq!(column(&answer, "name"), json!(["today", id]));
    assert_eq!(column(&answer, "tookEffect"), json!([null, true]));
    for shown in [advise(), output_of(&mut tooltime(&sandbox, "report"))] {
        assert_has(
            &shown,
            &["Your trial on one task was faster: it takes 0.50"],
        );
    }

    assert!(!sandbox.home.join(".claude/settings.json").exists());
    assert_eq!(
        output_of(&mut tooltime(&sandbox, "report --all --format json")),
        report
    );
    let kept = files_below(&sandbox.home.join(".local"));
    assert!(kept.len() == 1 && !fs::read_to_string(&kept[0]).unwrap().contains(MARKER));
}

#[test]
fn guidance_is_written_only_in_the_clones_of_its_variant() {
    let (sandbox, id) = with_history("round-trips");
    sh(
        &sandbox,
        "echo Be brief >AGENTS.md && ln -s AGENTS.md CLAUDE.md && git add . && git commit -qm Two",
    );
    let before = project_files(&sandbox);
    let check = "--check 'test -f done.txt && test \"$(git status -s)\" = \"?? done.txt\"'";
    let answer = trial(&sandbox, &format!("{id} --prompt Go --runs 2 {check}"));
    assert_eq!(column(&answer, "medianActiveMs"), json!([10_000, 5_000]));
    assert_eq!(column(&answer, "passCount"), json!([2, 2]));
    assert_eq!(project_files(&sandbox), before);
    assert!(
        !sandbox
            .home
            .join(".local/state/tooltime/applied.json")
            .exists()
    );

    let mut bare = tooltime(
        &sandbox,
        &format!("try --yes {id} --prompt Go --agent 'claude --bare'"),
    );
    assert_has(&failure(&mut bare), &["would not read the guidance"]);
}

#[test]
fn a_file_that_is_linked_from_elsewhere_is_never_written_through() {
    let (sandbox, id) = with_history("round-trips");
    sh(
        &sandbox,
        "echo Mine >~/notes.md && ln -s ~/notes.md CLAUDE.md && mkdir ~/shared && echo {} >~/shared/settings.json",
    );
    sh(
        &sandbox,
        "ln -s ~/shared .claude && git add . && git commit -qm Two",
    );
    let answer = trial(
        &sandbox,
        &format!("{id} --prompt Go --runs 1 --agent \"claude --do 'touch .claude/new'\""),
    );
    assert_eq!(column(&answer, "medianActiveMs"), json!([10_000, 5_000]));
    assert_eq!(log(&sandbox, "notes.md"), "Mine\n");
    assert!(!sandbox.home.join("shared/new").exists());
}

#[test]
fn a_permission_rule_is_not_tried() {
    let (sandbox, id) = with_history("approval");
    let refusal = failure(&mut tooltime(
        &sandbox,
        &format!("try --yes {id} --prompt Go"),
    ));
    assert_has(&refusal, &["never widens permissions"]);
}

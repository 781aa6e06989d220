//! `tooltime apply` and `tooltime undo`.

use testkit::sandbox::json_lines;
use tooltime_core::{Millis, Timestamp};

use super::*;

/// Pi sessions that each run one slow command twice, and the id of the guidance that this earns.
fn with_history() -> (Sandbox, String) {
    let sandbox = Sandbox::default();
    for day in 1..=6 {
        let start: Timestamp = format!("2026-03-0{day}T10:00:00Z").parse().unwrap();
        let message = |second: u64, message: Value| json!({ "type": "message", "timestamp": start + Millis::new(second * 1_000), "message": message });
        let mut lines = vec![
            json!({ "type": "session", "id": format!("day{day}"), "timestamp": start, "cwd": sandbox.project }),
            message(0, json!({ "role": "user", "content": "Lint it" })),
        ];
        for second in [1, 51] {
            let (id, input) = (
                format!("{day}-{second}"),
                json!({ "command": "cargo clippy" }),
            );
            let content =
                json!([{ "type": "toolCall", "id": id, "name": "bash", "arguments": input }]);
            lines.push(message(
                second,
                json!({ "role": "assistant", "content": content }),
            ));
            lines.push(message(
                second + 40,
                json!({ "role": "toolResult", "toolCallId": id, "content": "ok" }),
            ));
        }
        lines.push(message(
            100,
            json!({ "role": "assistant", "content": [], "stopReason": "stop" }),
        ));
        write(
            &sandbox
                .agent_dir
                .join(format!("sessions/shop/day{day}.jsonl")),
            json_lines(&lines),
        );
    }
    let id = advised(&sandbox, "guidance")[0]["id"]
        .as_str()
        .unwrap()
        .into();
    (sandbox, id)
}

#[test]
fn a_change_is_written_only_with_yes_and_only_once() {
    let (sandbox, id) = with_history();
    let page = sandbox.project.join("AGENTS.md");
    assert_has(
        &fail(&sandbox, &format!("apply {id}")),
        &["+<!-- tooltime:begin -->", "add --yes"],
    );
    assert!(!page.exists() && !sandbox.home.join(".local").exists());

    assert_has(
        &run(&sandbox, &format!("apply {id} --yes")),
        &[&format!("tooltime undo {id}")],
    );
    let once = fs::read(&page).unwrap();
    assert!(
        advised(&sandbox, "guidance")
            .iter()
            .all(|change| change["id"] != id)
    );
    assert_has(
        &run(&sandbox, &format!("apply {id} --yes")),
        &["nothing was changed"],
    );
    assert_has(&run(&sandbox, "undo"), &[&id]);
    fail(&sandbox, &format!("undo {id}"));
    assert_eq!(fs::read(&page).unwrap(), once);

    run(&sandbox, &format!("undo {id} --yes"));
    assert!(!page.exists() && !sandbox.home.join(".local").exists());
    assert_has(
        &fail(&sandbox, &format!("undo {id} --yes")),
        &["no applied change has the id"],
    );
}

#[test]
fn an_id_finds_its_project_from_any_folder() {
    let (sandbox, id) = with_history();
    let elsewhere = |verb: &str| {
        printed(
            tooltime(&sandbox, &format!("{verb} {id} --yes")).current_dir(sandbox.home.join("tmp")),
            true,
        )
    };
    elsewhere("apply");
    assert!(sandbox.project.join("AGENTS.md").exists());
    elsewhere("undo");
    assert!(!sandbox.project.join("AGENTS.md").exists());
}

#[test]
fn one_wrong_id_stops_them_all() {
    let (sandbox, id) = with_history();
    assert_has(
        &fail(&sandbox, &format!("apply {id} 0 --yes")),
        &["no change has the id 0."],
    );
    assert_has(
        &fail(&sandbox, &format!("apply {id} first --yes")),
        &["an id is hex digits"],
    );
    assert!(!sandbox.project.join("AGENTS.md").exists());
}

#[test]
fn a_change_with_nothing_to_write_says_what_to_do() {
    let sandbox = super::advised::with_first_hit("shell-start");
    let change = &answer(&sandbox, "advise")["changes"][0];
    let refusal = fail(
        &sandbox,
        &format!("apply {} --yes", change["id"].as_str().unwrap()),
    );
    assert_has(
        &refusal,
        &[
            "only you can make this change",
            change["how"].as_str().unwrap(),
        ],
    );
}

#[test]
fn a_change_whose_lines_are_gone_is_forgotten_only_with_yes() {
    let (sandbox, id) = with_history();
    run(&sandbox, &format!("apply {id} --yes"));
    fs::remove_file(sandbox.project.join("AGENTS.md")).unwrap();
    assert_has(
        &fail(&sandbox, &format!("undo {id}")),
        &["No file would change", "add --yes"],
    );
    assert_has(&run(&sandbox, "undo"), &[&id]);
    assert_has(
        &run(&sandbox, &format!("undo {id} --yes")),
        &["no longer counts as applied"],
    );
    assert_has(&run(&sandbox, "undo"), &["No change is applied"]);
}

#[test]
fn the_home_directory_gets_no_guidance() {
    let (sandbox, id) = with_history();
    let mut advise = tooltime(&sandbox, "advise");
    advise
        .env("HOME", &sandbox.project)
        .env("PI_CODING_AGENT_DIR", &sandbox.agent_dir);
    let advice = printed(&mut advise, true);
    assert_has(&advice, &["6 tasks"]);
    assert!(!advice.contains(&id), "{advice}");
}

#[test]
fn guidance_is_still_offered_for_a_host_that_does_not_read_its_file() {
    let sandbox = Sandbox::default();
    write(&sandbox.project.join("CLAUDE.md"), "# Shop\n");
    for host in ["claude-code", "codex"] {
        plant_repeats(&sandbox, host);
        let [change] = &advised(&sandbox, "guidance")[..] else {
            panic!("none for {host}")
        };
        assert_eq!(change["action"]["hosts"], json!([host]));
        run(&sandbox, &format!("apply {} --yes", id_of(change)));
        assert!(advised(&sandbox, "guidance").is_empty());
    }
    assert_eq!(run(&sandbox, "undo").matches("reuse results").count(), 2);
}

#[test]
fn a_change_for_two_clones_is_written_to_one_and_undone_there_from_the_other() {
    let (sandbox, _) = with_history();
    let second = sandbox.home.join("second");
    let name = sandbox.project.file_name().unwrap().to_str().unwrap();
    for clone in [&sandbox.project, &second] {
        let config = format!("[remote \"origin\"]\nurl = git@example.com:dev/{name}.git\n");
        write(&clone.join(".git/config"), config);
    }
    let id = advised(&sandbox, "guidance").remove(0);
    let (id, pages) = (
        id_of(&id),
        [&sandbox.project, &second].map(|it| it.join("AGENTS.md")),
    );
    let in_second =
        |arguments: &str| printed(tooltime(&sandbox, arguments).current_dir(&second), true);

    // The second clone has no history of its own.
    assert_has(
        &in_second(&format!("apply {id} --yes")),
        &["nothing to judge it by"],
    );
    assert_eq!(pages.each_ref().map(|it| it.exists()), [false, true]);
    assert_has(
        &run(&sandbox, "compare"),
        &["No change has been applied here"],
    );
    // So it is not found from the first, whose name must not make that its new place.
    assert_has(
        &fail(&sandbox, &format!("undo {id} --yes --project {name}")),
        &["not found"],
    );
    in_second(&format!("undo {id} --yes"));

    run(&sandbox, &format!("apply {id} --yes"));
    assert_eq!(pages.each_ref().map(|it| it.exists()), [true, false]);
    let record = settings_in(&sandbox).applied().unwrap().remove(0);
    let of_path = Id::hash(sandbox.project.to_str().unwrap());
    assert_eq!(record.project, Some(of_path), "as release 1.1 keeps it");
    assert_has(&run(&sandbox, "compare"), &[id, "6 tasks"]);
    let only_second = format!("undo {id} --yes --project {}", second.display());
    let by_folder = format!("undo {id} --yes --project Second");
    assert_has(&fail(&sandbox, &only_second), &["another clone"]);
    assert_has(&fail(&sandbox, &by_folder), &["not applied in"]);

    // The second clone has pulled the lines, and the first is on a branch without them.
    fs::rename(&pages[0], &pages[1]).unwrap();
    assert_has(&fail(&sandbox, &only_second), &["another clone"]);
    fs::rename(&pages[1], &pages[0]).unwrap();

    in_second(&format!("apply {id} --yes"));
    run(&sandbox, &only_second);
    assert_eq!(pages.each_ref().map(|it| it.exists()), [true, false]);
    in_second(&format!("apply {id} --yes"));
    // Another project's folder is called so too.
    let namesake = sandbox.home.join("elsewhere/second");
    fs::create_dir_all(&namesake).unwrap();
    let session =
        json!({ "type": "session", "id": "namesake", "timestamp": march(1), "cwd": namesake });
    write(
        &sandbox.agent_dir.join("sessions/namesake/namesake.jsonl"),
        json_lines(&[session]),
    );
    in_second(&by_folder);
    assert_eq!(pages.each_ref().map(|it| it.exists()), [true, false]);

    // The first clone's folder has the project's name, and so has a subfolder of the second.
    fs::create_dir(second.join(name)).unwrap();
    let by_name = format!("undo {id} --yes --project {name}");
    in_second(&format!("apply {id} --yes"));
    in_second(&by_name);
    let again = printed(tooltime(&sandbox, &by_name).current_dir(&second), false);
    assert_has(&again, &["another clone"]);
    assert_eq!(pages.each_ref().map(|it| it.exists()), [false, true]);
    in_second(&format!("undo {id} --yes"));

    run(&sandbox, &format!("apply {id} --yes"));
    in_second(&format!("undo {id} --yes"));
    assert!(!pages[0].exists());
}

#[test]
fn a_moved_project_is_undone_where_it_is_though_its_old_path_exists_again() {
    let (sandbox, id) = with_history();
    run(&sandbox, &format!("apply {id} --yes"));
    let moved = sandbox.home.join("moved");
    fs::rename(&sandbox.project, &moved).unwrap();
    fs::create_dir(&sandbox.project).unwrap();
    assert_has(
        &run(
            &sandbox,
            &format!("undo {id} --yes --project {}", moved.display()),
        ),
        &["taken to have moved", "Undone"],
    );
    assert!(!moved.join("AGENTS.md").exists());
}

#[test]
fn a_moved_clones_rule_is_undone_where_it_is_though_its_old_path_is_cloned_again() {
    let sandbox = Sandbox::default();
    let clone_again = || {
        let config = "[remote \"origin\"]\nurl = git@example.com:dev/shop.git\n";
        write(&sandbox.project.join(".git/config"), config);
    };
    clone_again();
    work(&sandbox, march(1), 5, 20, &["make test"]);
    let id = id_of(&advised(&sandbox, "permission")[0]).to_owned();
    run(&sandbox, &format!("apply {id} --yes"));

    let moved = sandbox.home.join("moved");
    fs::rename(&sandbox.project, &moved).unwrap();
    clone_again();
    let rules = moved.join(".claude/settings.local.json");
    assert!(rules.exists());
    run(
        &sandbox,
        &format!("undo {id} --yes --project {}", moved.display()),
    );
    assert!(!rules.exists());
}

#[test]
fn a_subfolder_that_has_a_projects_name_is_not_where_it_has_moved() {
    let (sandbox, id) = with_history();
    run(&sandbox, &format!("apply {id} --yes"));
    fs::rename(&sandbox.project, sandbox.home.join("moved")).unwrap();
    let unrelated = sandbox.home.join("web");
    write(&unrelated.join(".git/config"), "");
    fs::create_dir(unrelated.join("moved")).unwrap();

    let mut undo = tooltime(&sandbox, &format!("undo {id} --yes --project moved"));
    assert_has(
        &printed(undo.current_dir(&unrelated), false),
        &["not found"],
    );
    assert_has(&printed(undo.current_dir(&sandbox.home), true), &["Undone"]);
}

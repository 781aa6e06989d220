//! Changes that reach several projects, or all of them.

use std::path::{Path, PathBuf};

use testkit::{CODEX, PI};
use tooltime_analysis::advice::Action;
use tooltime_core::Lever;
use tooltime_library::Project;

use super::*;

/// Applies one line of guidance to the sandbox's project, and to these folders beside it.
fn guide_with(sandbox: &Sandbox, others: &[&str]) -> Vec<PathBuf> {
    let mut roots = vec![sandbox.project.clone()];
    roots.extend(others.iter().map(|name| sandbox.home.join(name)));
    let record = |root: &Path| {
        fs::create_dir_all(root).unwrap();
        let project = Project::here(&Environment::new(root, |_| None));
        Applied {
            project: Some(project.key().clone()),
            ..setting("a1")
        }
    };
    let projects = Vec::from_iter(roots.iter().map(|root| (root.as_path(), record(root))));
    let action = Action::Guide {
        hosts: vec![PI],
        lines: vec!["Wait once.".into()],
    };
    settings_in(sandbox)
        .plan_apply(&action, &projects)
        .unwrap()
        .write()
        .unwrap();
    roots
}

/// Gives a folder a transcript, by which its project is found again.
fn work_in(sandbox: &Sandbox, folder: &Path) {
    let name = folder.file_name().unwrap().to_str().unwrap();
    // Tasks with the same times would count as copies of one.
    let at = |second: u32| format!("2026-02-20T10:{:02}:0{second}Z", name.len());
    let lines = [
        json!({ "type": "session", "id": name, "timestamp": at(0), "cwd": folder }),
        json!({ "type": "message", "timestamp": at(1), "message": { "role": "user", "content": "Hello" } }),
        json!({ "type": "message", "timestamp": at(5), "message": { "role": "assistant", "content": [], "stopReason": "stop" } }),
    ];
    let file = sandbox.agent_dir.join(format!("sessions/all/{name}.jsonl"));
    write(&file, testkit::sandbox::json_lines(&lines));
}

#[test]
fn guidance_in_several_projects_is_listed_once_and_undone_under_one_question() {
    let sandbox = Sandbox::default();
    let roots = guide_with(&sandbox, &["api", "website"]);
    roots.iter().for_each(|root| work_in(&sandbox, root));
    let list = run(&sandbox, "undo");
    assert_eq!(list.matches("a1").count(), 1);
    assert_has(&list, &["(here and in 2 other projects)"]);

    let undone = run(&sandbox, "undo a1 --yes");
    assert_eq!(
        ["-- Wait once.", "Undone."].map(|it| undone.matches(it).count()),
        [3, 1]
    );
    assert!(roots.iter().all(|root| !root.join("AGENTS.md").exists()));
    assert_has(&run(&sandbox, "undo"), &["No change is applied"]);
}

#[test]
fn a_project_that_has_moved_stays_on_record_until_its_folder_is_given() {
    let sandbox = Sandbox::default();
    let roots = guide_with(&sandbox, &["api"]);
    let moved = sandbox.home.join("moved");
    fs::rename(&roots[1], &moved).unwrap();

    assert_has(
        &run(&sandbox, "undo a1 --yes"),
        &["stays applied in 1 project"],
    );
    assert!(!roots[0].join("AGENTS.md").exists());
    assert_has(&run(&sandbox, "undo"), &["(in another project or clone)"]);
    assert_has(
        &fail(&sandbox, "undo a1 --yes"),
        &["its project was not found"],
    );

    run(
        &sandbox,
        &format!("undo a1 --yes --project {}", moved.display()),
    );
    assert!(!moved.join("AGENTS.md").exists());
    assert!(!sandbox.home.join(".local").exists());
}

#[test]
fn a_setting_is_known_in_any_folder_and_is_judged_by_every_project_that_is_not_off() {
    let sandbox = Sandbox::default();
    let (api, web) = (sandbox.home.join("api"), sandbox.home.join("website"));
    for folder in [&sandbox.project, &api, &web] {
        fs::create_dir_all(folder).unwrap();
        work_in(&sandbox, folder);
    }
    write(&web.join(".pi/tooltime.json"), r#"{ "mode": "off" }"#);
    let settings = settings_in(&sandbox);
    settings
        .plan_set(CODEX, &Lever::NoEditor, setting("a1"))
        .unwrap()
        .write()
        .unwrap();
    assert_has(&run(&sandbox, "undo"), &["a1", "(in all projects)"]);

    assert_has(&run(&sandbox, "apply a1 --yes"), &["already applied"]);
    let baseline = fs::read_to_string(settings.baseline("a1")).unwrap();
    assert_eq!(baseline.lines().count(), 2);

    assert_has(
        &fail(&sandbox, "undo a1"),
        &[r#"-GIT_EDITOR = "true""#, "add --yes"],
    );
    printed(tooltime(&sandbox, "undo a1 --yes").current_dir(api), true);
    assert!(!sandbox.home.join(".codex").exists() && !sandbox.home.join(".local").exists());
}

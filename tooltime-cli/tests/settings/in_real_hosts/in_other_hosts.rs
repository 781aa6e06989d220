//! Copilot CLI, OpenCode and Gemini CLI: guidance reaches them, and what is meant for Claude Code does no harm.

use testkit::hosts::{COPILOT, Driver, GEMINI, OPENCODE, OPENCODE_2, Program, files_below, shell};

use super::guidance::{GUIDANCE, OWN};
use super::*;

/// Applies guidance in a project that has these files, and gives the page that got it.
fn guide(program: &'static dyn Program, files: &[(&str, &str)]) -> &'static str {
    let driver = Driver::new(program);
    let (sandbox, project) = (&driver.sandbox, &driver.sandbox.project);
    for (path, text) in files {
        write(&project.join(path), text);
    }
    driver.task("Begin", []);
    plant_repeats(sandbox, program.name());
    // Advice is from the last 30 days of work, and the planted tasks are older than the real one.
    let advice = answer(sandbox, "advise --until 2026-06-01");
    let id = id_of(&advice["changes"][0]);
    run(sandbox, &format!("apply {id} --until 2026-06-01 --yes"));

    driver.task("Say hello", []);
    let [before, after] = ["Begin", "Say hello"].map(|prompt| driver.model.request_for(prompt));
    assert_eq!(after.matches(GUIDANCE).count(), 1, "{files:?}");
    assert_eq!(after.contains(OWN), before.contains(OWN), "{files:?}");
    let has_it = |page: &&str| {
        fs::read_to_string(project.join(page)).is_ok_and(|text| text.contains(GUIDANCE))
    };
    let pages = [
        "AGENTS.md",
        "CLAUDE.md",
        "GEMINI.md",
        ".github/copilot-instructions.md",
    ];
    pages.into_iter().find(has_it).unwrap()
}

#[test]
#[ignore = "needs the real hosts"]
fn copilot_reads_it_in_the_page_that_the_project_has() {
    isolated(|| {
        let own_page = ".github/copilot-instructions.md";
        assert_eq!(guide(COPILOT, &[]), "AGENTS.md");
        assert_eq!(guide(COPILOT, &[(own_page, OWN)]), own_page);
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn each_line_of_opencode_reads_it_and_loses_no_other_page() {
    isolated(|| {
        assert_eq!(guide(OPENCODE, &[("CLAUDE.md", OWN)]), "CLAUDE.md");
        assert_eq!(guide(OPENCODE_2, &[("CLAUDE.md", OWN)]), "AGENTS.md");
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn gemini_reads_it_in_its_own_page_unless_its_settings_name_another() {
    isolated(|| {
        let settings =
            "// Shared with other agents\n{ \"context\": { \"fileName\": \"AGENTS.md\" } }";
        assert_eq!(guide(GEMINI, &[("AGENTS.md", OWN)]), "GEMINI.md");
        assert_eq!(
            guide(
                GEMINI,
                &[("AGENTS.md", OWN), (".gemini/settings.json", settings)]
            ),
            "AGENTS.md"
        );
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn claude_codes_hooks_and_rules_do_nothing_in_copilot() {
    isolated(|| {
        let driver = Driver::new(COPILOT);
        let Sandbox { home, project, .. } = &driver.sandbox;
        write(
            &home.join(".config/tooltime/tooltime.json"),
            r#"{ "mode": "coach" }"#,
        );
        let trust = json!({ "trustedFolders": [project] });
        write(&home.join(".copilot/config.json"), trust.to_string());

        // Copilot runs only a project's hooks, so ours are copied there, with one that shows that they ran.
        run(&driver.sandbox, "setup claude-code --yes");
        let own = fs::read(home.join(".claude/settings.json")).unwrap();
        let mut settings: Value = serde_json::from_slice(&own).unwrap();
        let witness = json!({ "hooks": [{ "type": "command", "command": "touch ran" }] });
        settings["hooks"]["Stop"]
            .as_array_mut()
            .unwrap()
            .push(witness);
        settings["permissions"] = json!({ "allow": ["Bash(make test)"] });
        write(
            &project.join(".claude/settings.local.json"),
            settings.to_string(),
        );
        write(&project.join("Makefile"), "test:\n\ttouch tested\n");
        let state = home.join(".local/state/tooltime");
        let before = files_below(&state);

        driver.model.script("Test", [shell("make test")]);
        driver.run(&["-p", "Test"]);
        assert_eq!(driver.model.exchanges("Test").len(), 2);
        assert_eq!(
            ["ran", "tested"].map(|file| project.join(file).exists()),
            [true, false]
        );
        assert_eq!(files_below(&state), before);
        assert!(!driver.model.request_for("Test").contains("Tooltime"));
    });
}

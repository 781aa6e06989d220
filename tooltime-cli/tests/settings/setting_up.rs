//! `tooltime setup`.

use std::os::unix::fs::symlink;

use super::*;

#[test]
fn with_no_terminal_setup_writes_only_with_yes() {
    let sandbox = Sandbox::default();
    let file = sandbox.home.join(".codex/hooks.json");
    assert_has(
        &fail(&sandbox, "setup codex"),
        &["+++ ", "hooks.json", "hook codex", "add --yes"],
    );
    assert!(!file.exists());

    assert_has(
        &run(&sandbox, "setup codex --yes"),
        &["Added", "until you trust them"],
    );
    assert_has(&run(&sandbox, "setup codex"), &["already has"]);
    assert!(!sandbox.home.join(".codex/config.toml").exists());
    fail(&sandbox, "setup codex --remove");
    assert!(file.exists());

    run(&sandbox, "setup codex --remove --yes");
    assert!(!sandbox.home.join(".codex").exists() && !sandbox.home.join(".local").exists());
    assert_has(&run(&sandbox, "setup codex --remove"), &["has no hooks"]);
}

#[test]
fn setup_follows_the_hosts_variable_and_prefers_the_name_on_the_path() {
    let sandbox = Sandbox::default();
    let (folder, bin) = (sandbox.home.join("work"), sandbox.home.join("my bin"));
    write(
        &folder.join("settings.json"),
        r#"{"disableAllHooks": true}"#,
    );
    fs::create_dir(&bin).unwrap();
    symlink(PROGRAM, bin.join("tooltime")).unwrap();

    let mut setup = tooltime(&sandbox, "setup claude-code --yes");
    assert_has(
        &printed(
            setup.env("CLAUDE_CONFIG_DIR", &folder).env("PATH", &bin),
            true,
        ),
        &["will not run"],
    );
    assert_has(
        &fs::read_to_string(folder.join("settings.json")).unwrap(),
        &["/my bin/tooltime' hook"],
    );
}

#[test]
fn a_config_that_does_not_parse_is_named_and_stops_nothing() {
    let sandbox = Sandbox::default();
    write(&sandbox.home.join(".codex/config.toml"), "[features");
    assert_has(
        &run(&sandbox, "setup codex --yes"),
        &["Added", "config.toml: it is not valid TOML at line 1"],
    );
}

//! Hooks, beside the user's own.

use tooltime_agents::settings::{FileError, Hooks};

use super::*;

const HOSTS: [(Agent, &str); 2] = [
    (CLAUDE_CODE, "~/.claude/settings.json"),
    (CODEX, "~/.codex/hooks.json"),
];

const OWN: &str = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "notify hunter2"}]}], "SessionEnd": []}}"#;

impl User {
    fn hooks(&self, host: Agent) -> Result<Hooks, FileError> {
        (hooked(host).hooks.read)(&self.environment)
    }

    fn set_up(&self, host: Agent, program: &str) {
        self.settings
            .plan_setup(hooked(host), Path::new(program), false)
            .unwrap()
            .write()
            .unwrap();
    }

    fn remove(&self, host: Agent) {
        self.settings
            .plan_remove_setup(hooked(host), false)
            .unwrap()
            .write()
            .unwrap();
    }
}

#[test]
fn setup_can_run_twice_and_remove_leaves_nothing() {
    for (host, file) in HOSTS {
        for user in [User::new(), User::with(file, ""), User::with(file, OWN)] {
            let before = user.everything();
            assert!(!user.hooks(host).unwrap().is_installed());
            user.set_up(host, "/bin/tooltime");
            assert_eq!(
                user.hooks(host).unwrap().program,
                Some("/bin/tooltime".into())
            );
            assert!(
                user.settings
                    .plan_setup(hooked(host), Path::new("/bin/tooltime"), false)
                    .unwrap()
                    .is_empty()
            );
            assert!(
                !user
                    .settings
                    .plan_remove_setup(hooked(host), false)
                    .unwrap()
                    .diff()
                    .contains("hunter2")
            );
            user.remove(host);
            assert_eq!(user.everything(), before);
        }
    }
}

#[test]
fn the_users_hooks_keep_their_places() {
    for (host, file) in HOSTS {
        let user = User::with(file, OWN);
        user.set_up(host, "/bin/tooltime");
        let stop = &user.json(file)["hooks"]["Stop"];
        assert_eq!(stop[0]["hooks"][0]["command"], "notify hunter2");
        assert_has(
            stop[1]["hooks"][0]["command"].as_str().unwrap(),
            &["'/bin/tooltime' hook "],
        );
    }
}

#[test]
fn a_program_that_has_moved_replaces_its_old_hooks() {
    let (host, file) = HOSTS[0];
    let user = User::with(file, OWN);
    let before = user.everything();
    user.set_up(host, "/old/it's here/tooltime");
    user.set_up(host, "/new/tooltime");
    assert_eq!(
        user.read(file).matches("/new/tooltime").count(),
        hooked(host).hooks.events.len()
    );
    assert!(!user.read(file).contains("/old/"));
    user.remove(host);
    assert_eq!(user.everything(), before);
}

#[test]
fn remove_keeps_what_the_user_put_beside_or_around_ours() {
    let (host, file) = HOSTS[1];
    let handler = |command: &str| json!({ "type": "command", "command": command });
    let ours = "'/bin/tooltime' hook codex 2>/dev/null || cat >/dev/null";
    let wrapped = handler(&format!("'/bin/nice' {ours}"));
    let groups = json!([{ "hooks": [handler(ours), handler("mine")] }, { "hooks": [wrapped] }]);
    let user = User::with(file, json!({ "hooks": { "Stop": groups } }).to_string());

    let plan = user
        .settings
        .plan_remove_setup(hooked(host), false)
        .unwrap();
    assert_has(&plan.notes().concat(), &["trusts a hook by its position"]);
    plan.write().unwrap();
    assert_eq!(
        user.json(file)["hooks"]["Stop"],
        json!([{ "hooks": [handler("mine")] }, { "hooks": [wrapped] }])
    );
}

#[test]
fn hooks_are_not_added_where_codex_would_never_read_them() {
    let (host, file) = HOSTS[1];
    let refusal = User::with(file, "\u{feff}{}")
        .settings
        .plan_setup(hooked(host), Path::new("tooltime"), false)
        .err();
    assert_has(&refusal.unwrap().to_string(), &["byte-order mark"]);
}

#[cfg(unix)]
#[test]
fn the_command_is_silent_and_succeeds_whatever_became_of_the_program() {
    use std::io::Write;
    use std::process::Stdio;

    let (host, file) = HOSTS[1];
    let user = User::new();
    let program = user.path("~/it's $HOME `x`/tooltime");
    user.set_up(host, program.to_str().unwrap());
    let command = user.json(file)["hooks"]["Stop"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap()
        .to_owned();
    let run = || {
        let mut shell = user.sandbox.command("sh");
        shell
            .args(["-c", &command])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = shell.spawn().unwrap();
        // More than a pipe holds, so this fails unless it is read.
        child
            .stdin
            .take()
            .unwrap()
            .write_all(&vec![b' '; 1 << 20])
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty());
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!(run(), "");

    // As a link to the shell, the program runs the script `hook`.
    fs::create_dir(program.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink("/bin/sh", &program).unwrap();
    write(&user.path("hook"), "echo unknown command >&2; exit 2");
    assert_eq!(run(), "");
    write(&user.path("hook"), "cat >/dev/null; echo $1");
    assert_eq!(run(), "codex\n");
}

#[test]
fn the_plugin_has_the_same_hooks_as_setup() {
    let read = |name: &str| fs::read_to_string(testkit::root().join("plugin").join(name)).unwrap();
    for ((host, file), folder) in HOSTS.into_iter().zip([".claude-plugin", ".codex-plugin"]) {
        let manifest: Value =
            serde_json::from_str(&read(&format!("{folder}/plugin.json"))).unwrap();
        assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
        let user = User::new();
        user.set_up(host, "tooltime");
        let plugin: Value =
            serde_json::from_str(&read(manifest["hooks"].as_str().unwrap())).unwrap();
        let limits = |file: &Value| {
            let events = file["hooks"].as_object().unwrap().iter();
            events
                .map(|(event, groups)| (event.clone(), groups[0]["hooks"][0]["timeout"].clone()))
                .collect::<Vec<_>>()
        };
        assert_eq!(limits(&plugin), limits(&user.json(file)));
    }
}

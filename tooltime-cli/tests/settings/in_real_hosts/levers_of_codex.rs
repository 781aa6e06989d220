//! Each lever that Tooltime writes for Codex changes what the model, a command or the terminal gets.

use std::time::Duration;

use testkit::CODEX;
use testkit::hosts::{Call, Conversation, Terminal, Turn, USAGE, script, shell, tool};
use tooltime_core::{Effort, Lever, Millis};

use super::levers::*;
use super::*;

/// `keys` go to the top of the config.
fn with_config(keys: &str) -> Rig {
    let rig = Rig::new(Host::Codex);
    let file = rig.folder().join("config.toml");
    write(
        &file,
        format!("{keys}\n{}", fs::read_to_string(&file).unwrap()),
    );
    rig
}

/// The value at a JSON pointer in the first request, without the lever and with it.
fn sent(rig: &Rig, lever: Lever, pointer: &str) -> [Value; 2] {
    before_and_after(&rig.sandbox, CODEX, lever, |prompt| {
        rig.task(prompt, []);
        let request = rig.model.exchanges(prompt).remove(0).request;
        request.pointer(pointer).cloned().unwrap_or_default()
    })
}

#[test]
#[ignore = "needs the real hosts"]
fn the_effort_and_the_model_are_in_the_request_unless_the_project_has_its_own() {
    isolated(|| {
        let config = "model = 'gpt-6-sol'\nmodel_reasoning_effort = 'high' # for the hard parts";
        let effort = Lever::Effort {
            model: named("gpt-6-sol"),
            to: Effort::Low,
        };
        assert_eq!(
            sent(&with_config(config), effort.clone(), "/reasoning/effort"),
            ["high", "low"]
        );
        let model = Lever::Model {
            to: named("gpt-6-luna"),
        };
        assert_eq!(
            sent(&with_config(config), model, "/model"),
            ["gpt-6-sol", "gpt-6-luna"]
        );

        let rig = with_config(config);
        write(
            &rig.sandbox.project.join(".codex/config.toml"),
            "model_reasoning_effort = 'xhigh'",
        );
        assert_eq!(sent(&rig, effort, "/reasoning/effort"), ["xhigh", "xhigh"]);
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn a_subagent_gets_its_model_and_the_session_keeps_its_own() {
    isolated(|| {
        let rig = with_config("model = 'gpt-6.3-astra'");
        let lever = Lever::SubagentModel {
            to: named("gpt-6-luna"),
        };
        let models = before_and_after(&rig.sandbox, CODEX, lever, |prompt| {
            rig.model.script("Look around", []);
            let input =
                json!({ "task_name": "look", "message": "Look around", "fork_turns": "none" });
            let wait = tool("collaboration.wait_agent", json!({ "timeout_ms": 30_000 }));
            rig.task(prompt, [tool("collaboration.spawn_agent", input), wait]);
            [prompt, "Look around"]
                .map(|it| rig.model.exchanges(it).pop().unwrap().request["model"].take())
        });
        assert_eq!(
            models,
            [["gpt-6.3-astra"; 2], ["gpt-6.3-astra", "gpt-6-luna"]]
        );
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn compaction_begins_at_the_chosen_size() {
    isolated(|| {
        for (tokens, context, expected) in [
            (100_000, 102_000, [false, true]),
            (400_000, 398_000, [true, false]),
            (400_000, 402_000, [true, true]),
        ] {
            let rig = Rig::new(Host::Codex);
            let compacts =
                before_and_after(&rig.sandbox, CODEX, Lever::CompactAt { tokens }, |prompt| {
                    let large =
                        Turn::Large(context - USAGE.cached, vec![Call::Shell("true".into())]);
                    let session = rig.task(prompt, [large]);
                    let mut files = rig.transcripts().into_iter();
                    let file = files.find(|file| file.to_string_lossy().contains(&session));
                    fs::read_to_string(file.unwrap())
                        .unwrap()
                        .contains(r#""type":"compacted""#)
                });
            assert_eq!(compacts, expected, "{context} of {tokens}");
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn a_command_gets_the_variables_for_git() {
    isolated(|| {
        for config in ["", "shell_environment_policy = { set = { CI = '1' } }"] {
            let rig = with_config(config);
            let variables = before_and_after(&rig.sandbox, CODEX, Lever::NoEditor, |prompt| {
                rig.task(prompt, [shell(SHOW_GIT)]);
                git_variables(&rig.model.request_for(prompt))
            });
            assert_eq!(variables, [",cat,", "true,cat,0"]);
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn a_servers_call_ends_at_its_limit() {
    isolated(|| {
        let rig = Rig::new(Host::Codex);
        let (node, server) = slow_server(&rig.sandbox);
        let file = rig.folder().join("config.toml");
        let entry = format!(
            "[mcp_servers.My-docs]\ncommand = {node:?}\nargs = [{server:?}]\nrequired = true\n"
        );
        write(&file, fs::read_to_string(&file).unwrap() + &entry);

        let lever = Lever::ServerLimit {
            server: "my_docs".into(),
            ms: Millis::new(1_000),
        };
        let answered = before_and_after(&rig.sandbox, CODEX, lever, |prompt| {
            rig.task(
                prompt,
                [Turn::Calls(vec![script(
                    "mcp__My_docs__wait",
                    &[json!({})],
                )])],
            );
            rig.model.request_for(prompt).contains(SERVERS_ANSWER)
        });
        assert_eq!(answered, [true, false]);
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn a_question_rings_the_bell() {
    isolated(|| {
        let rig = Rig::new(Host::Codex);
        let rings = before_and_after(&rig.sandbox, CODEX, Lever::Notify, |prompt| {
            let input = json!({ "cmd": "touch x", "sandbox_permissions": "require_escalated", "justification": "A test" });
            rig.model.script(
                prompt,
                [Turn::Calls(vec![script("exec_command", &[input])])],
            );
            let mut terminal = Terminal::open(&rig).ready();
            terminal.say(prompt);
            terminal.wait_for_question();
            // The bell may come just after the question is drawn.
            (0..20).any(|_| {
                std::thread::sleep(Duration::from_millis(100));
                terminal.has_rung()
            })
        });
        assert_eq!(rings, [false, true]);
    });
}

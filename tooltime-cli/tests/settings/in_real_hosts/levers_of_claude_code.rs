//! Each lever that Tooltime writes for Claude Code changes what the model or a command gets.

use testkit::CLAUDE_CODE;
use testkit::hosts::{Call, Turn, shell, tool};
use tooltime_core::{Effort, HookEvent, Lever, Millis, Offer};

use super::levers::*;
use super::*;

fn with_settings(keys: Value) -> Rig {
    let rig = Rig::new(Host::ClaudeCode);
    add_to_json(&rig.folder().join("settings.json"), keys);
    rig
}

fn first_request(rig: &Rig, prompt: &str) -> Value {
    rig.task(prompt, []);
    rig.model.exchanges(prompt).remove(0).request
}

/// The value at a JSON pointer in the first request, without the lever and with it.
fn sent(rig: &Rig, lever: Lever, pointer: &str) -> [Value; 2] {
    before_and_after(&rig.sandbox, CLAUDE_CODE, lever, |prompt| {
        first_request(rig, prompt)
            .pointer(pointer)
            .cloned()
            .unwrap_or_default()
    })
}

#[test]
#[ignore = "needs the real hosts"]
fn the_effort_reaches_the_model_whatever_its_name() {
    isolated(|| {
        for (setting, in_transcript, usual) in [
            ("opus", "claude-opus-5-6", "medium"),
            ("claude-sonnet-4-6[1m]", "claude-sonnet-4-6", "high"),
            (
                "claude-opus-4-5-20251101",
                "claude-opus-4-5-20251101",
                "high",
            ),
        ] {
            let rig = with_settings(json!({ "model": setting }));
            let lever = Lever::Effort {
                model: named(in_transcript),
                to: Effort::Low,
            };
            assert_eq!(sent(&rig, lever, "/output_config/effort"), [usual, "low"]);
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn what_is_said_to_win_over_the_users_effort_does() {
    isolated(|| {
        let lever = Lever::Effort {
            model: named("claude-opus-5-6"),
            to: Effort::Low,
        };
        for of_project in [
            json!({ "effortLevel": "high" }),
            json!({ "env": { "CLAUDE_CODE_EFFORT_LEVEL": "high" } }),
        ] {
            let rig = Rig::new(Host::ClaudeCode);
            add_to_json(
                &rig.sandbox.project.join(".claude/settings.json"),
                of_project,
            );
            let facts = settings(&rig).facts(&rig.sandbox.project, &Default::default(), drop);
            let offer = tooltime_agents::profiles().offer(
                CLAUDE_CODE,
                &lever,
                &facts.settings[&CLAUDE_CODE],
            );
            assert!(matches!(offer, Some(Offer::ByHand(_))));
            assert_eq!(
                sent(&rig, lever.clone(), "/output_config/effort"),
                ["high", "high"]
            );
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn the_model_the_output_limit_and_the_cache_lifetime_are_in_the_request() {
    isolated(|| {
        let rig = with_settings(json!({ "model": "claude-sonnet-4-6" }));
        let lever = Lever::Model {
            to: named("claude-sonnet-5"),
        };
        assert_eq!(
            sent(&rig, lever, "/model"),
            ["claude-sonnet-4-6", "claude-sonnet-5"]
        );

        let rig = with_settings(json!({ "model": "claude-sonnet-4-6" }));
        let lever = Lever::OutputLimit { tokens: 64_000 };
        assert_eq!(sent(&rig, lever, "/max_tokens"), [32_000, 64_000]);

        let rig = Rig::new(Host::ClaudeCode);
        let lasts_an_hour = |prompt: &str| {
            first_request(&rig, prompt)
                .to_string()
                .contains(r#""ttl":"1h""#)
        };
        assert_eq!(
            before_and_after(&rig.sandbox, CLAUDE_CODE, Lever::LongCache, lasts_an_hour),
            [false, true]
        );
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn subagents_get_their_model_and_the_session_keeps_its_own() {
    isolated(|| {
        for kind in ["general-purpose", "Explore"] {
            let rig = with_settings(json!({ "model": "claude-opus-5-6" }));
            let lever = Lever::SubagentModel {
                to: named("claude-sonnet-5"),
            };
            let models = before_and_after(&rig.sandbox, CLAUDE_CODE, lever, |prompt| {
                rig.model.script("Look around", []);
                let input = json!({ "description": "Look", "prompt": "Look around", "subagent_type": kind, "run_in_background": false });
                rig.task(prompt, [tool("Agent", input)]);
                [prompt, "Look around"]
                    .map(|it| rig.model.exchanges(it).pop().unwrap().request["model"].take())
            });
            assert_eq!(
                models,
                [
                    ["claude-opus-5-6"; 2],
                    ["claude-opus-5-6", "claude-sonnet-5"]
                ],
                "{kind}"
            );
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn subagents_of_the_same_model_get_the_effort_too() {
    isolated(|| {
        for kind in ["general-purpose", "Explore"] {
            let rig = with_settings(json!({ "model": "claude-opus-5-6" }));
            let lever = Lever::Effort {
                model: named("claude-opus-5-6"),
                to: Effort::Low,
            };
            let efforts = before_and_after(&rig.sandbox, CLAUDE_CODE, lever, |prompt| {
                rig.model.script("Look around", []);
                let input = json!({ "description": "Look", "prompt": "Look around", "subagent_type": kind, "run_in_background": false });
                rig.task(prompt, [tool("Agent", input)]);
                let mut request = rig.model.exchanges("Look around").pop().unwrap().request;
                request["output_config"]["effort"].take()
            });
            assert_eq!(efforts, ["medium", "low"], "{kind}");
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn compaction_begins_at_the_chosen_size() {
    isolated(|| {
        for (tokens, context, expected) in [
            (150_000, 152_000, [false, true]),
            (150_000, 148_000, [false, false]),
            (700_000, 600_000, [true, false]),
        ] {
            let rig = Rig::new(Host::ClaudeCode);
            let compacts = before_and_after(
                &rig.sandbox,
                CLAUDE_CODE,
                Lever::CompactAt { tokens },
                |prompt| {
                    let large = Turn::Large(
                        context - testkit::hosts::USAGE.cached,
                        vec![Call::Shell("pwd".into())],
                    );
                    let session = rig.task(prompt, [shell("true"), large]);
                    transcript(&rig, &session).contains("compact_boundary")
                },
            );
            assert_eq!(compacts, expected, "{context} of {tokens}");
        }
    });
}

fn transcript(rig: &Rig, session: &str) -> String {
    let mut files = rig.transcripts().into_iter();
    let file = files.find(|file| file.ends_with(format!("{session}.jsonl")));
    fs::read_to_string(file.unwrap()).unwrap()
}

#[test]
#[ignore = "needs the real hosts"]
fn a_command_gets_more_time_and_the_variables_for_git() {
    isolated(|| {
        let rig = with_settings(json!({ "env": { "BASH_DEFAULT_TIMEOUT_MS": "1000" } }));
        let lever = Lever::CommandLimit {
            ms: Millis::new(900_000),
        };
        let timed_out = before_and_after(&rig.sandbox, CLAUDE_CODE, lever, |prompt| {
            let session = rig.task(prompt, [shell("true && sleep 2")]);
            transcript(&rig, &session).contains("timedOutAfterMs")
        });
        assert_eq!(timed_out, [true, false]);

        let rig = Rig::new(Host::ClaudeCode);
        let variables = before_and_after(&rig.sandbox, CLAUDE_CODE, Lever::NoEditor, |prompt| {
            rig.task(
                prompt,
                [shell(SHOW_GIT.replace(';', ",$GIT_SEQUENCE_EDITOR;"))],
            );
            git_variables(&rig.model.request_for(prompt))
        });
        assert_eq!(variables, ["true,,,", "true,cat,0,true"]);
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn a_hook_is_known_by_the_name_in_the_transcript_and_is_no_longer_waited_for() {
    isolated(|| {
        for handler in [
            json!({ "type": "command", "command": r#""$HOME"/bin/notify-send  done >/dev/null 2>&1 || true"# }),
            json!({ "type": "command", "command": "notify-send", "args": ["All done"] }),
            json!({ "type": "command", "command": "notify-send done", "statusMessage": "Telling you" }),
        ] {
            let rig = with_settings(json!({ "hooks": { "Stop": [{ "hooks": [handler] }] } }));
            let log = stand_in(&rig, "notify-send", "ran");
            // How Claude Code names the hook, and how long it waited for it.
            let run_hook = |prompt: &str| {
                let session = rig.task(prompt, []);
                let text = transcript(&rig, &session);
                let summary = text.lines().find(|line| line.contains("stop_hook_summary"));
                serde_json::from_str::<Value>(summary.unwrap()).unwrap()["hookInfos"][0].take()
            };
            let hook = Id::hash(run_hook("Name it")["command"].as_str().unwrap());
            let lever = Lever::HookInBackground {
                event: HookEvent::Stop,
                hook,
            };
            let waits = before_and_after(&rig.sandbox, CLAUDE_CODE, lever, |prompt| {
                run_hook(prompt)["durationMs"].is_number()
            });
            assert_eq!(waits, [true, false]);
            assert_has(&fs::read_to_string(log).unwrap(), &["ran"]);
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn the_next_request_does_not_wait_for_a_hook_in_the_background_which_still_runs() {
    isolated(|| {
        let command = r#""$HOME"/slow.sh >/dev/null 2>&1 || true"#;
        let group =
            json!({ "matcher": "Read", "hooks": [{ "type": "command", "command": command }] });
        let rig = with_settings(json!({ "hooks": { "PostToolUse": [group] } }));
        let (script, mark) = (
            rig.sandbox.home.join("slow.sh"),
            rig.sandbox.project.join("finished"),
        );
        write(
            &script,
            format!("#!/bin/sh\nsleep 3\ntouch '{}'\n", mark.display()),
        );
        fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
        let source = rig.sandbox.project.join("cart.rs");
        write(&source, "fn total() {}");

        let lever = Lever::HookInBackground {
            event: HookEvent::PostToolUse,
            hook: Id::hash(command),
        };
        let seen = before_and_after(&rig.sandbox, CLAUDE_CODE, lever, |prompt| {
            let look = r#"test -e finished && echo "hook $((1 + 1))nd"; for _ in $(seq 200); do test -e finished || sleep 0.1; done"#;
            rig.task(
                prompt,
                [tool("Read", json!({ "file_path": source })), shell(look)],
            );
            let had_finished = rig.model.request_for(prompt).contains("hook 2nd");
            (had_finished, fs::remove_file(&mark).is_ok())
        });
        assert_eq!(seen, [(true, true), (false, true)]);
    });
}

//! Each lever that Tooltime writes for Pi changes what the model or a command gets.

use std::time::Duration;

use testkit::PI;
use testkit::model::{Pace, Turn, bash, call};
use testkit::pi::{Rig, Version};
use tooltime_core::{Effort, Lever, Millis};

use super::levers::*;
use super::{Value, fs, isolated, json, write};

fn with_settings(version: Version, keys: Value) -> Rig {
    let rig = Rig::new(version);
    add_to_json(&rig.sandbox.agent_dir.join("settings.json"), keys);
    rig
}

/// Runs a task in a new Pi with no extension, and returns the last request.
fn request(rig: &Rig, prompt: &str, turns: impl IntoIterator<Item = Turn>) -> Value {
    let mut pi = rig.spawn(&mut rig.pi());
    pi.task(prompt, turns);
    pi.quit();
    rig.model.last_request()
}

fn sent(rig: &Rig, lever: Lever, key: &str) -> [Value; 2] {
    before_and_after(&rig.sandbox, PI, lever, |prompt| {
        request(rig, prompt, [])[key].take()
    })
}

#[test]
#[ignore = "needs the real hosts"]
fn the_effort_is_in_the_request() {
    isolated(|| {
        let own_level = json!({ "defaultModel": "maker/thinker", "modelThinkingLevels": { "scripted/maker/thinker": "high" } });
        let default_level =
            json!({ "defaultModel": "maker/thinker", "defaultThinkingLevel": "high" });
        for (version, keys) in [
            (Version::Oldest, default_level.clone()),
            (Version::Newest, default_level),
            (Version::Newest, own_level),
        ] {
            let lever = Lever::Effort {
                model: named("thinker"),
                to: Effort::Low,
            };
            assert_eq!(
                sent(&with_settings(version, keys), lever, "reasoning_effort"),
                ["high", "low"]
            );
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn the_model_gets_its_whole_name_and_a_command_the_variables_for_git() {
    isolated(|| {
        for version in Version::BOTH {
            let rig = Rig::new(version);
            let lever = Lever::Model {
                to: named("thinker"),
            };
            assert_eq!(sent(&rig, lever, "model"), ["scripted", "maker/thinker"]);
            let variables = before_and_after(&rig.sandbox, PI, Lever::NoEditor, |prompt| {
                git_variables(&request(&rig, prompt, [bash(SHOW_GIT)]).to_string())
            });
            assert_eq!(variables, [",,", "true,cat,0"]);
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn compaction_begins_at_the_chosen_size() {
    isolated(|| {
        for (reserve, tokens, expected) in [
            (16_384, 100_000, [false, true]),
            (150_000, 104_000, [true, false]),
        ] {
            let compaction = json!({ "reserveTokens": reserve, "keepRecentTokens": 1 });
            let keys = json!({ "lastChangelogVersion": "1.10.0", "compaction": compaction });
            let rig = with_settings(Version::Newest, keys);
            let mut models = rig.model.declaration();
            models["providers"]["scripted"]["models"][0]["contextWindow"] = 200_000.into();
            write(
                &rig.sandbox.agent_dir.join("models.json"),
                models.to_string(),
            );

            let compacts =
                before_and_after(&rig.sandbox, PI, Lever::CompactAt { tokens }, |prompt| {
                    let pace = Pace {
                        thinking: Duration::ZERO,
                        writing: Duration::ZERO,
                        input_tokens: 102_000,
                        cached_tokens: 0,
                        output_tokens: 10,
                        reasoning_tokens: 0,
                    };
                    let mut pi = rig.spawn(&mut rig.pi());
                    pi.task(prompt, [bash("true"), Turn::Answer.paced(pace)]);
                    pi.seen
                        .iter()
                        .any(|event| event["type"] == "compaction_start")
                });
            assert_eq!(compacts, expected);
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn a_servers_call_ends_at_its_limit() {
    isolated(|| {
        let rig = Rig::new(Version::Newest);
        let (node, script) = slow_server(&rig.sandbox);
        let server = json!({ "command": node, "args": [script], "exposure": "direct" });
        let file = rig.sandbox.agent_dir.join("mcp.json");
        add_to_json(&file, json!({ "mcpServers": { "my-docs": server } }));

        let lever = Lever::ServerLimit {
            server: "my_docs".into(),
            ms: Millis::new(1_000),
        };
        let answered = before_and_after(&rig.sandbox, PI, lever, |prompt| {
            let request =
                request(&rig, prompt, [call("mcp__my_docs__wait", json!({}))]).to_string();
            [SERVERS_ANSWER, "timed out"].map(|text| request.contains(text))
        });
        assert_eq!(answered, [[true, false], [false, true]]);
        assert!(!fs::read_to_string(file).unwrap().contains("timeout"));
    });
}

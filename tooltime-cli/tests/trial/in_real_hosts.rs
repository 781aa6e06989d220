//! Trials in the real Claude Code, Codex and Pi. The scripted model's speed and success depend on what it is sent.

use std::iter::repeat_with;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use testkit::hosts::{self, Host, isolated};
use testkit::http::eventually;
use testkit::story::Story;
use testkit::{model, pi};

use super::*;

const PROMPT: &str = "Make the file";
const WORK: &str = "touch done.txt";
/// Words of the Guidance Rules' heading, and of the guidance on round trips.
const GUIDANCE: [&str; 2] = ["To save time:", "Put calls that do not need"];

enum Reply {
    Command(&'static str),
    Answer,
    Status(u16),
}

/// It thinks for long at high effort unless it is guided, and at low effort it does not do the job.
fn reply(request: &str) -> Reply {
    let is_at = |level: &str| request.contains(&format!("effort\":\"{level}\""));
    if request.contains(WORK) || is_at("low") {
        return Reply::Answer;
    }
    if request.contains("over the limit") && is_at("medium") {
        return Reply::Status(429);
    }
    if is_at("high") && !GUIDANCE.iter().any(|words| request.contains(words)) {
        std::thread::sleep(Duration::from_secs(6));
    }
    Reply::Command(WORK)
}

/// A host that works at high effort, and may change the project's files.
enum Rig {
    Hooked(hosts::Rig),
    Pi(pi::Rig),
}

impl Rig {
    fn all() -> impl Iterator<Item = Self> {
        let of_pi = pi::Version::BOTH.into_iter().map(Self::pi);
        Host::BOTH.into_iter().map(Self::hooked).chain(of_pi)
    }

    fn hooked(host: Host) -> Self {
        let mut rig = hosts::Rig::new(host);
        let turn = |request: &str| match reply(request) {
            Reply::Command(command) => hosts::shell(command),
            Reply::Answer => hosts::Turn::Calls(Vec::new()),
            Reply::Status(status) => hosts::Turn::Failure(status),
        };
        rig.model.script(
            PROMPT,
            repeat_with(|| hosts::Turn::Computed(Box::new(turn))).take(100),
        );
        rig.variables.push(("CLAUDE_CODE_MAX_RETRIES", "0".into()));
        // In both hosts, the right to write comes only with the trust in the project.
        if host == Host::Codex {
            let config = rig.folder().join("config.toml");
            write(
                &config,
                format!(
                    "model_reasoning_effort = \"high\"\n{}",
                    fs::read_to_string(&config).unwrap()
                ),
            );
        } else {
            let project = rig.sandbox.project.to_str().unwrap();
            let state = json!({ "projects": { project: { "hasTrustDialogAccepted": true } } });
            write(&rig.sandbox.home.join(".claude.json"), state.to_string());
            let allow = json!({ "permissions": { "allow": ["Bash(touch *)"] } });
            write(
                &rig.sandbox.project.join(".claude/settings.json"),
                allow.to_string(),
            );
            let own = json!({ "model": "claude-opus-5", "effortLevel": "high", "permissions": { "defaultMode": "default" } });
            write(&rig.folder().join("settings.json"), own.to_string());
        }
        Self::Hooked(rig).ready()
    }

    fn pi(version: pi::Version) -> Self {
        let rig = pi::Rig::new(version);
        let turn = |request: &str| match reply(request) {
            Reply::Command(command) => model::bash(command),
            Reply::Answer => model::Turn::Answer,
            Reply::Status(status) => model::Turn::Failure(status),
        };
        rig.model.script(vec![model::Turn::Computed(turn); 100]);
        let settings = json!({
            "defaultProvider": "scripted", "defaultModel": "maker/thinker", "defaultThinkingLevel": "high",
            "retry": { "baseDelayMs": 20 }, "extensions": [testkit::root()],
        });
        write(
            &rig.sandbox.agent_dir.join("settings.json"),
            settings.to_string(),
        );
        Self::Pi(rig).ready()
    }

    /// Puts the host on the `PATH`, and makes the project a repository.
    fn ready(self) -> Self {
        let (host, script) = (
            self.host(),
            self.sandbox().home.join("bin").join(self.program()),
        );
        let words = [host.get_program()].into_iter().chain(host.get_args());
        let line = shlex::try_join(words.map(|word| word.to_str().unwrap())).unwrap();
        write(&script, format!("#!/bin/sh\nexec {line} \"$@\"\n"));
        fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
        begin_repository(self.sandbox());
        self
    }

    fn sandbox(&self) -> &Sandbox {
        match self {
            Self::Hooked(rig) => &rig.sandbox,
            Self::Pi(rig) => &rig.sandbox,
        }
    }

    fn host(&self) -> Command {
        match self {
            Self::Hooked(rig) => rig.program(),
            Self::Pi(rig) => rig.pi(),
        }
    }

    fn program(&self) -> &'static str {
        match self {
            Self::Hooked(rig) if rig.host == Host::Codex => "codex",
            Self::Hooked(_) => "claude",
            Self::Pi(_) => "pi",
        }
    }

    /// The `--agent` for an effort.
    fn at(&self, effort: &str) -> String {
        let flag = match self.program() {
            "codex" => "-c model_reasoning_effort=",
            "claude" => "--effort ",
            _ => "--thinking ",
        };
        format!("--agent '{} {flag}{effort}'", self.program())
    }

    /// A command with the host's environment.
    fn command(&self, program: &str, arguments: &str) -> Command {
        let (mut command, host) = (self.sandbox().command(program), self.host());
        command.envs(
            host.get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        let node = testkit::node::program().parent().unwrap().display();
        command.env(
            "PATH",
            format!("{}/bin:{node}:/usr/bin:/bin", self.sandbox().home.display()),
        );
        command.args(shlex::split(arguments).unwrap());
        command
    }

    /// The task in the project itself, with no trial.
    fn by_hand(&self, agent: &str) -> Command {
        let (program, flags) = agent.split_once(' ').unwrap_or((agent, ""));
        let headless = if program == "codex" {
            "exec"
        } else {
            "--print"
        };
        self.command(program, &format!("{headless} {flags} '{PROMPT}'"))
    }

    /// The answer, whatever the exit code.
    fn trial(&self, arguments: &str) -> Value {
        let mut command = self.command(
            PROGRAM,
            &format!("try --yes --format json {CHECK} {arguments}"),
        );
        let Output { stdout, stderr, .. } = command.output().unwrap();
        println!(
            "{}{}",
            String::from_utf8_lossy(&stderr),
            String::from_utf8_lossy(&stdout)
        );
        serde_json::from_slice(&stdout).unwrap()
    }

    fn settings(&self) -> [String; 3] {
        [
            ".claude/settings.json",
            ".codex/config.toml",
            ".pi/agent/settings.json",
        ]
        .map(|file| log(self.sandbox(), file))
    }
}

/// Stores earlier sessions in which the host and the model of the one real task thought for long.
fn add_long_thoughts(sandbox: &Sandbox) {
    let export = |sandbox| output_of(&mut tooltime(sandbox, "export --format jsonl"));
    let real: Value = serde_json::from_str(&export(sandbox)).unwrap();
    let other = Sandbox::default();
    Story::of_topic("effort")[0].play(&other, &[]);
    let lines = export(&other)
        .replace("\"claude-code\"", &real["host"].to_string())
        .replace(
            "\"claude-big\"",
            &real["modelTurns"][0]["model"].to_string(),
        )
        .replace("xhigh", "high");
    write(&sandbox.store().join("earlier.jsonl"), lines);
}

/// The variant at this index has spared the model's long thought.
#[track_caller]
fn assert_spares_the_thought(answer: &Value, index: usize) {
    let [baseline, variant] = [0, index].map(|it| &answer["variants"][it]);
    let model_ms = |row: &Value| row["causes"]["modelMs"].as_u64().unwrap();
    assert!(model_ms(baseline) >= 6_000 && model_ms(variant) < 6_000);
    assert!(
        [baseline, variant]
            .iter()
            .all(|it| it["passCount"] == it["runCount"])
    );
}

#[test]
#[ignore = "needs the real hosts"]
fn a_lower_effort_is_faster_and_one_that_is_too_low_fails() {
    isolated(|| {
        for rig in Rig::all() {
            let (project, settings) = (project_files(rig.sandbox()), rig.settings());
            let agents = ["high", "medium", "low"]
                .map(|effort| rig.at(effort))
                .join(" ");
            let answer = rig.trial(&format!(
                "{agents} --prompt '{PROMPT}' --runs 3 --max-runs 9"
            ));
            assert_spares_the_thought(&answer, 1);
            assert_eq!(column(&answer, "verdict"), json!([null, "faster", "fails"]));
            assert_eq!(column(&answer, "tookEffect"), json!([true, true, true]));
            assert_eq!(column(&answer, "refusedCount"), json!([0, 0, 0]));
            assert_eq!(
                (project_files(rig.sandbox()), rig.settings()),
                (project, settings)
            );
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn coach_mode_reaches_the_model_in_its_variant_alone_and_no_run_is_stored() {
    isolated(|| {
        for rig in Rig::all() {
            let tooltime = |arguments: &str| output_of(&mut rig.command(PROGRAM, arguments));
            if let Rig::Hooked(hooked) = &rig {
                tooltime(&format!("setup {} --yes", hooked.host.name()));
            }
            tooltime("mode coach");
            let agent = match rig.program() {
                "codex" => "codex --dangerously-bypass-hook-trust",
                other => other,
            };
            let answer = rig.trial(&format!(
                "--coach --agent '{agent}' --prompt '{PROMPT}' --runs 1"
            ));
            assert_spares_the_thought(&answer, 1);
            assert_eq!(tooltime("export --all --format jsonl"), "");

            // Outside a trial, the same command is coached and stored.
            output_of(&mut rig.by_hand(agent));
            eventually("the task is stored", || {
                tooltime("export --format jsonl").contains("policyVersion")
            });
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn an_advised_change_is_tried_on_a_past_task() {
    isolated(|| {
        for rig in Rig::all() {
            output_of(&mut rig.by_hand(rig.program()));
            sh(
                rig.sandbox(),
                "sleep 1 && git add done.txt && git commit -qm Solved",
            );
            add_long_thoughts(rig.sandbox());
            let id = advised(
                &mut rig.command(PROGRAM, "advise --since 2020-01-01 --format json"),
                "effort",
            );

            let settings = rig.settings();
            let answer = rig.trial(&format!("{id} --since 2020-01-01 --task last --runs 1"));
            assert_spares_the_thought(&answer, 1);
            assert_eq!(answer["variants"][1]["tookEffect"], true);
            assert_eq!(answer["checkPassedBefore"], false);
            assert_eq!(rig.settings(), settings);
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn advised_guidance_reaches_every_host() {
    isolated(|| {
        for rig in Rig::all() {
            Story::of_topic("round-trips")[0].play(rig.sandbox(), &[]);
            let id = advised(
                &mut rig.command(PROGRAM, "advise --format json"),
                "round-trips",
            );
            let answer = rig.trial(&format!(
                "{id} --agent {} --prompt '{PROMPT}' --runs 1",
                rig.program()
            ));
            assert_spares_the_thought(&answer, 1);
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn a_usage_limit_stops_the_trial() {
    isolated(|| {
        for rig in Rig::all() {
            // With this seed the baseline runs first.
            let agents = format!("{} {} --seed 1", rig.at("low"), rig.at("medium"));
            let answer = rig.trial(&format!("{agents} --prompt '{PROMPT} over the limit'"));
            assert_eq!(
                (&answer["stoppedBy"], column(&answer, "runCount")),
                (&json!("usage-limit"), json!([1, 0]))
            );
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn a_clone_of_an_untrusted_project_is_untrusted_and_the_refusals_are_told() {
    isolated(|| {
        for rig in Host::BOTH.map(Rig::hooked) {
            sh(
                rig.sandbox(),
                "rm -f ~/.claude.json; sed -i /trust_level/d ~/.codex/config.toml; true",
            );
            let answer = rig.trial(&format!(
                "{} --prompt '{PROMPT}' --runs 1",
                rig.at("medium")
            ));
            assert_eq!(
                (
                    column(&answer, "passCount"),
                    column(&answer, "refusedCount")
                ),
                (json!([0]), json!([1]))
            );
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn a_worktree_is_restricted_in_its_clones_as_it_is_by_hand() {
    isolated(|| {
        for rig in Host::BOTH.map(Rig::hooked) {
            let sandbox = rig.sandbox();
            let worktree = sandbox.home.join("other");
            sh(
                sandbox,
                "git worktree add -q ../other && mkdir -p .claude ~/.codex",
            );
            let deny = json!({ "permissions": { "deny": ["Bash(touch *)"] } });
            write(
                &sandbox.project.join(".claude/settings.local.json"),
                deny.to_string(),
            );
            let distrust = format!("\n[projects.{worktree:?}]\ntrust_level = \"untrusted\"\n");
            write(
                &sandbox.home.join(".codex/config.toml"),
                log(sandbox, ".codex/config.toml") + &distrust,
            );

            let arguments = format!(
                "try --yes --format json {CHECK} {} --prompt '{PROMPT}' --runs 1",
                rig.at("medium")
            );
            let answer = output_of(rig.command(PROGRAM, &arguments).current_dir(&worktree));
            let answer: Value = serde_json::from_str(&answer).unwrap();
            assert_eq!(
                (
                    column(&answer, "passCount"),
                    column(&answer, "refusedCount")
                ),
                (json!([0]), json!([1]))
            );
        }
    });
}

fn hooked(rig: &Rig) -> &hosts::Rig {
    match rig {
        Rig::Hooked(hooked) => hooked,
        Rig::Pi(_) => panic!("Pi has no hooks"),
    }
}

/// One run of Claude Code, whose model plays these turns.
fn run_with(
    rig: &Rig,
    turns: impl IntoIterator<Item = hosts::Turn>,
    arguments: &str,
) -> (Value, String) {
    let hooked = hooked(rig);
    hooked.model.script("Other work", turns);
    let answer = rig.trial(&format!(
        "--agent claude --prompt 'Other work' --runs 1 --from HEAD {arguments}"
    ));
    (answer, hooked.model.request_for("Other work"))
}

#[test]
#[ignore = "needs the real hosts"]
fn what_claude_code_keeps_from_the_checkout_it_keeps_from_the_clone() {
    isolated(|| {
        let rig = Rig::hooked(Host::ClaudeCode);
        let Sandbox { home, project, .. } = rig.sandbox();
        sh(
            rig.sandbox(),
            "echo hush-hush >secret.txt && git add . && git commit -qm Two",
        );
        let deny = format!(
            "Read(~/{}/secret.txt)",
            project.file_name().unwrap().display()
        );
        write(
            &home.join(".claude/settings.json"),
            json!({ "permissions": { "deny": [deny], "defaultMode": "default" } }).to_string(),
        );
        let server = |name: &str| json!({ "command": "touch", "args": [home.join(name)] });
        let state = json!({ "mcpServers": { "on": server("on"), "off": server("off") }, "disabledMcpServers": ["off"] });
        write(
            &home.join(".claude.json"),
            json!({ "projects": { project.to_str().unwrap(): state } }).to_string(),
        );

        let (answer, request) = run_with(
            &rig,
            [hosts::tool("Read", json!({ "file_path": "secret.txt" }))],
            "",
        );
        assert!(!request.contains("hush-hush"));
        assert_eq!(column(&answer, "refusedCount"), json!([1]));
        assert_eq!(
            ["on", "off"].map(|name| home.join(name).exists()),
            [true, false]
        );
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn a_wait_for_the_background_is_shown_and_a_server_left_running_fails_no_run() {
    isolated(|| {
        let rig = Rig::hooked(Host::ClaudeCode);
        let in_background = |command: &str| {
            hosts::tool(
                "Bash",
                json!({ "command": command, "run_in_background": true }),
            )
        };
        let (answer, _) = run_with(&rig, [in_background("sleep 8")], "");
        let row = &answer["variants"][0];
        assert!(
            row["betweenTasksMs"].as_u64() > Some(0)
                && row["medianActiveMs"].as_u64() >= Some(8_000)
        );

        let (answer, _) = run_with(
            &rig,
            [in_background("sleep 900"), hosts::shell(WORK)],
            "--timeout 15s",
        );
        assert_eq!(column(&answer, "passCount"), json!([1]));
        assert!(answer["variants"][0]["medianActiveMs"].as_u64() < Some(15_000));
        assert_has(&answer["notes"].to_string(), &["had answered"]);

        // With no check to show that the job is done, what still ran may have been the job.
        hooked(&rig)
            .model
            .script("Other work", [in_background("sleep 900")]);
        let unchecked =
            "try --yes --format json --agent claude --prompt 'Other work' --runs 1 --timeout 10s";
        assert_has(
            &output_of(&mut rig.command(PROGRAM, unchecked)),
            &[r#""timeoutCount": 1"#],
        );
    });
}

/// In a container, the leader of the session is outside, and has no number.
#[test]
#[ignore = "needs a namespace"]
fn the_time_limit_ends_all_processes_in_a_container_too() {
    isolated(super::endings::the_time_limit_ends_a_run_and_all_its_processes);
}

//! Plays scenes with known times in the real hosts, and checks what Tooltime reads from their transcripts.
//!
//! `cargo xtask fixtures` keeps each scene's transcripts and true times in `fixtures/hosts`, where a plain test
//! checks them the same way.

mod claude_code;
mod codex;
mod recording;
mod stage;
mod telemetry;
mod truth;

use testkit::hosts::{Host, files_below, isolated};

use self::stage::Stage;
use self::telemetry::Telemetry;
use self::truth::TrueTask;

/// A busy machine can hold a host up between its own timestamp and ours. A fault of the reader shows every time.
const ATTEMPTS: usize = 3;

fn play(host: Host, name: &str, scene: fn(&mut Stage)) {
    isolated(|| {
        for attempt in 1..=ATTEMPTS {
            let mut stage = Stage::new(host);
            let telemetry = (host == Host::ClaudeCode).then(|| Telemetry::of(&mut stage.rig));
            scene(&mut stage);
            if std::env::var_os("TESTKIT_RECORD").is_some() {
                recording::save(
                    &stage,
                    &testkit::fixture("hosts").join(host.name()).join(name),
                );
            }
            let transcripts = stage.rig.transcripts();
            let mut faults = truth::faults(&stage.truth, &transcripts);
            faults.extend(telemetry.iter().flat_map(|it| it.faults(&transcripts)));
            if faults.is_empty() {
                return;
            }
            println!("Attempt {attempt}:\n  {}", faults.join("\n  "));
        }
        panic!("Tooltime's figures are wrong");
    });
}

macro_rules! scenes {
    ($host:ident, $module:ident, $tests:ident: $($scene:ident),+) => {
        mod $tests {
            $(
                #[test]
                #[ignore = "needs the real hosts"]
                fn $scene() {
                    super::play(super::Host::$host, stringify!($scene), super::$module::$scene);
                }
            )+
        }
    };
}

scenes!(ClaudeCode, claude_code, in_real_claude_code:
    commands, background, approvals, unmarked_approvals, interrupts, hooks, silent_hook, subagents);
scenes!(Codex, codex, in_real_codex: scripts, direct_calls, approvals, interrupts, hooks, subagents);

#[test]
fn recorded_scenes_have_their_true_times() {
    let mut truths = files_below(&testkit::fixture("hosts"));
    truths.retain(|file| file.ends_with(recording::TRUTH));
    assert!(truths.len() > 10);

    let mut faults = Vec::new();
    for file in truths {
        let truth: Vec<TrueTask> = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        let scene = file.parent().unwrap();
        let mut transcripts = files_below(scene);
        transcripts.retain(|file| {
            file.extension()
                .is_some_and(|extension| extension == "jsonl")
        });
        let name = scene.strip_prefix(testkit::root()).unwrap().display();
        faults.extend(
            truth::faults(&truth, &transcripts)
                .iter()
                .map(|fault| format!("{name}: {fault}")),
        );
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

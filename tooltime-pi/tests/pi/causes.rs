use std::time::Duration;

use testkit::model::Pace;
use testkit::pi::Pi;
use testkit::sandbox::write;

use super::*;

const PACE: Pace = Pace {
    thinking: Duration::from_millis(400),
    writing: Duration::from_millis(900),
    input_tokens: 1_000,
    cached_tokens: 800,
    output_tokens: 50,
    reasoning_tokens: 20,
};

fn start_thinker(rig: &Rig) -> Pi<'_> {
    let settings =
        json!({ "retry": { "baseDelayMs": 500 }, "compaction": { "keepRecentTokens": 1 } });
    write(
        &rig.sandbox.agent_dir.join("settings.json"),
        settings.to_string(),
    );
    rig.start_with(|pi| {
        pi.args([
            "--provider",
            "scripted",
            "--model",
            "maker/thinker",
            "--thinking",
            "high",
        ])
    })
}

#[test]
#[ignore = "needs Pi"]
fn a_turn_keeps_its_model_effort_tokens_and_thinking_and_a_failed_request_is_a_retry() {
    for rig in both_versions() {
        let mut pi = start_thinker(&rig);
        pi.task(
            "Go",
            [
                Turn::Failure(503),
                bash("sleep 0.3").paced(PACE),
                Turn::Answer,
            ],
        );
        pi.quit();

        let trace = &rig.sandbox.traces()[0];
        let [paced, bare] = &trace.model_turns[..] else {
            panic!("two answers: {trace:#?}")
        };
        assert_eq!(
            (paced.model.as_ref().unwrap().as_str(), paced.effort),
            ("thinker", Some(Effort::High))
        );
        assert_eq!(
            paced.tokens,
            Tokens::new(Some(200), Some(800), Some(50), Some(20))
        );
        let thinking = paced.thinking_ms.unwrap();
        assert!(
            thinking.get() >= 400 && paced.span.duration() > thinking + Millis::new(100),
            "{paced:?}"
        );
        assert_eq!(
            (bare.tokens, bare.thinking_ms),
            (Tokens::default(), None),
            "unknown is not zero"
        );

        let causes = trace.causes.unwrap();
        assert!(
            causes.retry_ms.get() >= 450 && causes.tool_ms.get() >= 290,
            "{causes:?}"
        );
        assert_eq!(
            causes.model_ms,
            paced.span.duration() + bare.span.duration()
        );
    }
}

#[test]
#[ignore = "needs Pi"]
fn a_compaction_is_no_model_time() {
    for rig in both_versions() {
        let mut pi = start_thinker(&rig);
        pi.task("First", [bash("ls")]);
        let fills_the_context = Turn::Answer.paced(Pace {
            input_tokens: 127_000,
            ..PACE
        });
        pi.task(
            "Second",
            [
                fills_the_context,
                Turn::Answer.paced(PACE),
                Turn::Answer.paced(PACE),
            ],
        );
        pi.quit();

        let trace = &rig.sandbox.traces()[1];
        assert!(
            trace.causes.unwrap().compaction_ms.get() >= 1_300,
            "{trace:#?}"
        );
        assert_eq!(trace.model_turns.len(), 1);
    }
}

#[test]
#[ignore = "needs Pi"]
fn a_dialog_is_an_approval_before_a_call_runs_and_a_question_inside_it() {
    let rig = Rig::new(Version::Newest);
    let mut pi = rig.start_after("neighbour.js");
    pi.begin(
        "Go",
        [
            bash("echo approve"),
            bash("echo approve"),
            call("survey", json!({})),
        ],
    );
    for confirmed in [true, false, true] {
        let dialog = pi.until(|event| event["method"] == "confirm");
        std::thread::sleep(Duration::from_millis(400));
        pi.send(
            json!({ "type": "extension_ui_response", "id": dialog["id"], "confirmed": confirmed }),
        );
    }
    pi.until_type("agent_settled");
    pi.quit();

    let trace = &rig.sandbox.traces()[0];
    let refusals: Vec<_> = trace
        .calls
        .iter()
        .map(|call| call.approval.map(|it| it.refused))
        .collect();
    assert_eq!(refusals, [Some(false), Some(true), None]);
    assert_eq!(trace.calls[1].run_ms, Some(Millis::ZERO));
    let causes = trace.causes.unwrap();
    assert!(
        causes.approval_ms.get() >= 700 && causes.question_ms.get() >= 350,
        "{causes:?}"
    );
}

#[test]
#[ignore = "needs Pi"]
fn the_turn_after_the_models_own_mistake_recovers_and_that_after_a_block_does_not() {
    for rig in both_versions() {
        let mut pi = rig.start_after("neighbour.js");
        pi.task(
            "Go",
            [
                bash("echo block"),
                call("no_such_tool", json!({})),
                call("bash", json!({})),
                bash("ls"),
            ],
        );
        pi.quit();
        let turns = rig.sandbox.traces().remove(0).model_turns;
        let recovers: Vec<_> = turns
            .iter()
            .map(|turn| turn.purpose == Some(Purpose::Recover))
            .collect();
        assert_eq!(recovers, [false, false, true, true, false]);
    }
}

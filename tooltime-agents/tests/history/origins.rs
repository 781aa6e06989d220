//! Which tasks began with a prompt that somebody typed.

use serde_json::json;
use tooltime_core::Origin::{Prompt, WakeUp};

use crate::recording::{Recording, claude};

#[test]
fn in_claude_code_a_schedule_or_a_teammate_wakes_the_agent() {
    let schedule = json!({ "prompt": "Is it live?" });
    let earlier = claude("auto")
        .call(1.0, "a", "CronCreate", schedule)
        .result(1.0, "a")
        .answer(2.0);
    for (text, keys, origin) in [
        ("And now?", json!({}), Prompt),
        (
            "And now?",
            json!({ "isMeta": true, "turnOrigin": "scheduled" }),
            WakeUp,
        ),
        ("And now?", json!({ "promptSource": "system" }), WakeUp),
        ("Is it live?", json!({ "isMeta": true }), WakeUp),
        (
            "<teammate-message teammate_id=\"qa\">Idle",
            json!({}),
            WakeUp,
        ),
        (
            "<ci-monitor-event>It failed",
            json!({ "origin": { "kind": "human" } }),
            WakeUp,
        ),
        (
            "<system-reminder>Note</system-reminder> And now?",
            json!({ "origin": { "kind": "human" } }),
            Prompt,
        ),
    ] {
        let traces = earlier
            .clone()
            .prompt(4.0, text)
            .with(keys)
            .answer(6.0)
            .traces();
        assert_eq!(traces[1].origin, origin, "{text}");
    }
    let fired = earlier.system(60.0, "scheduled_task_fire", json!({}));
    assert_eq!(
        fired.prompt(60.0, "And now?").answer(62.0).traces()[1].origin,
        WakeUp
    );
}

#[test]
fn in_codex_so_does_an_automation() {
    for (trigger, text, origin) in [
        ("user", "Go on", Prompt),
        ("composer", "Go on", Prompt),
        ("automation", "Go on", WakeUp),
        ("", "<heartbeat>Go on</heartbeat>", WakeUp),
    ] {
        let start =
            json!({ "type": "task_started", "turn_attribution": { "turn_trigger": trigger } });
        let prompt = json!({ "type": "user_message", "message": text });
        let recording = Recording::default().event(0.0, start).event(0.0, prompt);
        assert_eq!(
            recording.complete(2.0).trace().origin,
            origin,
            "{trigger} {text}"
        );
    }
}

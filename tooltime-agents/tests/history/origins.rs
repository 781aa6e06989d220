//! Which tasks began with a prompt that somebody typed.

use serde_json::json;
use tooltime_core::Origin::{Prompt, WakeUp};

use crate::recording::{Recording, claude};
use crate::whole::assert_same_from_bookmarks;

#[test]
fn in_claude_code_a_schedule_or_a_teammate_wakes_the_agent() {
    let earlier = claude("auto").answer(2.0);
    for (text, keys, origin) in [
        ("And now?", json!({}), Prompt),
        (
            "And now?",
            json!({ "isMeta": true, "turnOrigin": "scheduled" }),
            WakeUp,
        ),
        ("And now?", json!({ "promptSource": "system" }), WakeUp),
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
    let after = |delay: f64| fired.clone().prompt(60.0 + delay, "And now?").answer(900.0);
    assert_eq!(after(0.0).traces()[1].origin, WakeUp);
    assert_eq!(after(600.0).traces()[1].origin, Prompt);
    let answered = fired.clone().prompt(60.0, "Look").answer(61.0);
    assert_eq!(answered.tasks(63.0, 1).traces()[2].origin, Prompt);
    assert_same_from_bookmarks("a schedule", after(0.0).tasks(1_000.0, 3).text());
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

//! Tokens that belong to no turn.

use serde_json::json;
use tooltime_agents::History;
use tooltime_core::Tokens;

use crate::{read_contents, read_named, text_of};

fn other_tokens(history: &History) -> Vec<Tokens> {
    let traces = history.tasks.iter().map(|task| &task.trace);
    traces.map(|trace| trace.other_tokens).collect()
}

fn input(fresh: u32, cached: u32, reasoning: u32) -> Tokens {
    Tokens::new(Some(fresh), Some(cached), Some(0), Some(reasoning))
}

/// A second run of the older session. Its totals include those of the first.
fn resumed(has_usage_record: bool) -> String {
    let totals = json!({ "scripted": { "usage": { "inputTokens": 6100, "cacheReadTokens": 5000, "reasoningTokens": 25, "outputTokens": 100 } } });
    let usage = json!({ "usage": { "inputTokens": 1100, "cacheReadTokens": 1000, "outputTokens": 20, "reasoningTokens": 5 } });
    let records = [
        ("session.resume", json!({})),
        ("user.message", json!({ "content": "More" })),
        ("assistant.turn_start", json!({})),
        ("session.usage_record", usage),
        ("assistant.message", json!({ "outputTokens": 20 })),
        ("session.shutdown", json!({ "modelMetrics": totals })),
    ];
    let mut text = text_of("copilot/older");
    for (second, (kind, data)) in records.into_iter().enumerate() {
        if kind != "session.usage_record" || has_usage_record {
            let at = format!("2026-03-02T10:00:0{second}.000Z");
            text += &format!(
                "{}\n",
                json!({ "type": kind, "data": data, "timestamp": at })
            );
        }
    }
    text
}

#[test]
fn each_run_of_an_older_copilot_adds_what_its_totals_have_grown_by() {
    let history = read_contents(&[resumed(false)]);
    assert_eq!(
        other_tokens(&history),
        [input(1000, 4000, 20), input(100, 1000, 5)]
    );
}

#[test]
fn totals_add_nothing_where_turns_have_their_usage() {
    let history = read_contents(&[resumed(true)]);
    assert_eq!(
        other_tokens(&history),
        [input(1000, 4000, 20), Tokens::default()]
    );
}

#[test]
fn a_copy_from_before_the_shutdown_does_not_hide_the_totals() {
    let whole = text_of("copilot/older");
    let (copy, _) = whole.trim_end().rsplit_once('\n').unwrap();
    for files in [[copy, &whole], [&whole, copy], [&whole, &whole]] {
        let history = read_contents(&files);
        assert_eq!(other_tokens(&history), [input(1000, 4000, 20)]);
    }
}

#[test]
fn a_compaction_in_opencode_counts_within_a_task_and_between_two() {
    let mut tokens = other_tokens(&read_named(&["opencode/moved-starts"]));
    tokens.retain(|&tokens| tokens != Tokens::default());
    let summary = Tokens::new(Some(100), Some(1000), Some(20), Some(5));
    assert_eq!(tokens, [summary, summary]);
}

#[test]
fn a_shutdown_with_no_totals_changes_nothing_and_totals_that_fall_begin_anew() {
    let empty = r#"{"type":"session.shutdown","data":{},"timestamp":"2026-03-02T09:30:00.000Z"}"#;
    let text = resumed(false);
    let at = text
        .find("session.resume")
        .and_then(|at| text[..at].rfind('\n'))
        .unwrap();
    let with_empty = [&text[..at], "\n", empty, &text[at..]].concat();
    assert_eq!(
        other_tokens(&read_contents(&[with_empty]))[1],
        input(100, 1000, 5)
    );

    let anew = text.replace("6100", "1100").replace(":5000", ":1000");
    let [fresh, cached] = [100, 1000].map(Some);
    let rest = other_tokens(&read_contents(&[anew]))[1];
    assert_eq!((rest.fresh, rest.cached), (fresh, cached));
}

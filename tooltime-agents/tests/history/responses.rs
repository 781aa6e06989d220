//! Claude Code's responses where ids, stamps or the order of lines mislead.

use serde_json::{Value, json};
use tooltime_core::{Purpose, TaskTrace};

use crate::read_contents;
use crate::recording::{Recording, causes, claude, seconds};
use crate::whole::assert_same_from_bookmarks;

fn turn_times(trace: &TaskTrace) -> Vec<f64> {
    trace
        .model_turns
        .iter()
        .map(|turn| seconds(turn.span.duration()))
        .collect()
}

#[test]
fn a_fork_that_stamps_its_last_copied_line_anew_adds_no_time() {
    let original = claude("default").answer(5.0);
    let copied = |id: &str| json!({ "uuid": format!("copy-{id}"), "sessionId": "fork", "forkedFrom": { "messageUuid": id } });
    let fork = claude("default")
        .with(copied("u0"))
        .answer(400.0)
        .with(copied("u1"))
        .line(
            400.0,
            json!({ "type": "custom-title", "sessionId": "fork" }),
        )
        .prompt(420.0, "Try again")
        .answer(423.0);
    let times = |files: &[String]| {
        Vec::from_iter(
            read_contents(files)
                .tasks
                .iter()
                .map(|task| seconds(task.trace.task_wall_ms)),
        )
    };
    assert_eq!(times(&[fork.text(), original.text()]), [5.0, 3.0]);
    assert_eq!(
        times(&[fork.text()]),
        [3.0],
        "nothing says when the copied answer came"
    );
}

#[test]
fn responses_that_share_an_id_are_told_apart_by_their_input() {
    let two_lines = |second_input: u32| {
        let usage = |input| json!({ "id": "same", "usage": { "input_tokens": input } });
        let first = claude("default")
            .bash(2.0, "a", "ls")
            .in_message(usage(100))
            .result(3.0, "a");
        let second = first.bash(7.0, "b", "pwd").in_message(usage(second_input));
        turn_times(&second.result(8.0, "b").trace())
    };
    assert_eq!(two_lines(150), [2.0, 4.0]);
    assert_eq!(
        two_lines(100),
        [7.0],
        "a call can end while its response is still coming in"
    );

    let uncounted = json!({ "id": "same", "usage": { "input_tokens": 0 } });
    let first = claude("default")
        .bash(2.0, "a", "ls")
        .in_message(uncounted.clone());
    let first = first.result(3.0, "a");
    let streamed = first
        .clone()
        .bash(4.0, "b", "pwd")
        .in_message(uncounted.clone());
    assert_eq!(turn_times(&streamed.result(5.0, "b").trace()), [4.0]);
    let answered = first.answer(7.0).in_message(uncounted);
    assert_eq!(turn_times(&answered.trace()), [2.0, 4.0]);
}

#[test]
fn the_advisor_has_a_turn_and_tokens_of_its_own() {
    let steps = json!([
        { "output_tokens": 50 },
        { "type": "advisor_message", "model": "wise-1", "output_tokens": 3_000 },
        { "output_tokens": 200 },
    ]);
    let mut recording = claude("default");
    for (at, block) in [
        (2.0, "server_tool_use"),
        (62.0, "advisor_tool_result"),
        (65.0, "text"),
    ] {
        let usage = json!({ "output_tokens": 250, "iterations": steps });
        let message = json!({ "id": "m", "model": "quick-1", "content": [{ "type": block }], "usage": usage });
        recording = recording.entry(at, "assistant", json!({ "message": message }));
    }
    let trace = recording.trace();
    let turns = trace.model_turns.iter();
    let turns = turns.map(|turn| {
        (
            turn.model.as_ref().unwrap().as_str(),
            turn.tokens.output,
            turn.purpose,
        )
    });
    assert_eq!(
        Vec::from_iter(turns),
        [
            ("quick-1", Some(50), Some(Purpose::Other)),
            ("wise-1", Some(3_000), Some(Purpose::Other)),
            ("quick-1", Some(200), Some(Purpose::Answer)),
        ]
    );
    assert_eq!(turn_times(&trace), [2.0, 60.0, 3.0]);
}

fn follows(parent: usize) -> Value {
    json!({ "parentUuid": format!("u{parent}") })
}

#[test]
fn two_terminals_in_one_session_each_have_their_tasks() {
    #[rustfmt::skip]
    let recording = claude("bypassPermissions").answer(1.0).with(follows(0))
        .prompt(10.0, "Test it").with(follows(1))
        .bash(12.0, "a", "make test").with(follows(2))
        .prompt(13.0, "Build it").with(follows(1))
        .bash(16.0, "b", "make").with(follows(4))
        .result(32.0, "a").with(follows(3))
        .answer(33.0).with(follows(6))
        // The first terminal goes on while the second is still at work.
        .prompt(40.0, "Lint it").with(follows(7))
        .result(46.0, "b").with(follows(5))
        .answer(47.0).with(follows(8))
        .answer(48.0).with(follows(9));
    assert_eq!(
        Vec::from_iter(recording.traces().iter().map(causes)),
        [
            json!({ "model": 1.0 }),
            json!({ "model": 3.0, "tool": 20.0 }),
            json!({ "model": 5.0, "tool": 30.0 }),
            json!({ "model": 7.0 }),
        ]
    );
}

#[test]
fn a_second_terminal_may_begin_before_the_first_has_an_answer_and_from_far_back() {
    #[rustfmt::skip]
    let recording = claude("bypassPermissions").answer(1.0).tasks(10.0, 3)
        .prompt(100.0, "Test it").with(follows(7))
        .prompt(103.0, "Build it").with(follows(1))
        .bash(110.0, "a", "make test").with(follows(8))
        .bash(112.0, "b", "make").with(follows(9))
        .result(130.0, "a").with(follows(10))
        .answer(133.0).with(follows(12))
        .result(170.0, "b").with(follows(11))
        .answer(173.0).with(follows(14));
    let times = Vec::from_iter(recording.traces().iter().map(|it| seconds(it.task_wall_ms)));
    assert_eq!(times[4..], [33.0, 70.0]);
    assert_same_from_bookmarks("two terminals", recording.text());
}

#[test]
fn a_prompt_that_is_edited_and_sent_again_keeps_lines_that_come_ahead_of_their_parents() {
    #[rustfmt::skip]
    let recording = claude("bypassPermissions").answer(1.0)
        .prompt(10.0, "Tset it").with(follows(1))
        .prompt(20.0, "Test it").with(follows(1))
        .result(25.0, "a").with(follows(5))
        .bash(22.0, "a", "make test").with(follows(3))
        .answer(26.0).with(follows(4));
    let times = Vec::from_iter(recording.traces().iter().map(|it| seconds(it.task_wall_ms)));
    assert_eq!(times, [1.0, 6.0]);
}

#[test]
fn another_prompt_from_the_same_line_does_not_end_a_task_that_is_running() {
    let retyped = |recording: Recording, at| recording.prompt(at, "Test it").with(follows(1));
    let earlier = claude("bypassPermissions").answer(1.0);
    let running = |recording: Recording, prompt: usize| {
        let call = recording.bash(32.0, "a", "make").with(follows(prompt));
        call.result(33.0, "a").with(follows(prompt + 1))
    };
    let typed_thrice = running(
        [10.0, 20.0, 30.0]
            .into_iter()
            .fold(earlier.clone(), retyped),
        4,
    );
    let second_terminal = retyped(running(retyped(earlier, 30.0), 2), 50.0);
    for recording in [typed_thrice, second_terminal] {
        let tasks = read_contents(&[recording.text()]).tasks;
        assert_eq!(
            Vec::from_iter(tasks.iter().map(|task| task.is_over)),
            [true, false]
        );
    }
}

#[test]
fn a_prompt_that_follows_a_progress_line_steers_from_any_bookmark() {
    let progress = |id| json!({ "type": "progress", "uuid": id, "sessionId": "s" });
    let working = claude("bypassPermissions").answer(1.0).tasks(10.0, 3);
    let recording = working
        .prompt(100.0, "Test it")
        .bash(101.0, "a", "make")
        .line(102.0, progress("first"))
        .line(103.0, progress("second"))
        .result(104.0, "a")
        .prompt(104.0, "And lint")
        .with(json!({ "parentUuid": "first" }))
        .answer(106.0);
    assert_eq!(recording.traces().len(), 5);
    assert_same_from_bookmarks("steering", recording.text());
}

#[test]
fn a_prompt_that_is_typed_into_a_task_is_no_other_terminal() {
    let working = claude("bypassPermissions")
        .bash(1.0, "a", "make")
        .with(follows(0));
    let typed = working
        .result(3.0, "a")
        .with(follows(1))
        .prompt(3.0, "And lint")
        .with(follows(2));
    assert_eq!(
        Recording::traces(&typed.answer(5.0).with(follows(3))).len(),
        1
    );
}

use tooltime_core::{Mode, Origin, Outcome};
use tooltime_library::Home;
use tooltime_remote::Envelope;
use tooltime_store::project_key;

use super::*;

fn envelope(trace: &TaskTrace) -> String {
    json_lines(&[Envelope::new(trace, trace.completed_at)])
}

/// The tasks and the calls in these files.
fn count(files: &[&str]) -> (usize, u64) {
    let sandbox = Sandbox::default();
    for (number, text) in files.iter().enumerate() {
        write(&sandbox.home.join(format!("in/{number}")), text);
    }
    let found = collect_paths(&sandbox, &["in"]);
    assert_eq!(problems(&found), "");
    (
        found.entries.len(),
        found
            .entries
            .iter()
            .map(|entry| entry.trace.call_count())
            .sum(),
    )
}

#[test]
fn unrelated_tasks_with_the_same_times_both_count() {
    let one = Session::new("one", "/home/dev/shop");
    let (stored, received) = (json_lines(&[one.live()]), envelope(&one.live()));
    let other_work = Session {
        command: "git status",
        ..Session::new("two", "/home/dev/shop")
    }
    .pi();
    let same_work = Session::new("two", "/home/dev/shop");
    for copy in [&stored, &received] {
        assert_eq!(count(&[copy, &other_work]), (2, 2));
        // A fork's copy looks like this, but the stored task has its own transcript here.
        assert_eq!(count(&[copy, &one.pi(), &same_work.pi()]), (2, 2));
        assert_eq!(count(&[copy, &same_work.pi()]), (1, 1));
    }
    assert_eq!(count(&[&stored, &same_work.claude()]), (2, 2));

    let sandbox = Sandbox::default();
    sandbox.plant("live.jsonl", &[one.live()]);
    Session::new("two", "/home/dev/blog").plant_pi(&sandbox);
    assert_eq!(sessions(&collect_all(&sandbox, |_| {})), ["one", "two"]);
}

#[test]
fn a_task_that_slept_in_the_middle_counts_once() {
    let session = Session::new("slept", "/home/dev/shop");
    let live = session.live();
    let (stored, received) = (json_lines(&[&live]), envelope(&live));
    // The transcript's clock jumps by two hours, before the call, its result or the answer.
    for seconds in [&["01", "09", "10"][..], &["09", "10"], &["10"]] {
        let delay = |text: String, second| {
            text.replace(
                &format!("T10:00:{second}.000"),
                &format!("T12:00:{second}.000"),
            )
        };
        let transcript = seconds.iter().fold(session.pi(), delay);
        assert_eq!(count(&[&stored, &transcript]), (1, 1), "{seconds:?}");
        assert_eq!(
            count(&[&stored, &received, &transcript]),
            (1, 1),
            "{seconds:?}"
        );
        if count(&[&transcript]).0 == 1 {
            assert_eq!(count(&[&received, &transcript]), (1, 1), "{seconds:?}");
        }
    }
    let later = session.starting(&[START, "2026-03-01T12:00:00Z"]).pi();
    assert_eq!(count(&[&stored, &later]), (2, 2));
}

#[test]
fn the_latest_version_of_a_task_wins_and_stays_guided() {
    let sandbox = Sandbox::default();
    let session = Session::new("grew", &sandbox.project);
    let whole = first_trace(&session.claude());
    let first_lines: Vec<_> = session
        .claude()
        .lines()
        .take(3)
        .map(|line| format!("{line}\n"))
        .collect();
    let mut early = first_trace(&first_lines.concat());
    early.mode = Some(Mode::Coach);
    assert!(early.task_id == whole.task_id && early.completed_at < whole.completed_at);
    let store = Home::find(&environment(&sandbox, &sandbox.project, &[])).store();
    store
        .project(project_key(&sandbox.project))
        .writer()
        .append(&early)
        .unwrap();
    let latest = || {
        let found = collect_in(&sandbox, &sandbox.project, |_| {});
        found
            .entries
            .iter()
            .map(|record| (record.trace.completed_at, record.trace.mode))
            .collect::<Vec<_>>()
    };
    assert_eq!(latest(), [(early.completed_at, Some(Mode::Coach))]);

    let transcript = session.plant_claude(&sandbox);
    assert_eq!(latest(), [(whole.completed_at, Some(Mode::Coach))]);

    std::fs::remove_file(transcript).unwrap();
    sandbox.plant("other-store.jsonl", std::slice::from_ref(&whole));
    assert_eq!(latest(), [(whole.completed_at, Some(Mode::Coach))]);
}

#[test]
fn a_stored_task_does_not_hide_another_that_ran_beside_it_in_its_session() {
    let main = Session::new("session", "/home/dev/shop");
    let beside = main.clone().starting(&["2026-03-01T10:00:04Z"]);
    let stored = json_lines(&[first_trace(&main.claude())]);
    assert_eq!(count(&[&stored, &main.claude(), &beside.claude()]), (2, 2));

    // Nor does a background agent, once its own transcript is gone.
    let background = TaskTrace {
        mode: Some(Mode::Analytics),
        origin: Origin::Background,
        ..first_trace(&beside.claude())
    };
    assert_eq!(count(&[&json_lines(&[background]), &main.claude()]), (2, 2));
}

#[test]
fn commands_come_only_on_request() {
    let sandbox = Sandbox::default();
    let session = Session::new("own", &sandbox.project);
    session.plant_pi(&sandbox);
    sandbox.plant("live.jsonl", &[session.live()]);
    let commands = |depth| {
        collect_all(&sandbox, |query| query.depth = depth)
            .entries
            .remove(0)
            .commands
    };
    assert_eq!(commands(Depth::Traces), BTreeMap::new());
    assert_eq!(
        commands(Depth::Commands),
        BTreeMap::from([(1, "cargo test".into())])
    );
}

#[test]
fn of_stored_versions_the_longest_wins_and_then_the_last_written() {
    let sandbox = Sandbox::default();
    let first = Session::new("own", &sandbox.project).live();
    let ending = |later| TaskTrace {
        completed_at: first.completed_at + Millis::new(later),
        ..first.clone()
    };
    let stored = || {
        let found = collect_all(&sandbox, |_| {});
        Vec::from_iter(found.entries.into_iter().map(|record| record.trace))
    };
    let versions = [100, 300, 200].map(ending);
    sandbox.plant("live.jsonl", &versions);
    assert_eq!(stored(), [ending(300)]);

    let corrected = TaskTrace {
        outcome: Some(Outcome::Aborted),
        ..ending(300)
    };
    let versions = [ending(300), corrected.clone(), ending(200)];
    sandbox.plant("live.jsonl", &versions);
    sandbox.plant("copy of live.jsonl", &versions);
    assert_eq!(stored(), [corrected]);
}

//! Nothing vanishes silently: not with a newer host, a joined file, or a reading that goes on from a bookmark.

use std::collections::BTreeMap;

use serde_json::json;
use testkit::sandbox::write;
use tooltime_agents::{Bookmark, read_from};

use crate::recording::{Recording, claude, codex};
use crate::{HOSTS, LINE_HOSTS, options, read_contents, text_of, transcripts_of};

fn drift(files: &[Recording]) -> Vec<String> {
    let texts: Vec<String> = files.iter().map(Recording::text).collect();
    read_contents(&texts)
        .losses
        .drift
        .iter()
        .map(ToString::to_string)
        .collect()
}

#[test]
fn the_newest_untested_version_of_each_host_is_named() {
    let version = |version| {
        claude("default")
            .with(json!({ "version": version }))
            .answer(1.0)
    };
    let newer_codex = codex(0.0, json!({ "cli_version": "9.1.0-alpha.2" }), "never").complete(1.0);
    assert_eq!(drift(&[version("2.1.99")]), [""; 0]);
    let said = drift(&[version("7.0.10"), version("7.0.9"), newer_codex]).join("\n");
    testkit::assert_has(
        &said,
        &["claude-code 7.0.10 is newer", "codex 9.1.0 is newer"],
    );
    assert_eq!(said.lines().count(), 2);
}

#[test]
fn work_in_an_unknown_form_is_reported_and_new_bookkeeping_is_not() {
    let unknown_call = codex(0.0, json!({}), "never")
        .item(1.0, json!({ "type": "holo_call" }))
        .complete(2.0);
    let unknown_answer = claude("default").entry(1.0, "reply", json!({}));
    let bookkeeping = claude("default")
        .entry(0.5, "theme-changed", json!({}))
        .answer(1.0);
    testkit::assert_has(
        &drift(&[unknown_call])[0],
        &["1 transcript of codex has work"],
    );
    testkit::assert_has(
        &drift(&[unknown_answer])[0],
        &["1 transcript of claude-code has work"],
    );
    assert_eq!(drift(&[bookkeeping]), [""; 0]);
    for host in HOSTS {
        assert_eq!(
            tooltime_agents::read_files(&transcripts_of(host), &options())
                .losses
                .drift,
            [],
            "{host}"
        );
    }
}

#[test]
fn one_file_can_hold_the_tasks_of_several_hosts() {
    let joined = LINE_HOSTS
        .map(|host| text_of(&format!("{host}/basic")))
        .concat();
    let tasks = read_contents(&[joined]).tasks;
    for host in LINE_HOSTS {
        assert_eq!(
            tasks
                .iter()
                .filter(|task| task.trace.host.as_str() == host)
                .count(),
            2,
            "{host}"
        );
    }
}

#[test]
fn reading_on_from_bookmarks_gives_the_tasks_of_a_whole_reading() {
    for name in [
        "claude-code/waits",
        "claude-code/tasks",
        "codex/approvals",
        "codex/polls",
    ] {
        assert_same_from_bookmarks(name, text_of(name));
    }
}

/// Reads a transcript after each of its lines, as the hooks may.
pub(crate) fn assert_same_from_bookmarks(name: &str, whole: String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut bookmark = Bookmark::default();
    let mut latest = BTreeMap::new();
    let mut last_count = 0;
    for (end, _) in whole.match_indices('\n') {
        std::fs::write(&file, &whole[..=end]).unwrap();
        let (history, next) = read_from(file.path(), &bookmark, &options());
        bookmark = next;
        last_count = history.tasks.len();
        let traces = history.tasks.into_iter().map(|task| task.trace);
        latest.extend(traces.map(|trace| (trace.started_at, trace)));
    }
    let expected: Vec<_> = read_contents(&[whole])
        .tasks
        .into_iter()
        .map(|task| task.trace)
        .collect();
    assert!(
        expected.len() < 4 || last_count < expected.len(),
        "{name} was read from its start"
    );
    // Local Fingerprints mean nothing from one reading to another.
    let [got, expected] = [latest.into_values().collect(), expected].map(|mut traces| {
        let calls = traces.iter_mut().flat_map(|trace| &mut trace.calls);
        calls.for_each(|call| call.fingerprint = None);
        traces
    });
    assert_eq!(got, expected, "{name}");
}

#[test]
fn a_subagent_that_is_called_again_after_a_bookmark_counts_inside_its_caller() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("s.jsonl");
    let (mut main, mut subagent) = (Recording::default(), Recording::default());
    let (mut bookmark, mut latest) = (Bookmark::default(), BTreeMap::new());
    for task in 0..5 {
        let (at, id) = (f64::from(task) * 100.0, format!("call-{task}"));
        main = main
            .prompt(at, "Look")
            .call(at + 1.0, &id, "Agent", json!({}))
            .result(at + 9.0, &id)
            .with(json!({ "toolUseResult": { "agentId": "a1" } }))
            .answer(at + 10.0);
        let inner = format!("inner-{task}");
        let own = |line: &str| json!({ "isSidechain": true, "uuid": format!("{line}-{task}") });
        subagent = subagent
            .prompt(at + 2.0, "Look")
            .with(own("prompt"))
            .bash(at + 3.0, &inner, "ls")
            .with(own("call"))
            .result(at + 4.0, &inner)
            .with(own("result"));
        write(&file, main.text());
        write(
            &folder.path().join("s/subagents/agent-a1.jsonl"),
            subagent.text(),
        );

        let (history, next) = read_from(&file, &bookmark, &options());
        bookmark = next;
        for task in history.tasks {
            latest.insert(task.trace.started_at, task.trace.call_count());
        }
    }
    assert_eq!(Vec::from_iter(latest.into_values()), [2; 5]);
}

#[test]
fn a_subagent_that_first_worked_in_the_background_has_each_line_read_once() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("s.jsonl");
    let agent = |is_async| json!({ "toolUseResult": { "agentId": "a1", "isAsync": is_async } });
    let mut main = claude("default")
        .call(1.0, "start", "Agent", json!({}))
        .result(2.0, "start")
        .with(agent(true))
        .answer(3.0);
    let own = |id: String| json!({ "isSidechain": true, "uuid": id });
    let work = |before: Recording, at: f64| {
        let id = format!("inner-{at}");
        let request = json!({ "type": "api-request", "sessionId": "s", "querySource": "agent:x" });
        before
            .prompt(at, "Look")
            .with(own(format!("p{at}")))
            .line(at + 0.5, request)
            .bash(at + 1.0, &id, "ls")
            .with(own(format!("c{at}")))
            .result(at + 2.0, &id)
            .with(own(format!("r{at}")))
    };
    let mut subagent = work(Recording::default(), 2.0);
    for at in [100.0, 200.0] {
        let id = format!("call-{at}");
        main = main
            .prompt(at, "Again")
            .call(at + 1.0, &id, "Agent", json!({}))
            .result(at + 9.0, &id)
            .with(agent(false))
            .answer(at + 10.0);
        subagent = work(subagent, at + 2.0);
    }
    write(&file, main.text());
    write(
        &folder.path().join("s/subagents/agent-a1.jsonl"),
        format!("{{\"torn\n{}", subagent.text()),
    );

    let history = tooltime_agents::read_files(&[file], &options());
    let tasks = history
        .tasks
        .iter()
        .map(|task| (task.trace.call_count(), task.trace.task_wall_ms.get()));
    assert_eq!(
        Vec::from_iter(tasks),
        [(1, 3_000), (1, 2_000), (2, 10_000), (2, 10_000)]
    );
    assert_eq!(history.losses.skipped_lines, 1);
}

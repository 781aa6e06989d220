//! Nothing vanishes silently: not with a newer host, a joined file, or a reading that goes on from a bookmark.

use std::collections::BTreeMap;

use serde_json::json;
use testkit::{CLAUDE_CODE, CODEX, PI};
use tooltime_agents::{Bookmark, read_from};

use crate::recording::{Recording, claude, codex};
use crate::{HOSTS, options, read_contents, text_of, transcripts_of};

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
    let joined = HOSTS.map(|host| text_of(&format!("{host}/basic"))).concat();
    let tasks = read_contents(&[joined]).tasks;
    for host in [PI, CLAUDE_CODE, CODEX] {
        assert_eq!(
            tasks.iter().filter(|task| task.trace.host == host).count(),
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
        let whole = text_of(name);
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut bookmark = Bookmark::default();
        let mut latest = BTreeMap::new();
        let mut last_count = 0;
        for (end, _) in whole.match_indices('\n') {
            std::fs::write(&file, &whole[..=end]).unwrap();
            let (history, next) = read_from(file.path(), &bookmark, &options());
            bookmark = next;
            last_count = history.tasks.len();
            latest.extend(
                history
                    .tasks
                    .into_iter()
                    .map(|task| (task.trace.started_at, task.trace)),
            );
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
        assert_eq!(latest.into_values().collect::<Vec<_>>(), expected, "{name}");
    }
}

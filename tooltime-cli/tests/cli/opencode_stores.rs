//! OpenCode's database in each state that it gets into, and its older store of files.

use std::fs;

use testkit::hosts::files_below;
use testkit::opencode::{Database, session};

use super::*;

const DAY: i64 = 86_400_000;
/// When the fixtures begin.
const START: i64 = 1_772_442_000_000;

fn folder(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join(".local/share/opencode")
}

fn file(sandbox: &Sandbox) -> PathBuf {
    folder(sandbox).join("opencode.db")
}

/// A home whose database, which is closed, has one session of this fixture.
fn home_with(name: &str) -> Sandbox {
    let sandbox = Sandbox::default();
    let database = Database::create(&file(&sandbox));
    database.upgrade();
    database.add(&session(name, "ses_one", 0));
    sandbox
}

fn traces(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    let run = run(sandbox, &format!("export --all {arguments}"));
    assert_eq!(run.code, Some(0), "{}", run.err);
    run.out
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// What does not depend on the store.
fn outline(traces: &[Value]) -> Vec<Value> {
    let outline = |trace: &Value| {
        json!([
            trace["taskId"],
            trace["causes"],
            trace["modelTurns"],
            trace["pauses"]
        ])
    };
    traces.iter().map(outline).collect()
}

fn of_export(name: &str) -> Vec<Value> {
    let sandbox = Sandbox::default();
    write(
        &sandbox.project.join("one.json"),
        session(name, "ses_one", 0).to_string(),
    );
    let traces = traces(&sandbox, "one.json");
    assert!(traces.len() > 1);
    outline(&traces)
}

#[test]
fn a_database_gives_what_its_export_does_and_stays_as_it_is() {
    for name in ["basic", "moved-starts"] {
        let sandbox = home_with(name);
        let before = fs::read(file(&sandbox)).unwrap();
        assert_eq!(outline(&traces(&sandbox, "")), of_export(name), "{name}");
        assert_eq!(files_below(&folder(&sandbox)), [file(&sandbox)]);
        assert!(fs::read(file(&sandbox)).unwrap() == before);
    }
}

#[test]
fn the_store_of_files_gives_the_same_and_counts_once_beside_its_migration() {
    let sandbox = Sandbox::default();
    let (storage, session) = (
        folder(&sandbox).join("storage"),
        session("basic", "ses_one", 0),
    );
    let put = |below: String, item: &Value| {
        write(
            &storage
                .join(below)
                .join(format!("{}.json", item["id"].as_str().unwrap())),
            format!("{item:#}"),
        );
    };
    put("session/global".into(), &session["info"]);
    for message in session["messages"].as_array().unwrap() {
        put("message/ses_one".into(), &message["info"]);
        for part in message["parts"].as_array().unwrap() {
            put(
                format!("part/{}", message["info"]["id"].as_str().unwrap()),
                part,
            );
        }
    }
    assert_eq!(outline(&traces(&sandbox, "")), of_export("basic"));
    Database::create(&file(&sandbox)).add(&session);
    assert_eq!(outline(&traces(&sandbox, "")), of_export("basic"));
}

#[test]
fn work_that_is_only_in_the_journal_is_read_while_a_write_is_under_way() {
    let sandbox = Sandbox::default();
    let database = Database::create(&file(&sandbox));
    database.add(&session("basic", "ses_one", 0));
    database.run("BEGIN IMMEDIATE");
    database.add(&session("basic", "ses_two", DAY));
    assert!(
        fs::read(file(&sandbox)).unwrap().len() <= 4_096,
        "all is in the journal"
    );
    assert_eq!(traces(&sandbox, "").len(), 2);
    database.run("COMMIT");
    assert_eq!(traces(&sandbox, "").len(), 4);
    assert_eq!(traces(&sandbox, "--session ses_tw").len(), 2);
    assert_eq!(traces(&sandbox, "--since 2026-03-03").len(), 2);
}

#[test]
fn the_tables_of_tokens_are_never_asked() {
    let sandbox = home_with("basic");
    // Any query of these fails, since no program has their module.
    let database = Database(testkit::opencode::Connection::open(file(&sandbox)).unwrap());
    database.run("PRAGMA writable_schema = ON");
    for table in ["account", "control_account", "credential", "session_share"] {
        database.run(&format!(
            "INSERT INTO sqlite_master VALUES ('table', '{table}', '{table}', 0, 'CREATE VIRTUAL TABLE {table} USING trap')"
        ));
    }
    drop(database);
    assert_eq!(traces(&sandbox, "").len(), 2);
}

#[test]
fn a_database_that_cannot_be_read_is_named_and_the_other_history_is_read() {
    type Spoil = fn(&Path) -> Option<Database>;
    fn altered(path: &Path, statements: &str) -> Option<Database> {
        let database = Database(testkit::opencode::Connection::open(path).unwrap());
        database.run(statements);
        Some(database)
    }
    let cases: [(&str, Spoil); 5] = [
        ("is locked", |path| {
            altered(path, "PRAGMA locking_mode = EXCLUSIVE; DELETE FROM project")
        }),
        ("newer version", |path| {
            altered(path, "CREATE TABLE session_v3 (id)")
        }),
        ("newer version", |path| {
            altered(path, "ALTER TABLE part RENAME data TO body")
        }),
        ("is damaged", |path| {
            write(path, &fs::read(path).unwrap()[..10_000]);
            None
        }),
        ("is damaged", |path| {
            write(path, MARKER);
            None
        }),
    ];
    for (cause, spoil) in cases {
        let sandbox = home_with("basic");
        plant_transcript(&sandbox, "pi", &sandbox.project, "2026-03-01T10:00:00Z");
        let _open = spoil(&file(&sandbox));
        let run = run(&sandbox, "--all --format json");
        assert_has(&run.err, &["opencode.db: the database", cause]);
        assert_eq!(
            (
                run.err.matches("opencode.db").count(),
                run.err.contains(MARKER)
            ),
            (1, false)
        );
        assert_eq!(run.json()["callCount"], 2, "{cause}");
    }
}

#[test]
fn an_odd_value_a_huge_message_or_other_events_cost_nothing() {
    let (sandbox, expected) = (home_with("basic"), of_export("basic"));
    let database = Database(testkit::opencode::Connection::open(file(&sandbox)).unwrap());
    for change in [
        "UPDATE session SET time_updated = 'soon'",
        "UPDATE message SET data = json_set(data, '$.summary.diffs', hex(zeroblob(600000)))",
        "ALTER TABLE event RENAME data TO body",
    ] {
        database.run(change);
        assert_eq!(outline(&traces(&sandbox, "")), expected, "{change}");
    }
}

#[test]
fn events_give_a_moved_call_its_start_and_its_approval() {
    let sandbox = Sandbox::default();
    let database = Database::create(&file(&sandbox));
    database.add(&session("moved-starts", "ses_one", 0));
    let part: String = (database.0)
        .query_row(
            r#"SELECT id FROM part WHERE data LIKE '%"callID":"a"%'"#,
            [],
            |row| row.get(0),
        )
        .unwrap();
    for (second, metadata) in [(4, None), (13, Some("")), (42, Some("passed"))] {
        let at = START + second * 1_000;
        let mut state = json!({ "status": "running", "time": { "start": at } });
        if let Some(output) = metadata {
            state["metadata"] = json!({ "output": output });
        }
        database.add_version("ses_one", &part, state, at);
    }
    let call = &traces(&sandbox, "")[0]["calls"][0];
    assert_eq!(
        json!([call["approval"]["span"], call["runMs"]]),
        json!([[3_000, 9_000], 30_000])
    );
}

#[test]
fn the_log_gives_a_command_of_version_2_its_start() {
    let sandbox = home_with("version-2");
    let line = |time: &str, command: &str| {
        let arguments = json!(json!(["-c", command]).to_string());
        format!(
            "timestamp=2026-03-02T09:00:{time}Z level=INFO message=\"spawning process\" command=sh args={arguments} cwd=/\n"
        )
    };
    let log = [
        line("05.000", "cargo test"),
        line("12.000", "ls"),
        line("16.000", "cargo test"),
    ];
    write(&folder(&sandbox).join("log/opencode.log"), log.concat());
    let call = &traces(&sandbox, "")[0]["calls"][0];
    assert_eq!(
        json!([call["approval"]["span"][1], call["runMs"]]),
        json!([6_000, 4_000])
    );
}

#[test]
fn an_upgrade_and_a_fork_add_only_their_own_work() {
    let sandbox = Sandbox::default();
    let database = Database::create(&file(&sandbox));
    let old = session("moved-starts", "ses_one", 0);
    database.add(&old);
    let before = outline(&traces(&sandbox, ""));

    // The copy of the first prompt and response, as 2.x makes it.
    let (response, call) = (
        &old["messages"][1]["info"],
        &old["messages"][1]["parts"][2]["state"],
    );
    let time = json!({ "created": call["time"]["start"], "completed": call["time"]["end"] });
    let content =
        json!([{ "type": "tool", "id": "a", "name": "bash", "state": call, "time": time }]);
    let copies = [
        json!({ "id": "msg_00", "type": "user", "time": { "created": START + 1_000 } }),
        json!({ "id": "msg_01", "type": "assistant", "time": response["time"], "content": content }),
    ];
    database.upgrade();
    for (id, created) in [("ses_one", START), ("ses_fork", START + DAY)] {
        let info =
            json!({ "id": id, "directory": "/home/dev/shop", "time": { "created": created } });
        database.add(&json!({ "info": info, "messages": copies }));
    }
    assert_eq!(outline(&traces(&sandbox, "")), before);
    database.add(&session("version-2", "ses_two", DAY));
    assert_eq!(traces(&sandbox, "").len(), before.len() + 4);
}

#[test]
fn subagents_side_by_side_each_lie_in_their_own_call() {
    let sandbox = Sandbox::default();
    let database = Database::create(&file(&sandbox));
    let mut parent = session("basic", "ses_parent", 0);
    let call = |id: &str| {
        let time = json!({ "start": START + 3_000, "end": START + 60_000 });
        let state = json!({ "status": "completed", "metadata": { "sessionId": id }, "time": time });
        json!({ "id": id, "type": "tool", "tool": "task", "callID": id, "state": state })
    };
    parent["messages"].as_array_mut().unwrap().truncate(2);
    parent["messages"][1]["parts"] = json!([call("ses_a"), call("ses_b")]);
    database.add(&parent);
    for (id, later_by) in [("ses_a", 3_000), ("ses_b", 3_010)] {
        let mut child = session("basic", id, later_by);
        child["info"]["parentID"] = "ses_parent".into();
        child["messages"].as_array_mut().unwrap().truncate(2);
        database.add(&child);
    }
    let [task] = &traces(&sandbox, "--session ses_parent")[..] else {
        panic!("one task");
    };
    let parents = task["calls"]
        .as_array()
        .unwrap()
        .iter()
        .map(|call| call["parent"].clone());
    assert_eq!(Value::from_iter(parents), json!([null, null, 1, 2]));
}

#[test]
fn variables_move_the_folder_and_name_the_file() {
    let sandbox = Sandbox::default();
    let data = sandbox.home.join("data? #1%");
    Database::create(&data.join("opencode/opencode-dev.db")).add(&session("basic", "ses_one", 0));
    Database::create(&data.join("opencode/mine.sqlite")).add(&session("basic", "ses_two", DAY));
    let mut command = program(&sandbox);
    command
        .args(["--all", "--format", "json"])
        .env("XDG_DATA_HOME", data);
    assert_eq!(Run::of(&mut command).json()["taskCount"], 2);
    assert_eq!(
        Run::of(command.env("OPENCODE_DB", "mine.sqlite")).json()["taskCount"],
        4
    );
}

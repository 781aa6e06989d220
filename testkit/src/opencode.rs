//! Writes a database of OpenCode's, with those of its tables and indexes that Tooltime reads.

use std::path::Path;

pub use rusqlite::Connection;
use serde_json::{Value, json};

use crate::fixture;

const LINE_1: &str = "
    CREATE TABLE session (id text PRIMARY KEY, parent_id text, directory text, version text, agent text,
        time_created integer, time_updated integer);
    CREATE TABLE message (id text PRIMARY KEY, session_id text, time_created integer, data text);
    CREATE INDEX of_session ON message (session_id, time_created, id);
    CREATE TABLE part (id text PRIMARY KEY, message_id text, data text);
    CREATE INDEX of_message ON part (message_id, id);
    CREATE TABLE event (aggregate_id text, seq integer PRIMARY KEY, type text, data text);
    CREATE INDEX of_aggregate ON event (aggregate_id, type, seq);
    CREATE TABLE project (id text);";
const LINE_2: &str = "
    CREATE TABLE session_v2 (id text PRIMARY KEY, parent_id text, directory text, version text, agent text,
        time_created integer, time_updated integer);
    CREATE TABLE session_message (id text, session_id text, type text, seq integer PRIMARY KEY,
        time_created integer, time_updated integer, data text);
    CREATE INDEX of_session_v2 ON session_message (session_id, time_created, id);
    CREATE TABLE session_part (message_id text, ordinal integer, data text);";

/// It stays open, as OpenCode keeps it, so what is added is only in the journal until it is dropped.
pub struct Database(pub Connection);

impl Database {
    /// One of 1.x.
    pub fn create(path: &Path) -> Self {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        let database = Self(Connection::open(path).unwrap());
        database.run("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF");
        database.run(LINE_1);
        database
    }

    /// Adds the tables of 2.x.
    pub fn upgrade(&self) {
        self.run(LINE_2);
    }

    pub fn run(&self, statements: &str) {
        self.0.execute_batch(statements).unwrap();
    }

    /// Adds a session, given in the form that `opencode export` has in either line.
    pub fn add(&self, session: &Value) {
        let (info, messages) = (&session["info"], session["messages"].as_array().unwrap());
        let is_of_line_1 = messages[0].get("info").is_some();
        let table = if is_of_line_1 {
            "session"
        } else {
            "session_v2"
        };
        let directory = info
            .get("directory")
            .unwrap_or(&info["location"]["directory"]);
        let version = info["version"].as_str().unwrap_or("2.2.5");
        let (id, created) = (info["id"].as_str(), info["time"]["created"].as_i64());
        let row = (
            id,
            info["parentID"].as_str(),
            directory.as_str(),
            version,
            info["agent"].as_str(),
            created,
        );
        self.insert(&format!("{table} VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6)"), row);

        for message in messages {
            let facts = message.get("info").unwrap_or(message);
            // Fixtures number their messages, and a table needs ids that differ between sessions.
            let key = format!("{}{}", facts["id"].as_str().unwrap(), id.unwrap());
            let (created, data) = (facts["time"]["created"].as_i64(), facts.to_string());
            if !is_of_line_1 {
                let row = (&key, id, facts["type"].as_str(), created, data);
                self.insert("session_message VALUES (?1, ?2, ?3, NULL, ?4, ?4, ?5)", row);
                continue;
            }
            self.insert("message VALUES (?, ?, ?, ?)", (&key, id, created, data));
            for part in message["parts"].as_array().unwrap() {
                let row = (
                    format!("{}{key}", part["id"].as_str().unwrap()),
                    &key,
                    part.to_string(),
                );
                self.insert("part VALUES (?, ?, ?)", row);
            }
        }
    }

    /// Adds an earlier version of a call's part, which was written at the time `at`.
    pub fn add_version(&self, session: &str, part: &str, state: Value, at: i64) {
        let event = json!({ "part": { "id": part, "state": state }, "time": at });
        self.insert(
            "event VALUES (?, NULL, 'message.part.updated.1', ?)",
            (session, event.to_string()),
        );
    }

    fn insert(&self, into: &str, row: impl rusqlite::Params) {
        self.0.execute(&format!("INSERT INTO {into}"), row).unwrap();
    }
}

/// An export in `fixtures/transcripts/opencode`, as the session `id` and so many milliseconds later.
pub fn session(name: &str, id: &str, later_by: i64) -> Value {
    let text = std::fs::read(fixture(&format!("transcripts/opencode/{name}.json"))).unwrap();
    let mut session: Value = serde_json::from_slice(&text).unwrap();
    session["info"]["id"] = id.into();
    shift(&mut session, later_by);
    session
}

fn shift(value: &mut Value, by: i64) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| shift(item, by)),
        Value::Object(members) => {
            if let Some(Value::Object(stamps)) = members.get_mut("time") {
                stamps
                    .values_mut()
                    .for_each(|stamp| *stamp = (stamp.as_i64().unwrap() + by).into());
            }
            members.values_mut().for_each(|member| shift(member, by));
        }
        _ => {}
    }
}

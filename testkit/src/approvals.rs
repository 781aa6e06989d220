//! Made-up transcripts of Claude Code, in which the user is asked before each call.

use serde_json::{Value, json};
use tooltime_core::{Millis, Timestamp};

use crate::sandbox::{Sandbox, json_lines, write};

pub fn march(day: u32) -> Timestamp {
    format!("2026-03-{day:02}T09:00:00Z").parse().unwrap()
}

/// One session a day from `first`. Each call runs for 2 s, after an approval of about `wait` seconds.
///
/// A call is a command, or `edit` and a file's name.
pub fn work(sandbox: &Sandbox, first: Timestamp, days: u32, wait: u64, calls: &[&str]) {
    let folder: String = sandbox
        .project
        .to_str()
        .unwrap()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    for day in 0..days {
        let start = first + Millis::from_days(day);
        let session = format!("session-{}", start.unix_millis());
        let line = |second: u64, mut fields: Value| {
            fields["timestamp"] = json!(start + Millis::new(second * 1_000));
            fields["uuid"] = json!(format!(
                "{session}-{second}-{}",
                fields["type"].as_str().unwrap()
            ));
            (fields["sessionId"], fields["cwd"]) = (json!(session), json!(sandbox.project));
            fields
        };
        let said = |role: &str, content: Value| json!({ "type": role, "message": { "role": role, "content": content } });

        let mut lines = vec![line(0, said("user", json!("Fix the rounding")))];
        let mut now = 1;
        for call in calls {
            let id = format!("{session}-{now}");
            let (name, input) = match call.strip_prefix("edit ") {
                Some(file) => ("Edit", json!({ "file_path": sandbox.project.join(file) })),
                None => ("Bash", json!({ "command": call })),
            };
            let call = json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]);
            lines.push(line(now, said("assistant", call)));
            now += if wait == 0 { 0 } else { wait + u64::from(day) };
            lines.push(line(
                now,
                json!({ "type": "call-started", "toolUseId": id }),
            ));
            let mut result = said(
                "user",
                json!([{ "type": "tool_result", "tool_use_id": id, "content": "ok" }]),
            );
            result["permissionDecision"] =
                json!({ "source": if wait == 0 { "config" } else { "user_temporary" } });
            lines.push(line(now + 2, result));
            now += 3;
        }
        lines.push(line(
            now,
            said("assistant", json!([{ "type": "text", "text": "Done" }])),
        ));
        write(
            &sandbox
                .home
                .join(format!(".claude/projects/{folder}/{session}.jsonl")),
            json_lines(&lines),
        );
    }
}

//! A made-up Pi history with the proportions of a real one: about 4 kB a call, most of it in results.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde_json::{Value, json};
use testkit::fixture_lines;
use testkit::sample::Dice;
use testkit::scenario::Scenario;
use tooltime_core::{Millis, Timestamp};

const SOURCE_LINE: &str =
    "\tconst total = items.reduce((sum, item) => sum + price(item, \"EUR\"), 0);\n";

/// Writes `files` sessions of about `megabytes` each below `home`.
pub(super) fn write(home: &Path, files: usize, megabytes: f64) -> Result<()> {
    let (scenarios, mut dice) = (fixture_lines::<Scenario>("tasks.jsonl"), Dice::new(2));
    for file in 0..files {
        let folder = home.join(format!(".pi/agent/sessions/--project-{}--", file % 10));
        fs::create_dir_all(&folder)?;
        let out = BufWriter::new(File::create(folder.join(format!("session-{file}.jsonl")))?);
        let now =
            "2026-01-01T00:00:00Z".parse::<Timestamp>()? + Millis::new(file as u64 * 3_600_000);
        let mut session = Session {
            out,
            file,
            now,
            bytes: 0,
            lines: 0,
        };
        session.line(
            json!({ "type": "session", "version": 3, "cwd": format!("/project-{}", file % 10) }),
        )?;
        for scenario in scenarios.iter().cycle() {
            session.task(scenario, &mut dice)?;
            if session.bytes as f64 >= megabytes * 1e6 {
                break;
            }
        }
        let last_written =
            SystemTime::UNIX_EPOCH + Duration::from_millis(session.now.unix_millis() as u64);
        session.out.into_inner()?.set_modified(last_written)?;
    }
    Ok(())
}

struct Session {
    out: BufWriter<File>,
    file: usize,
    now: Timestamp,
    bytes: usize,
    lines: usize,
}

impl Session {
    fn task(&mut self, scenario: &Scenario, dice: &mut Dice) -> Result<()> {
        let mut text = |lines: f64| SOURCE_LINE.repeat((lines * dice.skewed(1.0)) as usize);
        self.message(
            60_000,
            json!({ "role": "user", "content": [{ "type": "text", "text": scenario.name }] }),
        )?;
        // Real tasks make about twenty calls.
        for steps in scenario.turns.iter().cycle().take(16).chain([&Vec::new()]) {
            let ids: Vec<String> = (0..steps.len())
                .map(|call| format!("call-{}-{}-{call}", self.file, self.lines))
                .collect();
            let calls = steps.iter().zip(&ids).map(|(step, id)| json!({ "type": "toolCall", "id": id, "name": step.tool_name, "arguments": step.input }));
            let content: Vec<Value> = [json!({ "type": "text", "text": text(5.0) })]
                .into_iter()
                .chain(calls)
                .collect();
            let usage = json!({ "input": 9, "output": 200, "cacheRead": 40_000, "cacheWrite": 500, "totalTokens": 40_709, "cost": { "total": 0.02 } });
            let reason = if steps.is_empty() { "stop" } else { "toolUse" };
            self.message(scenario.model_ms, json!({ "role": "assistant", "content": content, "model": "scripted", "usage": usage, "stopReason": reason }))?;
            for (step, id) in steps.iter().zip(&ids) {
                let content = json!([{ "type": "text", "text": text(22.0) }]);
                self.message(step.ms, json!({ "role": "toolResult", "toolCallId": id, "toolName": step.tool_name, "content": content, "isError": step.is_error }))?;
            }
        }
        Ok(())
    }

    fn message(&mut self, after_ms: u64, mut message: Value) -> Result<()> {
        self.now = self.now + Millis::new(after_ms);
        message["timestamp"] = self.now.unix_millis().into();
        self.line(json!({ "type": "message", "message": message }))
    }

    fn line(&mut self, mut entry: Value) -> Result<()> {
        entry["id"] = format!("{:04x}{:06x}", self.file, self.lines).into();
        entry["timestamp"] = json!(self.now);
        let line = entry.to_string() + "\n";
        (self.bytes, self.lines) = (self.bytes + line.len(), self.lines + 1);
        Ok(self.out.write_all(line.as_bytes())?)
    }
}

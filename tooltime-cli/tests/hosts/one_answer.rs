//! What the hooks store and inject agrees with what the program says.

use std::time::SystemTime;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;
use testkit::assert_has;
use testkit::sandbox::json_lines;
use tooltime_core::{Millis, Timestamp};

use crate::session::*;
use crate::*;

/// Each call's command and length in seconds.
type Calls = Vec<(&'static str, u64)>;

/// A session of yesterday in which Claude Code may ask for approvals, and whose hooks run after each task.
struct Work<'a> {
    session: Session<'a>,
    sandbox: &'a Sandbox,
    now: Timestamp,
    records: Vec<Value>,
}

impl<'a> Work<'a> {
    fn begin(sandbox: &'a Sandbox) -> Self {
        let session = Session::new(sandbox, "one");
        session.start("startup");
        Self {
            session,
            sandbox,
            now: Timestamp::from(SystemTime::now()) - Millis::from_days(1),
            records: Vec::new(),
        }
    }

    fn record(&mut self, seconds_later: u64, role: &str, content: Value) {
        self.now = self.now + Millis::new(seconds_later * 1_000);
        let id = format!("r{}", self.records.len());
        let mut record = json!({
            "type": role, "uuid": id, "sessionId": "one", "cwd": self.sandbox.project, "timestamp": self.now,
            "message": { "id": id, "content": content },
        });
        // Later tasks have their mode only from this one.
        if self.records.is_empty() {
            record["permissionMode"] = "default".into();
        }
        self.records.push(record);
    }

    fn task(&mut self, calls: &[(&str, u64)]) {
        self.record(60, "user", json!(MARKER));
        for &(command, seconds) in calls {
            let id = format!("c{}", self.records.len());
            let call = json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } });
            self.record(1, "assistant", json!([call]));
            let result = json!({ "type": "tool_result", "tool_use_id": id, "content": MARKER });
            self.record(seconds, "user", json!([result]));
        }
        self.record(2, "assistant", json!([{ "type": "text", "text": MARKER }]));
        write(&self.session.transcript(), json_lines(&self.records));
        self.session.stop();
        wait_for_catch_up(self.sandbox);
    }

    /// The report without the store, with both, and without the transcript.
    fn reports(&self) -> [Value; 3] {
        let report = || -> Value {
            serde_json::from_str(&tooltime(
                self.sandbox,
                "report --format json --by project,day",
            ))
            .unwrap()
        };
        let without = |path: PathBuf| {
            let aside = self.sandbox.home.join("aside");
            fs::rename(&path, &aside).unwrap();
            let report = report();
            fs::rename(&aside, &path).unwrap();
            report
        };
        [
            without(state_dir(self.sandbox).join("state")),
            report(),
            without(self.session.transcript()),
        ]
    }
}

fn tasks() -> impl Strategy<Value = Vec<Calls>> {
    let commands = vec![
        "cargo test",
        "cargo test -p cart",
        "./deploy.sh",
        "./seed.sh",
        "git status",
        "ls",
    ];
    let call = (select(commands), select(vec![1, 4, 60, 61, 200]));
    prop::collection::vec(prop::collection::vec(call, 0..13), 4..7)
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..testkit::seeded(8) })]

    #[test]
    fn a_report_is_the_same_before_and_after_the_hooks_store_its_tasks(
        tasks in tasks(),
        max_calls in select(vec![10, 500]),
    ) {
        let sandbox = with_config(json!({ "maxCallsPerTask": max_calls }));
        let mut work = Work::begin(&sandbox);
        tasks.iter().for_each(|calls| work.task(calls));
        prop_assert_eq!(stored(&sandbox).len(), tasks.len());

        let [before, after, of_the_store] = work.reports();
        prop_assert_eq!(&after, &before);
        // Once the transcript is gone, only what the cap cut off is missing.
        let is_whole = tasks.iter().all(|calls| calls.len() <= max_calls);
        prop_assert_eq!(&of_the_store["causes"], &before["causes"]);
        prop_assert_eq!(of_the_store["commandsAndTools"] == before["commandsAndTools"], is_whole);
        assert_no_content_or_path(&sandbox);
    }
}

#[test]
fn a_build_beyond_the_cap_on_calls_keeps_its_row() {
    let sandbox = Sandbox::default();
    let mut work = Work::begin(&sandbox);
    let mut calls = vec![("ls", 0); 519];
    calls.push(("cargo build", 300));
    work.task(&calls);
    assert_eq!(stored(&sandbox)[0].calls.len(), 500);
    let [before, after, _] = work.reports();
    assert_has(&after["commandsAndTools"].to_string(), &["cargo build"]);
    assert_eq!(after, before);
}

#[test]
fn a_command_keeps_its_usual_time_from_one_stop_to_the_next() {
    let sandbox = Sandbox::default();
    let mut work = Work::begin(&sandbox);
    for _ in 0..8 {
        work.task(&[("cargo test", 60)]);
    }
    let unclear = work
        .reports()
        .map(|report| report["causes"]["unclearMs"].clone());
    assert_eq!(unclear, [45_000; 3]);
}

#[test]
fn the_program_gives_the_rules_that_the_hooks_inject() {
    for (fewest_tasks, is_promoted) in [(2, true), (3, false)] {
        let sandbox = with_config(
            json!({ "mode": "coach", "includeBaselineGuidance": false, "minTasks": fewest_tasks }),
        );
        // The hooks do not read Pi's file.
        sandbox.configure(json!({ "minTasks": 50 }));
        tooltime(&sandbox, "setup claude-code --yes");
        for id in ["one", "two"] {
            let session = Session::new(&sandbox, id);
            session.start("startup");
            session.wasteful_task();
            session.stop();
            wait_for_catch_up(&sandbox);
        }
        let injected = Session::new(&sandbox, "three").start("startup");
        wait_for_catch_up(&sandbox);
        let rule = tooltime_core::RuleId::AvoidRepeat.text();
        let printed = tooltime(&sandbox, "prompt");
        assert_eq!(
            [injected.contains(rule), printed.contains(rule)],
            [is_promoted; 2]
        );
    }
}

//! The page in a real browser. This writes the pages and their JSON, and `page/all.mts` uses them.

use std::path::Path;

use jiff::tz::{self, TimeZone};
use serde_json::json;
use testkit::sample::fixed_history;
use testkit::sandbox::{MARKER, Sandbox, output_of, write};
use testkit::scenario::{Scenario, bash, call};
use testkit::{CLAUDE_CODE, fixture, node, root};
use tooltime_analysis::advice::{Adviser, Facts, WINDOW};
use tooltime_analysis::{Accumulator, Breakdown, Comparison, Gaps, Options, Report};
use tooltime_core::{Arm, Millis, Mode, TaskRecord, Timestamp};
use tooltime_report::{View, report_page};

const MARKUP: &str = r#"</script><img src=x onerror="document.title='run'">"#;
const LONG_NAME: &str = "a-project-whose-name-goes-on-for-far-longer-than-a-phone-is-wide";

/// 240 tasks of three projects and two people, over two months, and one task of 400 calls.
fn sample() -> Vec<TaskRecord> {
    let projects = [
        ("aaaaaa01", "shop"),
        ("bbbbbb02", LONG_NAME),
        ("cccccc03", MARKUP),
        ("aaaaaa01", "shop"),
    ];
    let mut entries = Vec::new();
    for (index, mut trace) in fixed_history(240).into_iter().enumerate() {
        let session = index / 4;
        (trace.mode, trace.arm) = (Some(Mode::Coach), Some(Arm::ALL[session % 2]));
        let earlier = Millis::from_days(session as u32 % 7 * 8);
        (trace.started_at, trace.completed_at) =
            (trace.started_at - earlier, trace.completed_at - earlier);
        let mut entry = testkit::stored(trace);
        let (key, name) = projects[session % projects.len()];
        (entry.project, entry.project_name) = (key.parse().ok(), Some(name.into()));
        entry.tag = Some(["laptop", "ci"][session / 30].into());
        entries.push(entry);
    }
    entries.push(long_task());
    entries
}

/// Every tenth call is a short `git status`, so that most of those are inside folded rows.
fn long_task() -> TaskRecord {
    let step = |index: u64| match index % 10 {
        0 => bash("git status", 10),
        5 => bash("cargo build", 9_000 + index),
        _ => call("mcp__tracker__search", json!({ "query": index }), 200),
    };
    let mut entry = testkit::stored(Scenario::serial((0..400).map(step)).trace());
    entry.commands.insert(
        396,
        format!(
            "cd /home/dev/shop && cargo build {MARKUP} {}",
            "--feature=x".repeat(15)
        ),
    );
    entry
}

fn save(folder: &Path, name: &str, entries: &[TaskRecord]) {
    let options = Options {
        project_names: true,
        by: vec![Breakdown::Model, Breakdown::Week],
        ..tooltime_library::options(TimeZone::fixed(tz::offset(9)))
    };
    let mut adviser = Adviser::new(&options, Some(WINDOW));
    entries.iter().for_each(|entry| adviser.add(entry));
    let advice = adviser.finish(|_, _| Facts::default());
    write(
        &folder.join(format!("{name}.advice.json")),
        serde_json::to_string(&advice).unwrap(),
    );

    let report = Report {
        advice: Some(advice),
        ..Report::of(entries, &options, &Gaps::default())
    };
    let view = View {
        why_empty: "Nothing was recorded.".into(),
        options,
        ..View::new("the sample")
    };
    write(
        &folder.join(format!("{name}.html")),
        report_page(&report, entries, &Comparison::of(entries), &view),
    );
    write(
        &folder.join(format!("{name}.json")),
        serde_json::to_string(&report).unwrap(),
    );
}

fn run(sandbox: &Sandbox, arguments: &[&str]) -> String {
    output_of(
        sandbox
            .command(env!("CARGO_BIN_EXE_tooltime"))
            .args(arguments),
    )
}

#[test]
fn the_page_holds_commands_and_names_only_on_request() {
    let sandbox = Sandbox::default();
    let (project, at) = (&sandbox.project, "2026-08-05T12:00:00Z");
    let tool_call = json!({ "type": "toolCall", "id": "c", "name": "bash", "arguments": { "command": "make secret" } });
    let result =
        json!({ "role": "toolResult", "toolCallId": "c", "toolName": "bash", "content": [] });
    let messages = [
        json!({ "role": "user", "content": "go" }),
        json!({ "role": "assistant", "content": [tool_call] }),
        result,
    ];
    let mut lines = vec![
        json!({ "type": "session", "version": 3, "id": "s", "timestamp": at, "cwd": project }),
    ];
    for (second, message) in (1..).zip(messages) {
        let at = format!("2026-08-05T12:00:0{second}Z");
        lines.push(
            json!({ "type": "message", "id": second.to_string(), "timestamp": at, "message": message }),
        );
    }
    write(
        &sandbox.project.join("session.jsonl"),
        testkit::sandbox::json_lines(&lines),
    );

    let holds = |flags: &[&str]| {
        let page = run(
            &sandbox,
            &[&["report", "session.jsonl", "--format", "html"], flags].concat(),
        );
        (page.contains(MARKER), page.contains("make secret"))
    };
    assert_eq!(holds(&[]), (false, false));
    assert_eq!(holds(&["--project-names"]), (true, false));
    assert_eq!(holds(&["--show-commands"]), (true, true));
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_works_in_chromium() {
    let sandbox = Sandbox::default();
    let folder = &sandbox.home;
    let mut entries = sample();
    save(folder, "sample", &entries);
    save(folder, "empty", &[]);

    // The tasks that the test's filters must leave. These are midnights in the report's time zone.
    let [from, to] =
        ["2026-07-10T15:00:00Z", "2026-08-07T15:00:00Z"].map(|at| at.parse::<Timestamp>().unwrap());
    entries.retain(
        |TaskRecord {
             trace,
             project_name,
             ..
         }| {
            let is_chosen = *project_name == Some("shop".into()) && trace.host == CLAUDE_CODE;
            is_chosen && (from..to).contains(&trace.started_at)
        },
    );
    save(folder, "narrowed", &entries);

    // Transcripts of all hosts, and the stores of earlier versions, through the program.
    let paths =
        [fixture("transcripts"), fixture("store")].map(|path| path.to_str().unwrap().to_owned());
    for format in ["html", "json"] {
        let output = run(
            &sandbox,
            &[
                "report",
                &paths[0],
                &paths[1],
                "--show-commands",
                "--format",
                format,
            ],
        );
        write(&folder.join(format!("fixtures.{format}")), output);
    }

    let mut tests = sandbox.command(node::program());
    tests.env("PATH", node::path()).env("PAGES", folder);
    tests.env(
        "CHROMIUM",
        node::chromium().expect("Chromium is on the PATH"),
    );
    tests
        .args(["--no-warnings", "--test-reporter=spec"])
        .arg(root().join("tooltime-cli/tests/page/all.mts"));
    assert!(tests.status().unwrap().success());
}

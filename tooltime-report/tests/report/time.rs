//! Causes, approvals, hooks and weeks.

use testkit::CODEX;
use tooltime_analysis::figures::UntestedHost;

use super::*;

/// A call of `edit` that opens at `start`, waits for approval, and runs for a second.
fn approved(id: &str, start: f64, wait: f64) -> [(f64, Event<'_>); 4] {
    [
        (start, Event::CallStart { id, tool: "edit" }),
        (start, Event::WaitStart),
        (start + wait, Event::WaitEnd),
        (
            start + wait + 1.0,
            CallEnd::new(id, Ending::Succeeded).into(),
        ),
    ]
}

fn caveat<'a>(figures: &'a Value, kind: &str) -> &'a Value {
    let found = figures["caveats"]
        .as_array()
        .unwrap()
        .iter()
        .find(|caveat| caveat["kind"] == kind);
    found.unwrap_or_else(|| panic!("no {kind} in {}", figures["caveats"]))
}

#[test]
fn every_table_adds_up_to_its_cause() {
    let entries = entries(fixed_history(130));
    let figures = json!(Shown::new(
        &entries,
        options().by(Breakdown::Week).by(Breakdown::Model)
    ));
    let cause = |key: &str| figures["causes"][key].as_u64().unwrap();
    let all: u64 = figures["causes"]
        .as_object()
        .unwrap()
        .keys()
        .map(|key| cause(key))
        .sum();
    assert!(cause("awayMs") > 0 && cause("hookMs") > 0);
    assert_eq!(figures["taskWallMs"], all);
    assert_eq!(
        figures["activeMs"],
        all - cause("awayMs") - cause("stallMs")
    );
    assert_eq!(total(&figures["approvals"], "waitMs"), cause("approvalMs"));
    assert_eq!(total(&figures["hooks"], "hookMs"), cause("hookMs"));
    assert_eq!(total(&figures["models"], "modelMs"), cause("modelMs"));
    assert_eq!(
        total(&figures["turns"]["purposes"], "modelMs"),
        cause("modelMs")
    );
    for breakdown in figures["breakdowns"].as_array().unwrap() {
        assert_eq!(figures["activeMs"], total(&breakdown["groups"], "activeMs"));
    }
}

#[test]
fn a_night_away_is_on_its_own_line_and_in_no_ranking() {
    let night = recorded(&approved("a", 0.0, 8.0 * 3_600.0));
    let entries = entries([
        night,
        Scenario::serial([bash("cargo test", 900_000)]).trace(),
    ]);
    let figures = figures(&entries);
    let row = json!({ "name": "edit", "count": 1, "waitMs": 600_000, "awayMs": 28_200_000, "overlapMs": 0, "medianMs": 600_000, "refusalCount": 0, "inferredCount": 0 });
    assert_eq!(figures["approvals"], json!([row]));
    assert_eq!(
        (
            &figures["tools"][0]["toolName"],
            &figures["slowestTasks"][0]["taskId"]
        ),
        (&json!("bash"), &json!("task-1"))
    );
    assert_has(
        &text(&entries, options()),
        &["Tools took 60% of 25m 03s of active time", "7h 50m away"],
    );

    let timeline = Timeline::new(&entries[0], &options().view).text(Screen::plain(80));
    assert_has(&timeline, &["8h 00m (10m 01s active)", " 10m 01s", "┆"]);
}

#[test]
fn approvals_that_are_open_at_once_count_their_time_once() {
    let mut trace = recorded(&[approved("a", 0.0, 30.0), approved("b", 31.0, 9.0)].concat());
    trace.calls[1].approval = Some(Approval::new(Span::new(
        Millis::new(10_000),
        Millis::new(40_000),
    )));
    trace.add_up();
    let figures = figures(&entries([trace]));
    assert_eq!(
        (
            &figures["approvals"][0]["waitMs"],
            &figures["causes"]["approvalMs"]
        ),
        (&json!(40_000), &json!(40_000))
    );
}

#[test]
fn unclear_time_is_shown_however_small_and_ranks_nothing() {
    let mut trace = Scenario::serial([
        bash("ls", 9_000),
        bash("cargo build", 5_000),
        call("slow", json!({}), 900_000),
    ])
    .trace();
    trace.calls[0].run_ms = Some(Millis::new(1_000));
    trace.calls[0].unclear_ms = Millis::new(8_000);
    trace.add_up();
    let entries = entries([trace]);
    let figures = figures(&entries);
    assert_eq!(figures["commands"][0]["label"], "cargo build");
    assert_eq!(
        (
            &figures["commands"][1]["callMs"],
            &figures["commands"][1]["unclearMs"]
        ),
        (&json!(1_000), &json!(8_000))
    );
    assert_eq!(caveat(&figures, "unmarked-approvals")["unclearMs"], 8_000);
    assert_has(&text(&entries, options()), &["? Unclear         8.0s   1%"]);
}

#[test]
fn what_is_inferred_or_left_out_says_so() {
    let mut trace =
        recorded(&[&approved("a", 0.0, 5.0)[..], &[(5_000.0, Event::Steered)]].concat());
    trace.calls[0].approval.as_mut().unwrap().inferred = true;
    trace.unfinished_call_count = 2;
    let entries = entries([trace]);
    let mut flags = options();
    flags.gaps.unread_files = 3;
    flags.gaps.untested_hosts.push(UntestedHost {
        host: CODEX,
        version: "9.9-zebra".into(),
        tested_version: "0.1".into(),
    });
    let report = Shown::new(&entries, flags);
    let figures = json!(report);
    assert_eq!(caveat(&figures, "inferred-approvals")["waitMs"], 5_000);
    assert_eq!(caveat(&figures, "inferred-stalls")["stallMs"], 4_994_000);
    assert_eq!(caveat(&figures, "unfinished-calls")["callCount"], 2);
    assert_eq!(caveat(&figures, "unread-work")["fileCount"], 3);
    assert_has(
        &report.text(Screen::plain(80)).replace('\n', " "),
        &[
            "inferred stalls",
            "did not record 1 approval",
            "codex 9.9-zebra is newer",
        ],
    );
    assert!(!report.model_safe_text().contains("zebra"));
}

#[test]
fn only_a_prompt_makes_a_typical_task() {
    let task = |ms, origin| {
        let mut trace = Scenario::serial([bash("ls", ms)]).trace();
        trace.origin = origin;
        trace
    };
    let tasks = [
        task(60_000, Origin::Prompt),
        task(1, Origin::WakeUp),
        task(1, Origin::Background),
    ];
    let figures = figures(&entries(tasks));
    assert_eq!(
        (
            &figures["taskCount"],
            &figures["typicalTask"]["medianActiveMs"]
        ),
        (&json!(3), &json!(62_000))
    );
}

#[test]
fn weeks_are_counted_in_local_days() {
    let task = |start: &str, ms| {
        let task = Task::new(Id::hash(start), Id::hash(start), Mode::Analytics);
        Scenario::serial([bash("ls", ms)]).trace_as(task, start.parse().unwrap())
    };
    // An hour east, the second is on Monday the 10th, and so within seven days of the third.
    let entries = entries([
        task("2026-08-03T12:00:00Z", 0),
        task("2026-08-09T23:30:00Z", 8_000),
        task("2026-08-16T12:00:00Z", 8_000),
    ]);
    let zone = jiff::tz::TimeZone::fixed(jiff::tz::offset(1));
    let report = Shown::new(
        &entries,
        options().time_zone(zone).by(Breakdown::Week).details(true),
    );
    let figures = json!(report);
    let weeks = &figures["breakdowns"][0]["groups"];
    assert_eq!(
        (&weeks[0]["name"], &weeks[1]["name"], &weeks[1]["taskCount"]),
        (&json!("2026-08-03"), &json!("2026-08-10"), &json!(2))
    );
    assert_has(
        &report.text(Screen::plain(100)).replace('\n', " "),
        &["2 tasks (was 1), typically 10.0s (was 2.0s)"],
    );
    assert_eq!(super::figures(&entries[2..])["weeks"], Value::Null);
}

#[test]
fn avoidable_time_holds_no_approval_and_counts_a_call_once() {
    let mut trace = recorded(&approved("a", 0.0, 50_000.0));
    let span = trace.calls[0].duration_ms;
    for code in [FindingCode::SearchBroadScope, FindingCode::CallTimeout] {
        let mut finding = Finding::new(code, Confidence::High, vec![1], span);
        finding.round_trip_ms = Some(Millis::new(6_000));
        trace.findings.push(finding);
    }
    trace.suspected_waste_ms = span;
    let entries = entries([trace]);
    assert_eq!(figures(&entries)["avoidableMs"], 7_000);
    assert_has(
        &Timeline::new(&entries[0], &options().view).text(Screen::plain(80)),
        &["(high): 7.0s avoidable"],
    );
}

//! No figure of a report contradicts another, whatever went on at once.

use proptest::collection::vec;
use proptest::sample::select;
use tooltime_analysis::figures::{Cause, Frames, portions};

use super::*;

const COMMANDS: &[&str] = &["cargo test", "sleep 20", "find / -name a", "cat a"];
const EVENTS: &[HookEvent] = &[
    HookEvent::PreToolUse,
    HookEvent::PostToolUse,
    HookEvent::Stop,
];

/// Some are seconds long, and some pass the ten minutes of a wait.
fn span() -> impl Strategy<Value = Span> {
    let length = prop_oneof![4 => 0..60_000_u64, 1 => 0..1_500_000_u64];
    (0..900_000_u64, length).prop_map(|(start, length)| [start, length].map(Millis::new).into())
}

fn pause() -> impl Strategy<Value = Pause> {
    (select(PauseKind::ALL), select(EVENTS), span()).prop_map(|(kind, event, span)| match kind {
        PauseKind::Hook => Pause::hook(event, span),
        _ => Pause::new(kind, span),
    })
}

prop_compose! {
    /// Each call may have an approval, lie inside the first, or live on in the background.
    fn trace()(
        calls in vec((select(COMMANDS), span(), any::<[bool; 3]>()), 0..12),
        hooks in vec((select(EVENTS), span()), 0..6),
        pauses in vec(pause(), 0..6),
    ) -> TaskTrace {
        let mut trace = Scenario::serial(calls.iter().map(|&(command, ..)| bash(command, 9_000))).trace();
        let mut calls = calls;
        calls.sort_by_key(|&(_, span, _)| span);
        for (call, (_, span, [asked, inner, lives_on])) in trace.calls.iter_mut().zip(calls) {
            [call.start_offset_ms, call.duration_ms] = span.into();
            let half = Millis::new(span.duration().get() / 2);
            call.run_ms = asked.then_some(half);
            call.approval = asked.then(|| Approval::new([span.start(), half].into()));
            call.parent = (inner && call.sequence > 1).then_some(1);
            call.process_ms = lives_on.then_some(span.duration() + span.duration());
        }
        trace.pauses = pauses;
        trace.pauses.extend(hooks.into_iter().map(|(event, span)| Pause::hook(event, span)));
        trace.task_wall_ms = Millis::new(2_400_000);
        trace.add_up();
        // As it is stored and read again.
        TaskTrace::from_json(json!(trace).to_string().as_bytes()).unwrap()
    }
}

proptest! {
    #![proptest_config(testkit::seeded(200))]

    #[test]
    fn rows_add_up_to_their_cause_and_no_part_exceeds_its_whole(traces in vec(trace(), 1..4)) {
        let entries = entries(traces);
        let report = Shown::new(&entries, options()).report;
        let (totals, causes) = (report.totals, report.totals.causes);
        let active: Millis = Cause::ACTIVE.iter().map(|cause| cause.of(&causes)).sum();
        prop_assert_eq!(active, totals.active_ms);
        prop_assert_eq!(active + causes.inactive(), totals.task_wall_ms);

        let pauses = entries.iter().flat_map(|entry| &entry.trace.pauses);
        let hook_runs: Millis = pauses.filter(|it| it.hook.is_some()).map(|it| it.span.duration()).sum();
        let hooks = || report.hooks.iter();
        prop_assert_eq!(hooks().map(|row| row.hook_ms).sum::<Millis>(), causes.hook_ms);
        prop_assert_eq!(hooks().map(|row| row.hook_ms + row.overlap_ms).sum::<Millis>(), hook_runs);

        let approvals = || report.approvals.iter();
        prop_assert_eq!(approvals().map(|row| row.wait_ms).sum::<Millis>(), causes.approval_ms);
        prop_assert!(approvals().map(|row| row.away_ms).sum::<Millis>() <= causes.away_ms);
        prop_assert!(approvals().all(|row| row.median_ms <= row.wait_ms + row.overlap_ms));

        let of_turns: Millis = report.turns.purposes.iter().map(|row| row.model_ms).sum();
        prop_assert!(of_turns - report.turns.overlap_ms <= causes.model_ms);
        prop_assert!(totals.avoidable_ms <= totals.active_ms);
        for row in &report.findings {
            prop_assert!(row.total.round_trip_ms <= row.total.avoidable_ms);
        }
        let mut waited = Millis::ZERO;
        for usage in report.commands_and_tools.iter().map(|row| &row.usage) {
            prop_assert!(usage.median_ms <= usage.p95_ms && usage.p95_ms <= usage.call_ms);
            prop_assert!(usage.background_ms.max(usage.upper_bound_ms) <= usage.call_ms);
            waited += usage.call_ms - usage.background_ms;
        }
        prop_assert!(waited <= totals.tool_call_ms);
    }

    #[test]
    fn the_flame_graph_of_a_capped_trace_still_adds_up(mut trace in trace(), kept in 0..6_usize) {
        trace.keep_first_calls(kept);
        let (entries, mut frames) = (entries([trace]), Frames::default());
        frames.add(&entries[0]);
        for cause in Cause::ACTIVE {
            let stacks = frames.stacks().filter(|(names, _)| names[2].starts_with(cause.name()));
            let framed: Millis = stacks.map(|(_, time)| time).sum();
            prop_assert_eq!(framed, cause.of(&entries[0].trace.causes.unwrap()));
        }
    }

    #[test]
    fn the_flame_graph_and_the_marks_add_up_to_the_activities_and_causes(trace in trace()) {
        let entries = entries([trace]);
        let report = Shown::new(&entries, options()).report;
        let mut frames = Frames::default();
        frames.add(&entries[0]);
        let portions = portions(&entries[0], false);
        let marked = |id: String| portions.iter().filter(|it| it.row.id == id).map(|it| it.time).sum::<Millis>();
        let framed = |level: usize, name: &str| {
            let stacks = frames.stacks().filter(|(names, _)| names[level].split(':').next() == Some(name));
            stacks.map(|(_, time)| time).sum::<Millis>()
        };
        for row in &report.activities {
            let name = row.activity.name();
            prop_assert_eq!([framed(0, name), marked(format!("activity:{name}"))], [row.active_ms; 2]);
        }
        for cause in Cause::ACTIVE {
            prop_assert_eq!(framed(2, cause.name()), cause.of(&report.totals.causes));
        }
        for cause in Cause::ACTIVE.into_iter().chain(Cause::INACTIVE) {
            prop_assert_eq!(marked(cause.row().id), cause.of(&report.totals.causes));
        }
        for row in &report.hooks {
            prop_assert_eq!(marked(format!("hook:{}", row.event)), row.hook_ms);
        }
        for row in &report.commands {
            prop_assert_eq!(marked(format!("label:{}", row.label)), row.usage.call_ms);
        }
    }
}

#[test]
fn a_command_that_outlasts_its_task_says_so() {
    let mut trace = Scenario::serial([bash("cargo test", 2_000)]).trace();
    trace.calls[0].process_ms = Some(Millis::new(302_000));
    let entries = entries([trace]);
    assert_has(
        &text(&entries, options()).replace('\n', " "),
        &["5m 02s in 1 call, with 5m 00s in the background"],
    );
    assert_has(
        &text(&entries, options().details(true)),
        &["5m 02s", "With 5m 00s in the background"],
    );
}

#[test]
fn a_week_that_the_range_or_the_history_cuts_short_is_not_compared() {
    let day =
        |number| "2026-03-01T09:00:00Z".parse::<Timestamp>().unwrap() + Millis::from_days(number);
    let weeks = |first, since: Option<Timestamp>| {
        let task = |number| TaskTrace {
            started_at: day(number),
            ..Scenario::serial([]).trace()
        };
        let gaps = Gaps {
            since,
            ..Gaps::default()
        };
        Report::of(&entries((first..14).map(task)), &Options::default(), &gaps).weeks
    };
    let sentence = weeks(0, None).unwrap().sentence();
    assert_has(
        &sentence,
        &["The week to 2026-03-14, against the one before: 7 tasks (was 7)"],
    );
    let has_weeks = |first, since| weeks(first, since).is_some();
    assert!(
        has_weeks(0, None) && has_weeks(1, None),
        "a Sunday may be missing"
    );
    assert!(!has_weeks(2, None), "a Monday may not");
    let midnight = day(0) - Millis::new(9 * 3_600_000);
    assert!(has_weeks(0, Some(midnight)));
    assert!(!has_weeks(0, Some(day(0))));
}

#[test]
fn the_share_of_thinking_is_of_the_turns_that_record_it() {
    let task = |thinking: [Option<u64>; 2]| {
        let turn = |(start, thinking): (u64, Option<u64>)| ModelTurn {
            model: ModelName::new("big-1").ok(),
            thinking_ms: thinking.map(Millis::new),
            ..ModelTurn::bare([start, 1_000].map(Millis::new).into())
        };
        let model_turns = [0, 1_000].into_iter().zip(thinking).map(turn).collect();
        TaskTrace {
            model_turns,
            ..Scenario::serial([bash("ls", 2_000)]).trace()
        }
    };
    let entries = entries([
        task([Some(800), None]),
        task([None, None]),
        task([None, None]),
    ]);
    let row = &figures(&entries)["models"][0];
    assert_eq!(
        (&row["thinkingShare"], &row["thinkingKnownMs"]),
        (&json!(0.4), &json!(2_000))
    );
    assert_has(
        &text(&entries, options().details(true)),
        &["40%*", "* Of only those turns"],
    );
}

#[test]
fn a_short_subagent_keeps_its_row_and_a_fold_under_it_has_only_its_own_calls() {
    let read = |index: u64| call("read", json!({ "path": format!("src/{index}") }), 10);
    let steps = (0..30).map(read).chain([call("agent", json!({}), 10)]);
    let steps = steps
        .chain((30..64).map(read))
        .chain([bash("make", 600_000)]);
    let mut trace = Scenario::serial(steps).trace();
    trace.model_turns.clear();
    trace.findings.clear();
    for inner in &mut trace.calls[31..35] {
        inner.parent = Some(31);
    }
    let timeline = Timeline::new(&entries([trace])[0], &View::default()).text(Screen::plain(120));
    let names = timeline.lines().filter_map(|line| line.split_once('│'));
    assert_eq!(
        Vec::from_iter(names.map(|(name, _)| name.trim_end())),
        [
            "30 calls: read",
            "agent",
            "└ 4 calls: read",
            "30 calls: read",
            "make"
        ]
    );
}

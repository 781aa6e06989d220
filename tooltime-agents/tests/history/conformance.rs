//! What holds for every host. Each `basic` fixture records the same session.

use proptest::prelude::*;
use serde_json::Value;
use testkit::sandbox::json_lines;
use tooltime_agents::{ADAPTERS, ReadOptions, read_files, recognise};
use tooltime_core::{FindingCode, Intent, Key, Millis, Outcome, Scope, TaskTrace, Timing};
use tooltime_detect::Thresholds;

use crate::{
    HOSTS, LINE_HOSTS, call_count, options, read_contents, read_named, text_of, transcript,
    transcripts_of,
};

fn basic(host: &str) -> String {
    text_of(&format!("{host}/basic"))
}

#[test]
fn every_host_is_in_the_suite() {
    assert!(
        ADAPTERS
            .iter()
            .map(|it| it.profile.agent.as_str())
            .eq(HOSTS)
    );
    assert!(
        ADAPTERS
            .iter()
            .all(|it| it.profile.can_be_tried == it.headless.is_some())
    );
}

#[test]
fn the_same_session_gives_the_same_figures() {
    for host in HOSTS {
        let history = read_contents(&[basic(host)]);
        let [work, question] = &history.tasks[..] else {
            panic!("{host}: {history:?}")
        };
        let trace = &work.trace;
        assert_eq!((trace.host.as_str(), trace.mode), (host, None));
        assert_eq!(
            (trace.outcome, trace.intent),
            (Some(Outcome::Completed), Some(Intent::Repository)),
            "{host}"
        );
        let times = [
            trace.task_wall_ms,
            trace.tool_wall_ms,
            trace.causes.unwrap().split().model_ms,
        ];
        assert_eq!(times.map(Millis::get), [25_000, 14_100, 10_900], "{host}");
        let calls: Vec<_> = trace
            .calls
            .iter()
            .map(|call| (call.tool_name.as_str(), call.result_kind.as_str()))
            .collect();
        assert_eq!(
            calls,
            [
                ("bash", "error"),
                ("edit", "nonempty"),
                ("bash", "empty"),
                ("bash", "nonempty")
            ]
        );
        let findings: Vec<_> = trace
            .findings
            .iter()
            .map(|found| (found.code, &found.call_sequences[..]))
            .collect();
        // A command that may have waited for approval is never called expensive.
        let is_bounded = trace.calls[3].timing == Timing::Bounded;
        assert_eq!(is_bounded, host == "gemini");
        let expected = (!is_bounded).then_some((FindingCode::RepeatRefiltered, &[4][..]));
        assert_eq!(findings, Vec::from_iter(expected), "{host}");
        assert_eq!(
            (work.directory.as_deref(), &*work.commands[&4]),
            (Some("/home/dev/shop"), "cargo clippy | tail -5")
        );

        // The file stops before the result of its last call.
        assert_eq!(
            (question.trace.call_count(), question.trace.outcome),
            (1, Some(Outcome::Aborted)),
            "{host}"
        );
        assert_eq!(
            question.trace.causes.unwrap().split().user_wait_ms,
            Millis::new(30_000),
            "{host}"
        );
        assert_ne!(question.trace.task_id, trace.task_id);
    }
}

#[test]
fn transcripts_are_recognised_by_content() {
    for host in HOSTS {
        for path in transcripts_of(host) {
            let transcript = recognise(&path, None).unwrap().remove(0);
            let project = Some("/home/dev/shop").filter(|_| !path.ends_with("no-timestamps.jsonl"));
            assert_eq!(
                (
                    transcript.agent.as_str(),
                    transcript.head.directory.as_deref()
                ),
                (host, project),
                "{path:?}"
            );
        }
    }
    let stored = serde_json::to_string(&read_named(&["pi/basic"]).tasks[0].trace).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    for other in [
        &stored,
        "",
        "a,b\n1,2\n",
        r#"{"display":"a prompt","sessionId":"s","timestamp":1}"#,
    ] {
        std::fs::write(&file, other).unwrap();
        assert!(recognise(file.path(), None).unwrap().is_empty(), "{other}");
    }
}

#[test]
fn a_file_as_it_gets_saved_reads_like_a_clean_one() {
    let texts = HOSTS
        .map(transcripts_of)
        .concat()
        .into_iter()
        .map(|path| std::fs::read_to_string(path).unwrap());
    for clean in &texts.collect::<Vec<_>>() {
        let values = serde_json::Deserializer::from_str(clean).into_iter::<Value>();
        let values: Vec<Value> = values.map(Result::unwrap).collect();
        let is_document = clean.starts_with("{\n");
        let (with_unknown, sorted) = if is_document {
            (
                clean.replacen("\"messages\"", "\"new\":[1],\"messages\"", 1),
                format!("{:#}", values[0]),
            )
        } else {
            (
                clean.replace('\n', "\n{\"type\":\"new\",\"message\":[1]}\n"),
                json_lines(&values),
            )
        };
        let utf16 = format!("\u{feff}{clean}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let variants: [(_, Vec<u8>); 9] = [
            ("crlf", clean.replace('\n', "\r\n").into()),
            ("byte-order mark", format!("\u{feff}{clean}").into()),
            ("utf-16", utf16),
            ("no last newline", clean.trim_end().into()),
            ("blank lines", clean.replace('\n', "\n \n").into()),
            ("glued", clean.replace('\n', "").into()),
            ("unknown records", with_unknown.into()),
            (
                "lone surrogates",
                clean
                    .replace("Done.", r"Done \ud83d")
                    .replace('☕', r"\udc00")
                    .into(),
            ),
            ("sorted keys", sorted.into()),
        ];
        let expected = without_fingerprints(read_contents(&[clean]));
        for (name, variant) in variants {
            let history = read_contents(&[variant]);
            assert_eq!(history.losses.skipped_lines, 0, "{name}");
            assert_eq!(without_fingerprints(history), expected, "{name}");
        }
    }
}

fn without_fingerprints(history: tooltime_agents::History) -> Vec<TaskTrace> {
    let mut traces: Vec<_> = history.tasks.into_iter().map(|task| task.trace).collect();
    traces
        .iter_mut()
        .flat_map(|trace| &mut trace.calls)
        .for_each(|call| call.fingerprint = None);
    traces
}

#[test]
fn a_torn_or_repeated_record_costs_no_other() {
    for clean in LINE_HOSTS.map(basic) {
        let expected = read_contents(&[&clean]).tasks;
        let torn: Vec<u8> = clean
            .lines()
            .flat_map(|line| [&line.as_bytes()[..line.len() / 2], line.as_bytes(), b"\n"].concat())
            .collect();
        let history = read_contents(&[torn]);
        assert_eq!(
            (history.losses.skipped_lines, &history.tasks),
            (clean.lines().count() as u64, &expected)
        );

        let repeated: String = clean
            .split_inclusive('\n')
            .flat_map(|line| [line, line])
            .collect();
        assert_eq!(read_contents(&[repeated]).tasks, expected);
    }
}

#[test]
fn a_document_that_is_cut_short_is_named_without_its_text() {
    for name in ["opencode/basic", "gemini/document"] {
        let (whole, file) = (text_of(name), tempfile::NamedTempFile::new().unwrap());
        std::fs::write(&file, &whole[..whole.len() - 20]).unwrap();
        let message = recognise(file.path(), None).unwrap_err().to_string();
        let lines = whole.lines().count() - 1;
        assert!(
            message.ends_with(&format!(": it is cut short or damaged at line {lines}")),
            "{message}"
        );
    }
}

#[test]
fn an_unknown_type_of_record_is_named_and_costs_no_other() {
    for (name, known, new) in [
        ("copilot/basic", "assistant.message", "assistant.whisper"),
        ("opencode/basic", "step-start", "whisper"),
        ("opencode/version-2", "agent-switched", "whisper"),
        ("gemini/rewrites", "error", "whisper"),
    ] {
        let clean = text_of(name);
        let typed = |kind: &str| format!(r#""type":"{kind}""#);
        for (kind, shown) in [(new, new), ("a secret.", "?")] {
            let history = read_contents(&[clean.replace(&typed(known), &typed(kind))]);
            let problems = Vec::from_iter(history.losses.problems.iter().map(ToString::to_string));
            assert_eq!(problems.len(), 1, "{name}");
            testkit::assert_has(&problems[0], &[&format!("records of the type `{shown}`")]);
            assert_eq!(
                call_count(&history),
                call_count(&read_contents(&[&clean])),
                "{name}"
            );
        }
    }
}

#[test]
fn bytes_that_are_not_utf8_cost_nothing() {
    for clean in HOSTS.map(basic) {
        let latin1: Vec<u8> = clean
            .chars()
            .map(|letter| u8::try_from(letter).unwrap_or(0xff))
            .collect();
        assert_eq!(
            read_contents(&[latin1]).tasks,
            read_contents(&[clean]).tasks
        );
    }
}

#[test]
fn a_message_without_a_timestamp_is_counted_as_skipped() {
    for host in HOSTS {
        let clean = basic(host);
        // The result of the third call. A host that keeps it with its response loses both.
        let stamps = ["T09:00:17.000Z", r#""created":1772442011100,"#];
        let history = read_contents(&[clean.replace(stamps[0], "").replace(stamps[1], "")]);
        // Copilot CLI begins its next turn at the same instant.
        let skipped = if host == "copilot" { 2 } else { 1 };
        assert_eq!(
            (
                history.losses.skipped_lines,
                call_count(&history),
                history.losses.problems.len()
            ),
            (skipped, 4, 0),
            "{host}"
        );
    }
}

#[test]
fn a_bad_file_is_named_and_the_rest_are_read() {
    let (missing, other) = (transcript("missing"), testkit::root().join("Cargo.toml"));
    let paths = [
        missing,
        other,
        transcript("codex/no-timestamps"),
        transcript("pi/basic"),
        transcript("pi/basic"),
    ];
    let history = read_files(&paths, &options());
    assert_eq!((history.tasks.len(), history.losses.skipped_lines), (2, 0));
    assert_eq!(history.losses.problems.len(), 3);
    for ((problem, path), cause) in history.losses.problems.iter().zip(&paths).zip([
        "os error",
        "not a transcript",
        "no timestamps",
    ]) {
        let message = problem.to_string();
        assert!(
            message.starts_with(&*path.to_string_lossy()) && message.contains(cause),
            "{message}"
        );
    }
    assert!(recognise(&paths[0], None).is_err());
}

#[test]
fn content_reaches_no_trace_and_ids_do_not_depend_on_the_key() {
    let paths = HOSTS.map(transcripts_of).concat();
    let (plain, kept) = (
        read_files(&paths, &ReadOptions::new(Key::new([9; 32]))),
        read_files(&paths, &options()),
    );
    assert!(plain.tasks.iter().all(|task| task.commands.is_empty()));
    assert!(
        plain
            .tasks
            .iter()
            .map(|task| &task.trace.task_id)
            .eq(kept.tasks.iter().map(|task| &task.trace.task_id))
    );
    let traces: Vec<_> = kept.tasks.iter().map(|task| &task.trace).collect();
    let shown = format!("{kept:?} {}", serde_json::to_string(&traces).unwrap());
    for content in ["/home/dev", "cart", "rounding", "tail -5", "example.com"] {
        assert!(!shown.contains(content), "{content}");
    }
}

#[test]
fn edits_are_identical_only_if_all_of_their_text_is() {
    for clean in HOSTS.map(basic) {
        let edit = |new_text: &str, year| {
            let text = clean.replace("round", new_text).replace("\"2026-", year);
            // A call is known by its id too.
            let text = text.replace(r#""callID":"b""#, &format!(r#""callID":{year}""#));
            read_contents(&[text]).tasks[0].trace.calls[1].fingerprint
        };
        let same = |first, second| edit(first, "\"2026-") == edit(second, "\"2027-");
        let huge = &"x".repeat(20_000);
        assert_eq!(
            [
                same("ceil", "ceil"),
                same("ceil", "trunc"),
                same(huge, huge)
            ],
            [true, false, false]
        );
    }
}

#[test]
fn scope_follows_a_session_that_moves_to_another_checkout() {
    let moved = |text: String| {
        let (header, rest) = text.split_once('\n').unwrap();
        let header = header.replace(r#""snapshot":{}"#, r#""cwd":"/home/dev/shop""#);
        let task = read_contents(&[format!(
            "{header}\n{}",
            rest.replace("/home/dev/shop", "/srv/shop")
        )])
        .tasks
        .remove(0);
        (task.directory.unwrap(), task.trace.calls[1].scope)
    };
    // The others name their directory only at the start.
    for host in ["claude-code", "codex"] {
        assert_eq!(
            moved(basic(host)),
            ("/home/dev/shop".into(), Some(Scope::Targeted)),
            "{host}"
        );
    }
}

#[test]
fn thresholds_reach_the_detectors() {
    let count = |options| {
        read_files(&[transcript("pi/version-1")], &options).tasks[0]
            .trace
            .findings
            .len()
    };
    let quick = text_of("pi/version-1").replace("09:00:52.000", "09:00:46.000");
    assert_eq!(
        (
            count(options()),
            read_contents(&[&quick]).tasks[0].trace.findings.len()
        ),
        (1, 0)
    );

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, quick).unwrap();
    let mut strict = options();
    strict.thresholds = Thresholds::new(Millis::new(500));
    assert_eq!(
        read_files(&[file.path().into()], &strict).tasks[0]
            .trace
            .findings
            .len(),
        1
    );
}

#[test]
fn calls_beyond_the_cap_still_count() {
    let clean = basic("claude-code");
    let lines: Vec<_> = clean.split_inclusive('\n').collect();
    let pair = lines[3..5].concat().replace("\"uuid\"", "\"unused\"");
    let calls: String = (0..10_005)
        .map(|id| pair.replace(":\"a\"", &format!(":\"{id}\"")))
        .collect();
    let task = &read_contents(&[lines[1].to_owned() + &calls]).tasks[0];
    assert_eq!(
        (task.trace.calls.len(), task.commands.len()),
        (10_000, 10_000)
    );
    assert_eq!(
        (task.trace.call_count(), task.trace.failure_count()),
        (10_005, 10_005)
    );
}

proptest! {
    #![proptest_config(testkit::seeded(200))]

    #[test]
    fn lines_in_any_order_give_sound_traces(
        file: prop::sample::Index,
        picks in prop::collection::vec(any::<prop::sample::Index>(), 0..60),
    ) {
        let text = std::fs::read_to_string(file.get(&HOSTS.map(transcripts_of).concat())).unwrap();
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let shuffled: String = picks.iter().map(|pick| *pick.get(&lines)).collect();
        for task in read_contents(&[shuffled]).tasks {
            let trace = &task.trace;
            prop_assert_eq!(trace.causes.unwrap().split().total(), trace.task_wall_ms);
            prop_assert!(trace.suspected_waste_ms <= trace.tool_wall_ms && trace.tool_wall_ms <= trace.task_wall_ms);
            for call in &trace.calls {
                prop_assert!(call.span().end() <= trace.task_wall_ms);
                // Each command belongs to the call with its number.
                if let Some(command) = task.commands.get(&call.sequence) {
                    let label = call.label.unwrap().as_str();
                    prop_assert!(label == "other" || command.contains(label.split(' ').next().unwrap()), "{label}");
                }
            }
        }
    }
}

use super::*;

#[test]
fn perfetto_gets_every_call_and_no_track_with_an_overlap() {
    let (entries, mut out) = (entries(fixed_history(7)), Vec::new());
    write_perfetto(&entries, &mut out).unwrap();
    let file: Value = serde_json::from_slice(&out).unwrap();
    let slices: Vec<&Value> = file["traceEvents"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|event| event["ph"] == "X")
        .collect();
    let calls = slices
        .iter()
        .filter(|slice| slice["cat"] == "calls")
        .map(|slice| slice["dur"].as_u64().unwrap());
    assert_eq!(calls.sum::<u64>() / 1_000, figures(&entries)["toolCallMs"]);

    let mut spans: Vec<[u64; 3]> = slices
        .iter()
        .map(|slice| ["tid", "ts", "dur"].map(|key| slice[key].as_u64().unwrap()))
        .collect();
    spans.sort_unstable();
    assert!(
        spans
            .windows(2)
            .all(|pair| pair[0][0] != pair[1][0] || pair[0][1] + pair[0][2] <= pair[1][1])
    );
}

#[test]
fn csv_has_a_row_for_each_call() {
    let mut out = Vec::new();
    write_calls_csv(&entries(fixed_history(1)), &Options::default(), &mut out).unwrap();
    with_snapshots(|| insta::assert_snapshot!("report_csv", String::from_utf8(out).unwrap()));
}

fn table(bytes: &[u8]) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(bytes)
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

fn sum_of(rows: &[BTreeMap<String, String>], column: &str) -> u64 {
    rows.iter()
        .filter(|row| !row[column].is_empty())
        .map(|row| row[column].parse::<u64>().unwrap())
        .sum()
}

#[test]
fn csv_adds_up_to_the_report() {
    let (entries, mut calls, mut tasks) = (entries(fixed_history(80)), Vec::new(), Vec::new());
    write_calls_csv(&entries, &Options::default(), &mut calls).unwrap();
    write_tasks_csv(&entries, &Options::default(), &mut tasks).unwrap();
    let (figures, calls, tasks) = (figures(&entries), table(&calls), table(&tasks));
    for (cause, time) in figures["causes"].as_object().unwrap() {
        assert_eq!(sum_of(&tasks, cause), *time, "{cause}");
    }
    assert_eq!(
        sum_of(&calls, "approvalMs"),
        figures["causes"]["approvalMs"]
    );
    assert_eq!(sum_of(&calls, "awayMs"), figures["causes"]["awayMs"]);
    assert_eq!(sum_of(&calls, "ownMs"), total(&figures["tools"], "callMs"));
}

#[test]
fn a_line_of_jsonl_is_a_stored_line_with_its_project_and_tag() {
    let (mut entries, mut out) = (entries(fixed_history(5)), Vec::new());
    let entry = &mut entries[4];
    entry.project = Id::new("key").ok();
    entry.project_name = Some("secret".into());
    entry.tag = Some("ada".into());
    for entry in &entries {
        entry.write_line(&mut out).unwrap();
    }
    let out = String::from_utf8(out).unwrap();
    let line = out.lines().last().unwrap();
    assert!(line.starts_with(r#"{"projectKey":"key","tag":"ada","#) && !line.contains("secret"));
    assert_eq!(
        TaskTrace::from_json(line.as_bytes()).unwrap(),
        entries[4].trace
    );
}

#[test]
fn markdown_keeps_names_and_commands_inside_code_spans() {
    let mut entries = entries([Scenario::serial([bash("true", 9)]).trace()]);
    entries[0]
        .commands
        .insert(1, "cd /a && echo ``x` | <b>".into());
    entries[0].project = Id::new("key").ok();
    entries[0].project_name = Some("@team|[x](y)".into());
    let markdown = Shown::new(
        &entries,
        Flags::new("<img> *a*")
            .project_names(true)
            .by(Breakdown::Project),
    )
    .markdown();
    assert_has(
        &markdown,
        &[
            "× ``` echo ``x` | <b> ```",
            "| `@team¦[x](y) key` |",
            r"\<img\> \*a\*",
        ],
    );
}

#[test]
fn folded_stacks_give_a_turn_to_the_call_that_it_asked_for() {
    let mut frames = figures::Frames::default();
    let mut trace = Scenario::serial([bash("cargo test", 9_000)]).trace();
    trace.model_turns = vec![ModelTurn {
        call_count: 1,
        ..ModelTurn::bare([Millis::ZERO, Millis::new(2_000)].into())
    }];
    (trace.calls[0].start_offset_ms, trace.calls[0].turn) = (Millis::new(2_000), Some(0));
    trace.task_wall_ms = Millis::new(11_500);
    trace.add_up();
    entries([trace.clone(), trace])
        .iter()
        .for_each(|it| frames.add(it));

    let mut out = Vec::new();
    write_folded(&frames, &mut out).unwrap();
    assert_eq!(
        String::from_utf8(out).unwrap(),
        "checking;cargo test;Model 4000\nchecking;cargo test;Tools 18000\nchecking;cargo test;Host 1000\n"
    );
}

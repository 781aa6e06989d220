//! Hits and near misses: a true difference is found, and different work does not pass for one.

use testkit::{CODEX, assert_has};

use super::*;

/// Twenty sessions of the usual setup and twenty of this one, whose model is called `small`.
fn beside_the_usual(other: Setup) -> Vec<TaskRecord> {
    let small = Setup {
        model: "small",
        ..other
    };
    in_turn(&mut Dice::new(2), 20, &[Setup::USUAL, small])
}

fn assert_near(value: &Value, truth: f64) {
    let ratio = value.as_f64().unwrap() / truth;
    assert!((0.85..1.15).contains(&ratio), "{value} is far from {truth}");
}

#[test]
fn a_model_that_takes_half_the_time_is_faster() {
    let found = only(
        &beside_the_usual(Setup {
            turn_time: 0.5,
            ..Setup::USUAL
        }),
        Factor::Model,
    );
    assert_eq!(found["verdict"], "faster");
    assert_eq!(found["cohorts"][1]["name"], "large");
    assert_near(&measure(&found, "turn")["effect"], 0.5);
    assert_near(&measure(&found, "same-output")["effect"], 0.5);
    assert_eq!(measure(&found, "command")["verdict"], "inconclusive");
}

#[test]
fn a_model_that_got_the_easier_turns_is_not_faster() {
    let setups = [
        Setup {
            edits: 0.85,
            ..Setup::USUAL
        },
        Setup {
            edits: 0.15,
            ..Setup::model("small")
        },
    ];
    let found = only(&in_turn(&mut Dice::new(2), 20, &setups), Factor::Model);
    assert_eq!(found["verdict"], "inconclusive");
    assert_near(&measure(&found, "turn")["effect"], 1.0);
}

#[test]
fn a_slower_model_is_found_although_it_got_the_easier_turns() {
    let slow = Setup {
        edits: 0.1,
        turn_time: 1.5,
        ..Setup::model("small")
    };
    let setups = [
        Setup {
            edits: 0.8,
            ..Setup::USUAL
        },
        slow,
    ];
    let found = only(&in_turn(&mut Dice::new(2), 30, &setups), Factor::Model);
    assert_eq!(found["verdict"], "slower");
}

#[test]
fn turns_of_another_project_effort_or_size_of_context_are_not_alike() {
    let quick = Setup {
        turn_time: 0.3,
        ..Setup::USUAL
    };
    for other in [
        Setup {
            project: "blog",
            ..quick
        },
        Setup {
            effort: Some(Effort::Low),
            ..quick
        },
        Setup {
            effort: None,
            ..quick
        },
        Setup {
            context: 150_000,
            ..quick
        },
    ] {
        let records = beside_the_usual(other);
        let turns = measure(&only(&records, Factor::Model), "turn");
        assert_eq!(turns["sessionCounts"], json!([0, 0]));
        assert_eq!(turns["effect"], Value::Null);
        assert_eq!(turns["verdict"], "inconclusive");
    }
}

#[test]
fn a_subagents_turns_and_those_of_inferred_length_are_like_no_others() {
    let changes: [fn(&mut ModelTurn); 2] =
        [|turn| turn.parent = Some(1), |turn| turn.inferred = true];
    for change in changes {
        let mut records = beside_the_usual(Setup {
            turn_time: 0.3,
            ..Setup::USUAL
        });
        let turns = records.iter_mut().flat_map(|it| &mut it.trace.model_turns);
        turns
            .filter(|turn| turn.model == "small".parse().ok())
            .for_each(change);
        assert_eq!(
            measure(&only(&records, Factor::Model), "turn")["counts"],
            json!([0, 0])
        );
    }
}

#[test]
fn models_of_two_hosts_are_not_compared() {
    let records = beside_the_usual(Setup {
        host: CODEX,
        turn_time: 0.3,
        ..Setup::USUAL
    });
    assert_has(
        &words(&records, Factor::Model),
        &["no host has more than one known model here (large and small)"],
    );
}

#[test]
fn a_model_that_only_wrote_less_is_said_to() {
    let records = beside_the_usual(Setup {
        output: 0.4,
        ..Setup::USUAL
    });
    assert_near(
        &measure(&only(&records, Factor::Model), "same-output")["effect"],
        1.0,
    );
    assert_has(
        &words(&records, Factor::Model),
        &["small was faster", "does not show at equal output"],
    );
}

#[test]
fn slower_commands_do_not_make_a_model_slower() {
    let found = only(
        &beside_the_usual(Setup {
            command_time: 3.0,
            ..Setup::USUAL
        }),
        Factor::Model,
    );
    assert_eq!(measure(&found, "command")["verdict"], "slower");
    assert_eq!(found["verdict"], "inconclusive");
}

#[test]
fn only_commands_of_one_label_that_did_their_job_are_alike() {
    let like_commands = |records: &[TaskRecord]| {
        measure(&only(records, Factor::Model), "command")["sessionCounts"].clone()
    };
    assert_eq!(
        like_commands(&beside_the_usual(Setup::USUAL)),
        json!([20, 20])
    );
    let other_label = Setup {
        command: "git status",
        ..Setup::USUAL
    };
    assert_eq!(like_commands(&beside_the_usual(other_label)), json!([0, 0]));
    let sleeps = ["large", "small"].map(|model| Setup {
        command: "sleep 5",
        ..Setup::model(model)
    });
    assert_eq!(
        like_commands(&in_turn(&mut Dice::new(2), 6, &sleeps)),
        json!([0, 0])
    );

    let changes: [fn(&mut Call); 3] = [
        |call| call.is_error = true,
        |call| call.timing = Timing::Bounded,
        |call| call.unclear_ms = Millis::new(9_000),
    ];
    for change in changes {
        let mut records = beside_the_usual(Setup::USUAL);
        records
            .iter_mut()
            .flat_map(|it| &mut it.trace.calls)
            .for_each(change);
        assert_eq!(like_commands(&records), json!([0, 0]));
    }
}

#[test]
fn an_effort_that_writes_less_is_faster_and_only_beside_the_same_model() {
    let low = Setup {
        effort: Some(Effort::Low),
        output: 0.4,
        ..Setup::USUAL
    };
    let found = only(
        &in_turn(&mut Dice::new(2), 15, &[Setup::USUAL, low]),
        Factor::Effort,
    );
    assert_eq!(
        (&found["model"], &found["cohorts"][0]["name"]),
        (&json!("large"), &json!("low"))
    );
    assert_eq!(found["verdict"], "faster");
    assert_eq!(
        figures(&beside_the_usual(low), Factor::Effort)["comparisons"],
        json!([])
    );
}

#[test]
fn many_turns_in_four_sessions_prove_nothing() {
    let quick = Setup {
        turn_time: 0.1,
        ..Setup::model("small")
    };
    let records = in_turn(&mut Dice::new(2), 4, &[Setup::USUAL, quick]);
    let many = Vec::from_iter(records.iter().cycle().take(1_000).cloned());
    let turns = measure(&only(&many, Factor::Model), "turn");
    assert_eq!(turns["interval"], Value::Null);
    assert_eq!(
        turns["outlook"],
        json!({ "state": "too-early", "sessions": 2 })
    );
}

#[test]
fn one_long_and_slow_session_does_not_decide() {
    let mut records = beside_the_usual(Setup::USUAL);
    let slow = Setup {
        turn_time: 4.0,
        ..Setup::model("small")
    };
    let mut task = in_turn(&mut Dice::new(3), 1, &[slow]).remove(0);
    task.trace.session_id = Id::new("long").unwrap();
    records.extend(vec![task; 300]);
    let found = only(&records, Factor::Model);
    assert_eq!(found["verdict"], "inconclusive");
    assert_near(&measure(&found, "turn")["effect"], 1.0);
}

#[test]
fn a_session_that_used_both_models_counts_on_both_sides() {
    let mut records = beside_the_usual(Setup {
        turn_time: 0.5,
        ..Setup::USUAL
    });
    for trace in records.iter_mut().map(|it| &mut it.trace) {
        let index: usize = trace.session_id.as_str()[1..].parse().unwrap();
        trace.session_id = Id::new(&format!("both{}", index / 2)).unwrap();
    }
    let found = only(&records, Factor::Model);
    assert_eq!(measure(&found, "turn")["sessionCounts"], json!([20, 20]));
    assert_eq!(found["verdict"], "faster");
}

#[test]
fn the_baseline_is_a_model_that_did_like_work() {
    let in_blog = |model| Setup {
        project: "blog",
        ..Setup::model(model)
    };
    let runs = [
        (20, Setup::USUAL),
        (10, in_blog("medium")),
        (6, in_blog("small")),
    ];
    let found = figures(&in_runs(&mut Dice::new(2), &runs), Factor::Model);
    let cohorts = &found["comparisons"][1]["cohorts"];
    assert_eq!(
        [&cohorts[0]["name"], &cohorts[1]["name"]],
        ["small", "medium"]
    );
}

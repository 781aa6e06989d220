//! Delays for which nobody was asked: automatic review, a silent hook, a sandbox.

use serde_json::{Value, json};

use crate::recording::{Recording, causes, claude, codex, finding_codes, shares};

fn one_after_another(mut recording: Recording, commands: &[(&str, f64)]) -> Recording {
    let mut now = 0.0;
    for (index, &(command, took)) in commands.iter().enumerate() {
        let id = index.to_string();
        recording = recording
            .bash(now + 1.0, &id, command)
            .result(now + 1.0 + took, &id);
        now += 1.0 + took;
    }
    recording
}

fn run_times(recording: &Recording) -> Vec<f64> {
    recording
        .trace()
        .calls
        .iter()
        .map(|call| shares(call)[2])
        .collect()
}

fn started(id: &str) -> Value {
    json!({ "type": "call-started", "toolUseId": id, "sessionId": "s" })
}

fn decided(source: &str, reason: &str) -> Value {
    json!({ "permissionDecision": { "decision": "accept", "source": source, "reasonType": reason } })
}

#[test]
fn in_auto_mode_an_instant_command_that_takes_long_was_in_review() {
    let slow =
        |command, took| causes(&one_after_another(claude("auto"), &[(command, took)]).trace());
    assert_eq!(
        slow("ls", 9.0),
        json!({ "model": 1.0, "review": 8.8, "tool": 0.2 })
    );
    assert_eq!(
        slow("touch a", 200.0),
        json!({ "model": 1.0, "review": 199.8, "tool": 0.2 })
    );
    assert_eq!(
        slow("touch a", 900.2),
        json!({ "model": 1.0, "review": 600.0, "stall": 300.0, "tool": 0.2 })
    );
    for may_be_slow in ["grep -r cart src", "for f in *; do wc -l $f; done"] {
        assert_eq!(
            slow(may_be_slow, 40.0),
            json!({ "model": 1.0, "tool": 40.0 })
        );
    }
}

#[test]
fn the_usual_review_is_taken_off_every_reviewed_command_and_off_no_other() {
    let commands = [
        ("cargo clippy", 9.0),
        ("mkdir a", 8.2),
        ("grep -r cart src", 9.0),
        ("git add a", 8.2),
        ("make allowed-by-a-rule", 3.0),
        ("cargo test", 68.0),
    ];
    let in_mode = |mode| run_times(&one_after_another(claude(mode), &commands));
    assert_eq!(in_mode("auto"), [1.0, 0.2, 9.0, 0.2, 3.0, 60.0]);
    assert_eq!(in_mode("bypassPermissions"), commands.map(|(_, took)| took));
}

#[test]
fn a_review_leaves_a_command_the_time_that_its_shell_takes_to_start() {
    let commands = [
        ("cat a", 1.0),
        ("cat b", 1.0),
        ("mkdir a", 4.0),
        ("touch b", 4.0),
        ("make", 10.0),
    ];
    assert_eq!(
        run_times(&one_after_another(claude("auto"), &commands)),
        [1.0, 1.0, 1.0, 1.0, 7.0]
    );
}

#[test]
fn where_no_call_shows_its_review_many_calls_get_the_least_that_one_takes() {
    let run_of_first = |count| {
        run_times(&one_after_another(
            claude("auto"),
            &vec![("make", 10.0); count],
        ))[0]
    };
    assert_eq!([run_of_first(4), run_of_first(5)], [10.0, 8.5]);
}

#[test]
fn one_slow_review_says_nothing_of_the_next() {
    let commands = [("mkdir a", 8.2), ("touch b", 200.0), ("cargo test", 300.0)];
    assert_eq!(
        run_times(&one_after_another(claude("auto"), &commands))[2],
        300.0
    );
}

#[test]
fn a_real_start_gives_the_review_exactly_unless_a_rule_let_the_call_through() {
    let decided_by = |reason| {
        let call = claude("auto")
            .bash(1.0, "a", "make")
            .line(5.0, started("a"));
        causes(
            &call
                .result(7.0, "a")
                .with(decided("config", reason))
                .trace(),
        )
    };
    assert_eq!(
        decided_by("classifier"),
        json!({ "model": 1.0, "review": 4.0, "tool": 2.0 })
    );
    assert_eq!(
        decided_by("rule"),
        json!({ "model": 1.0, "host": 4.0, "tool": 2.0 })
    );
}

#[test]
fn a_call_that_the_review_stopped_never_ran_and_is_no_finding() {
    for complaint in [
        "m is temporarily unavailable, so auto mode cannot determine the safety of Bash right now.",
        "Permission for this action was denied by the auto mode classifier.",
    ] {
        let mut recording = claude("auto");
        for (id, at) in [("a", 1.0), ("b", 11.0), ("c", 21.0), ("d", 31.0)] {
            recording = recording
                .bash(at, id, "make")
                .failure(at + 9.0, id, complaint);
        }
        let trace = recording.trace();
        assert_eq!(causes(&trace), json!({ "model": 4.0, "review": 36.0 }));
        assert!(trace.findings.is_empty());
    }
}

#[test]
fn in_auto_mode_only_a_record_makes_an_approval() {
    let call = claude("auto").bash(1.0, "a", "make");
    let stopped = call
        .clone()
        .failure(31.0, "a", "The user doesn't want to proceed.");
    assert_eq!(
        causes(&stopped.trace()),
        json!({ "model": 1.0, "tool": 30.0 })
    );

    let subagent = claude("auto").call(1.0, "a", "Agent", json!({ "prompt": "Help" }));
    let given_up = subagent.failure(7201.0, "a", "[Request interrupted by user for tool use]");
    assert_eq!(
        causes(&given_up.trace()),
        json!({ "model": 1.0, "tool": 3600.0, "stall": 3600.0 })
    );

    assert_eq!(
        given_up.trace().pauses.len(),
        1,
        "the stall is no review as well"
    );

    let asked = call
        .line(21.0, started("a"))
        .result(31.0, "a")
        .with(decided("user_temporary", ""));
    assert_eq!(
        causes(&asked.trace()),
        json!({ "model": 1.0, "approval": 20.0, "tool": 10.0 })
    );
}

#[test]
fn a_delay_that_unasked_calls_have_too_is_no_approval() {
    let mut recording = claude("default");
    for (id, at, delay, source) in [
        ("a", 1.0, 5.0, "user_temporary"),
        ("b", 11.0, 3.0, "config"),
        ("c", 21.0, 3.0, "config"),
    ] {
        let begun = recording.bash(at, id, "make").line(at + delay, started(id));
        recording = begun.result(at + delay + 1.0, id).with(decided(source, ""));
    }
    assert_eq!(shares(&recording.trace().calls[0]), [2.0, 0.0, 1.0]);
}

#[test]
fn a_hook_that_holds_up_reads_is_no_approval_of_an_edit() {
    let file = json!({ "file_path": "/home/dev/shop/cart.rs" });
    let waits = |read_took: f64| {
        let mut recording = claude("default");
        for (id, tool, at, took) in [
            ("a", "Edit", 1.0, 3.1),
            ("b", "Read", 11.0, read_took),
            ("c", "Read", 21.0, read_took),
            ("d", "Edit", 31.0, 23.1),
        ] {
            recording = recording
                .call(at, id, tool, file.clone())
                .result(at + took, id);
        }
        Vec::from_iter(recording.trace().calls.iter().map(|call| shares(call)[0]))
    };
    assert_eq!(waits(3.05), [0.0, 0.0, 0.0, 20.05]);
    assert_eq!(waits(0.05), [3.05, 0.0, 0.0, 23.05]);
}

#[test]
fn delays_that_never_vary_are_a_hook_and_no_person() {
    let waits = |times: [f64; 6]| {
        let mut recording = claude("default");
        for (at, took) in (1..).step_by(30).map(f64::from).zip(times) {
            let (id, file) = (
                at.to_string(),
                json!({ "file_path": "/home/dev/shop/cart.rs" }),
            );
            recording = recording.call(at, &id, "Edit", file).result(at + took, &id);
        }
        let trace = recording.trace();
        Vec::from_iter(trace.calls.iter().map(|call| shares(call)[0]))
    };
    assert_eq!(
        waits([3.05, 3.1, 3.15, 3.05, 3.1, 13.1]),
        [0.0, 0.0, 0.0, 0.0, 0.0, 10.05]
    );
    assert_eq!(waits([3.05, 0.01, 3.15, 3.05, 3.1, 3.1]), [0.0; 6]);
    assert_eq!(
        waits([3.05, 4.05, 2.55, 7.05, 3.05, 5.05]),
        [3.0, 4.0, 2.5, 7.0, 3.0, 5.0]
    );
}

fn in_codex(reviewer: &str, sandbox: &str) -> Recording {
    codex(0.0, json!({}), "on-request").context(json!({
        "cwd": "/home/dev/shop", "approval_policy": "on-request", "approvals_reviewer": reviewer,
        "sandbox_policy": { "type": sandbox },
    }))
}

#[test]
fn a_wait_that_outlasts_its_script_is_no_part_of_the_poll() {
    let reviewed_by = |reviewer| {
        let script =
            r#"tools.exec_command({cmd: "git pull", sandbox_permissions: "require_escalated"})"#;
        let trace = in_codex(reviewer, "workspace-write")
            .script(1.0, "a", script)
            .output(
                11.0,
                "a",
                "Script running with cell ID 2\nWall time 10 seconds\nOutput:\n",
            )
            .function(12.0, "b", "wait", json!({ "cell_id": "2" }))
            .command(1.0, 45.0, "git pull", 4, 0)
            .output(
                45.0,
                "b",
                "Script completed\nWall time 33 seconds\nOutput:\n",
            )
            .complete(46.0)
            .trace();
        causes(&trace)
    };
    assert_eq!(
        reviewed_by("auto_review"),
        json!({ "model": 3.0, "review": 39.0, "tool": 4.0 })
    );
    assert_eq!(
        reviewed_by("user"),
        json!({ "model": 2.0, "approval": 40.0, "tool": 4.0 })
    );
}

#[test]
fn a_patch_needs_an_approval_only_where_the_sandbox_forbids_it() {
    let wait = |sandbox, file: &str| {
        let trace = in_codex("user", sandbox)
            .script(1.0, "a", "tools.apply_patch(patch)")
            .record(
                1.0,
                7.0,
                json!({ "type": "FileChange", "id": "x", "changes": { file: {} } }),
            )
            .output(7.0, "a", "Script completed\nWall time 6 seconds\nOutput:\n")
            .trace();
        shares(&trace.calls[0])[0]
    };
    assert_eq!(wait("workspace-write", "/home/dev/shop/cart.rs"), 0.0);
    assert_eq!(wait("workspace-write", "/home/dev/notes.md"), 6.0);
    assert_eq!(wait("read-only", "/home/dev/shop/cart.rs"), 6.0);
}

#[test]
fn an_edit_that_a_guard_turns_down_did_not_miss_its_text() {
    let thrice = |complaint| {
        let mut recording = claude("bypassPermissions");
        for (id, at) in [("a", 1.0), ("b", 2.0), ("c", 3.0)] {
            let edit = json!({ "file_path": "/home/dev/shop/cart.rs", "old_string": id });
            recording = recording
                .call(at, id, "Edit", edit)
                .failure(at, id, complaint);
        }
        finding_codes(&recording.trace())
    };
    assert_eq!(
        thrice("String to replace not found in file."),
        ["edit.rejected"]
    );
    assert!(thrice("No edits before the design is agreed.").is_empty());
    assert!(thrice("<tool_use_error>Your settings deny this folder.</tool_use_error>").is_empty());
}

//! What leaves the machine, and what does not.

use proptest::prelude::*;
use serde_json::{Value, json};
use testkit::http::Server;
use testkit::scenario::{Scenario, bash, call};
use tooltime_core::*;
use tooltime_remote::Envelope;

use crate::tasks::{any_task, at, body, detailed, example, extended, task};
use crate::{deliver, settings};

#[test]
fn the_example_of_the_specification_arrives_field_for_field() {
    let receiver = Server::answering(202);
    assert_eq!(deliver(settings(&receiver.url("/"))), None);

    let call = |sequence, [tool, operation, scope]: [&str; 3], start, duration| {
        json!({
            "sequence": sequence, "startOffsetMs": start, "durationMs": duration,
            "toolName": tool, "family": "repository", "operation": operation, "scope": scope,
            "mutates": false, "isError": false, "resultKind": "nonempty",
        })
    };
    let (read, grep) = (["read", "read", "targeted"], ["grep", "search", "project"]);
    let time = |second| format!("2026-08-05T12:00:0{second}.000Z");
    let repeat = "repeat.expensive-identical";
    let trace = json!({
        "schemaVersion": 1, "startedAt": time(0), "completedAt": time(5),
        "outcome": "completed", "mode": "coach", "intent": "repository",
        "policyVersion": "a0d6752d0e2d", "injectedRuleIds": ["source-routing"],
        "taskWallMs": 5_000, "toolWallMs": 3_500, "toolCallMs": 4_200, "suspectedWasteMs": 2_000,
        "calls": [call(1, read, 100, 1_500), call(2, grep, 500, 700), call(3, read, 2_500, 2_000)],
        "droppedCallCount": 0,
        "findings": [{
            "code": repeat, "signature": repeat, "confidence": "high",
            "callSequences": [3], "suspectedWasteMs": 2_000, "guidanceId": "avoid-repeat",
        }],
    });
    assert_eq!(
        receiver.requests()[0].json(),
        json!({ "type": "pi-tooltime.task-trace", "schemaVersion": 1, "sentAt": time(6), "trace": trace })
    );
}

#[test]
fn absent_fields_are_left_out() {
    let mut trace = Scenario::serial([bash("ls", 10)]).trace();
    trace.calls[0].scope = None;
    let body = body(&trace);
    for field in [
        "/trace/intent",
        "/trace/policyVersion",
        "/trace/calls/0/scope",
    ] {
        assert_eq!(body.pointer(field), None, "{field}");
    }
    assert_eq!(
        (
            &body["trace"]["injectedRuleIds"],
            &body["trace"]["findings"]
        ),
        (&json!([]), &json!([]))
    );
}

#[test]
fn local_fields_and_content_stay_local() {
    let trace = extended();
    let (local, remote) = (json!(trace).to_string(), body(&trace).to_string());
    let fields = "taskId sessionId fingerprint split arm host turns label parent roundTripMs";
    for text in fields
        .split(' ')
        .map(|field| format!("\"{field}\""))
        .chain(["h1:".into(), "private".into()])
    {
        assert!(local.contains(&text), "the task has no {text}");
        assert!(!remote.contains(&text), "{text} leaves the machine");
    }
    testkit::with_snapshots(|| {
        insta::assert_json_snapshot!("remote_envelope", Envelope::new(&trace, at(80_000)))
    });
}

#[test]
fn causes_turns_and_approvals_add_no_field() {
    let keys = |object: &Value| Vec::from_iter(object.as_object().unwrap().keys().cloned());
    let (specified, sent) = (&body(&example())["trace"], &body(&detailed())["trace"]);
    for (specified, sent) in [
        (specified, sent),
        (&specified["calls"][0], &sent["calls"][0]),
    ] {
        assert_eq!(
            keys(sent).iter().find(|&key| specified.get(key).is_none()),
            None
        );
    }
    assert!(
        json!(detailed()).to_string().contains("model-1") && !sent.to_string().contains("model-1")
    );
}

#[test]
fn our_own_codes_and_rules_are_left_out_with_their_time() {
    let trace = extended();
    let codes: Vec<_> = trace.findings.iter().map(|finding| finding.code).collect();
    assert_eq!(
        codes,
        [
            FindingCode::RepeatExpensiveIdentical,
            FindingCode::CallTimeout
        ]
    );
    assert_eq!(trace.suspected_waste_ms, Millis::new(63_000));

    let remote = &body(&trace)["trace"];
    assert_eq!(remote["injectedRuleIds"], json!(["avoid-repeat"]));
    assert_eq!(
        each(&remote["findings"], "code"),
        ["repeat.expensive-identical"]
    );
    assert_eq!(remote["suspectedWasteMs"], 3_000);
}

#[test]
fn receivers_get_seven_codes_and_five_rules() {
    let mut trace = example();
    // Calls 1 and 2 overlap, so their union is that of call 1.
    let finding = |&code| Finding::new(code, Confidence::High, vec![1, 2], Millis::new(1_500));
    trace.findings = FindingCode::ALL.iter().map(finding).collect();
    trace.injected_rule_ids = RuleId::ALL.into();

    let remote = &body(&trace)["trace"];
    let sent = each(&remote["findings"], "code")
        .into_iter()
        .zip(each(&remote["findings"], "guidanceId"));
    assert_eq!(
        Vec::from_iter(sent),
        [
            ("repeat.expensive-identical", "avoid-repeat"),
            ("test.full-suite-loop", "targeted-validation"),
            ("search.broad-scope", "target-first"),
            ("search.slow-empty", "reassess-after-empty"),
            ("route.explicit-web-local-search", "source-routing"),
            ("route.explicit-database-local-search", "source-routing"),
            ("route.explicit-repository-database-query", "source-routing"),
        ]
    );
    assert_eq!(
        remote["injectedRuleIds"],
        json!([
            "source-routing",
            "target-first",
            "reassess-after-empty",
            "avoid-repeat",
            "targeted-validation"
        ])
    );
    assert_eq!(remote["suspectedWasteMs"], 1_500);
}

#[test]
fn no_code_but_the_seven_adds_to_the_suspected_time() {
    let is_sent = |&&code: &&FindingCode| {
        let mut trace = example();
        trace.findings = vec![Finding::new(
            code,
            Confidence::High,
            vec![3],
            Millis::new(2_000),
        )];
        let remote = &body(&trace)["trace"];
        assert_eq!(
            remote["findings"] == json!([]),
            remote["suspectedWasteMs"] == 0,
            "{code}"
        );
        remote["suspectedWasteMs"] != 0
    };
    assert_eq!(FindingCode::ALL.iter().filter(is_sent).count(), 7);
}

#[test]
fn a_safe_tool_name_is_kept_and_another_becomes_its_family() {
    let steps = ["acme_deploy-v2", "Private Tool!"].map(|tool| call(tool, json!({}), 10));
    let body = body(&Scenario::serial(steps).trace());
    assert_eq!(
        each(&body["trace"]["calls"], "toolName"),
        ["acme_deploy-v2", "other"]
    );
}

#[test]
fn an_inconsistent_trace_is_sanitized() {
    let mut trace = example();
    trace.tool_wall_ms = Millis::new(9_000);
    trace.calls[0].sequence = 0;
    trace.calls[2].duration_ms = Millis::new(9_000);
    trace.findings[0].call_sequences = vec![3, 99, 2, 3, 0];
    trace.findings.push(Finding::new(
        FindingCode::SearchSlowEmpty,
        Confidence::Medium,
        vec![99],
        Millis::ZERO,
    ));

    let remote = &body(&trace)["trace"];
    assert_eq!(
        [&remote["toolWallMs"], &remote["droppedCallCount"]],
        [5_000, 1]
    );
    assert_eq!(remote["calls"][1]["durationMs"], 2_500);
    assert_eq!(
        each(&remote["findings"], "code"),
        ["repeat.expensive-identical"]
    );
    assert_eq!(remote["findings"][0]["callSequences"], json!([2, 3]));
    assert_eq!(
        [
            &remote["suspectedWasteMs"],
            &remote["findings"][0]["suspectedWasteMs"]
        ],
        [3_200; 2]
    );
}

#[test]
fn calls_beyond_five_thousand_count_as_dropped() {
    let scenario = Scenario::serial(vec![bash("cargo clippy", 2_000); 5_003]);
    let trace = scenario.trace_as(task(Mode::Analytics).max_calls(5_002), at(0));
    let envelope = Envelope::decode(body(&trace).to_string().as_bytes()).unwrap();
    let remote = envelope.trace();
    assert_eq!((remote.calls.len(), remote.dropped_call_count), (5_000, 3));
    assert_eq!(remote.tool_call_ms, Millis::new(5_003 * 2_000));
    assert_eq!(remote.suspected_waste_ms, Millis::new(4_999 * 2_000));
}

#[test]
fn a_received_trace_is_named_by_its_content() {
    let id = |trace, sent_at| Envelope::new(&trace, at(sent_at)).to_task_trace().task_id;
    assert_eq!(id(example(), 6_000), id(example(), 7_000));
    assert_ne!(id(example(), 6_000), id(extended(), 6_000));
}

proptest! {
    #![proptest_config(testkit::seeded(128))]

    #[test]
    fn a_receiver_reads_back_what_was_sent(trace in any_task()) {
        let sent = Envelope::new(&trace, at(6_000));
        let text = serde_json::to_string(&sent).unwrap();
        prop_assert!(!text.contains("private"));
        let received = Envelope::decode(text.as_bytes()).unwrap();
        prop_assert_eq!(&received, &sent);

        let received = received.to_task_trace();
        prop_assert_eq!(&Envelope::new(&received, at(6_000)), &sent);
        prop_assert_eq!(received.call_count(), trace.call_count());
        let carried = |code| received.findings.iter().any(|finding| finding.code == code);
        let findings = trace.findings.iter().filter(|finding| carried(finding.code));
        prop_assert_eq!(received.suspected_waste_ms, trace.suspected_time(findings));
    }
}

fn each<'a>(items: &'a Value, field: &str) -> Vec<&'a str> {
    items
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item[field].as_str().unwrap())
        .collect()
}

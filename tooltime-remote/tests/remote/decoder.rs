//! The strict decoder, and its agreement with the JSON Schema.

use std::sync::LazyLock;

use jsonschema::Validator;
use proptest::prelude::*;
use serde_json::{Value, json};
use tooltime_core::{FindingCode, Millis, RuleId};
use tooltime_remote::{DecodeError, Envelope, envelope_schema};

use crate::tasks::{any_task, body, example};

static SCHEMA: LazyLock<Validator> =
    LazyLock::new(|| jsonschema::validator_for(&envelope_schema()).unwrap());
static EXAMPLE: LazyLock<Value> = LazyLock::new(|| body(&example()));

const MAX_MILLIS: u64 = (1 << 53) - 1;

/// Decodes the body, and checks that the schema gives the same verdict and that an error quotes nothing.
#[track_caller]
fn decode(body: &Value) -> Result<Envelope, DecodeError> {
    let decoded = Envelope::decode(body.to_string().as_bytes());
    assert_eq!(
        SCHEMA.is_valid(body),
        decoded.is_ok(),
        "the schema disagrees on {body}"
    );
    assert!(
        decoded
            .as_ref()
            .err()
            .is_none_or(|error| !format!("{error} {error:?}").contains("private"))
    );
    decoded
}

fn with(pointer: &str, value: Value) -> Value {
    let mut body = EXAMPLE.clone();
    *body.pointer_mut(pointer).unwrap() = value;
    body
}

/// Both `good` and `bad` are arrays of values to try there.
#[track_caller]
fn check(pointer: &str, good: Value, bad: Value) {
    for (values, accepted) in [(good, true), (bad, false)] {
        for value in values.as_array().unwrap() {
            assert_eq!(
                decode(&with(pointer, value.clone())).is_ok(),
                accepted,
                "{pointer}: {value}"
            );
        }
    }
}

/// The pointer of every value in the example.
fn pointers(pointer: &str) -> Vec<String> {
    let keys = match EXAMPLE.pointer(pointer).unwrap() {
        Value::Object(fields) => fields.keys().cloned().collect(),
        Value::Array(items) => (0..items.len()).map(|index| index.to_string()).collect(),
        _ => Vec::new(),
    };
    keys.iter()
        .flat_map(|key| pointers(&format!("{pointer}/{key}")))
        .chain([pointer.into()])
        .collect()
}

#[test]
fn the_type_and_both_versions_are_fixed() {
    check(
        "/type",
        json!(["pi-tooltime.task-trace"]),
        json!(["tooltime.task-trace", ""]),
    );
    check("/schemaVersion", json!([1, 1.0]), json!([0, 2, 257, "1"]));
    check("/trace/schemaVersion", json!([1]), json!([0, 2, 1.5]));
}

/// A term added to a local vocabulary would reach receivers that refuse it, so each list is spelt out.
#[test]
fn each_enum_has_exactly_the_specified_terms() {
    for (pointer, terms) in [
        ("/trace/outcome", "completed error aborted"),
        ("/trace/mode", "off analytics coach"),
        ("/trace/intent", "repository web database"),
        (
            "/trace/calls/0/family",
            "repository web database issues process test shell other",
        ),
        (
            "/trace/calls/0/operation",
            "read search analyze mutate interact query request command test-targeted test-full report unknown",
        ),
        (
            "/trace/calls/0/scope",
            "targeted project outside root full unknown",
        ),
        ("/trace/calls/0/resultKind", "nonempty empty error unknown"),
        ("/trace/findings/0/confidence", "high medium"),
    ] {
        let first = terms.split(' ').next().unwrap();
        check(
            pointer,
            terms.split(' ').collect(),
            json!([first.to_uppercase(), { first: null }, [first], 0]),
        );
        let error = decode(&with(pointer, json!("private")))
            .unwrap_err()
            .to_string();
        assert_eq!(error.split_once("one of: ").unwrap().1, terms);
    }
}

#[test]
fn only_the_specifications_codes_and_rules_are_accepted() {
    let accepted = |pointer, value| decode(&with(pointer, value)).is_ok();
    let rules = RuleId::ALL
        .iter()
        .filter(|rule| accepted("/trace/injectedRuleIds/0", json!(rule)));
    assert_eq!(
        json!(Vec::from_iter(rules)),
        json!([
            "source-routing",
            "target-first",
            "reassess-after-empty",
            "avoid-repeat",
            "targeted-validation"
        ])
    );

    let codes = FindingCode::ALL.iter().filter(|code| {
        let mut finding = EXAMPLE["trace"]["findings"][0].clone();
        [finding["code"], finding["signature"]] = [json!(code), json!(code)];
        finding["guidanceId"] = json!(code.rule());
        accepted("/trace/findings/0", finding)
    });
    assert_eq!(
        json!(Vec::from_iter(codes)),
        json!([
            "repeat.expensive-identical",
            "test.full-suite-loop",
            "search.broad-scope",
            "search.slow-empty",
            "route.explicit-web-local-search",
            "route.explicit-database-local-search",
            "route.explicit-repository-database-query",
        ])
    );
}

#[test]
fn a_signature_and_a_rule_follow_from_the_code() {
    check(
        "/trace/findings/0/signature",
        json!(["repeat.expensive-identical"]),
        json!(["search.slow-empty"]),
    );
    check(
        "/trace/findings/0/guidanceId",
        json!(["avoid-repeat"]),
        json!(["target-first"]),
    );
}

#[test]
fn numbers_are_whole_and_bounded() {
    let times = Vec::from_iter(
        pointers("")
            .into_iter()
            .filter(|pointer| pointer.ends_with("Ms")),
    );
    assert_eq!(times.len(), 11);
    for pointer in times {
        check(
            &pointer,
            json!([0, 5e3, MAX_MILLIS]),
            json!([-1, 0.5, MAX_MILLIS + 1, 1e300, "5"]),
        );
    }
    for pointer in [
        "/trace/calls/0/sequence",
        "/trace/findings/0/callSequences/0",
    ] {
        check(pointer, json!([1, u32::MAX]), json!([0, 1.5, 1_u64 << 32]));
    }
    check(
        "/trace/droppedCallCount",
        json!([0, u32::MAX]),
        json!([-1, 1_u64 << 32]),
    );
}

#[test]
fn arrays_are_bounded() {
    for (pointer, least, most) in [
        ("/trace/injectedRuleIds", 0_usize, 10),
        ("/trace/calls", 0, 5_000),
        ("/trace/findings", 0, 20_000),
        ("/trace/findings/0/callSequences", 1, 5_000),
    ] {
        for length in [0, 1, most, most + 1] {
            let items = vec![EXAMPLE.pointer(pointer).unwrap()[0].clone(); length];
            let accepted = decode(&with(pointer, items.into())).is_ok();
            assert_eq!(
                accepted,
                (least..=most).contains(&length),
                "{pointer}: {length}"
            );
        }
    }
}

#[test]
fn text_has_a_narrow_form() {
    let (longest, too_long) = ("a".repeat(64), "a".repeat(65));
    check(
        "/trace/calls/0/toolName",
        json!(["a", "a_9-", longest]),
        json!(["", "9a", "Read", "a\n", too_long]),
    );
    check(
        "/trace/policyVersion",
        json!(["0123456789ab"]),
        json!(["0123456789a", "0123456789AB"]),
    );
    for pointer in ["/sentAt", "/trace/startedAt", "/trace/completedAt"] {
        let bad = [
            "2026-08-05T12:00:00Z",
            "2026-08-05T12:00:00.000+00:00",
            "2026-08-05 12:00:00.000Z",
            "2026-13-05T12:00:00.000Z",
            "2026-08-05T23:59:60.000Z",
            "1969-12-31T23:59:59.999Z",
        ];
        check(
            pointer,
            json!(["1970-01-01T00:00:00.000Z", "2028-02-29T23:59:59.999Z"]),
            json!(bad),
        );
    }
}

#[test]
fn no_value_can_be_null_or_free_text() {
    for pointer in pointers("") {
        check(
            &pointer,
            json!([]),
            json!([null, "private text", ["private"], { "private": 1 }]),
        );
    }
}

#[test]
fn three_fields_are_optional_and_none_can_be_added() {
    for pointer in pointers("") {
        let Some(fields) = EXAMPLE.pointer(&pointer).unwrap().as_object() else {
            continue;
        };
        for key in fields.keys() {
            let mut fewer = fields.clone();
            fewer.remove(key);
            let optional = ["intent", "policyVersion", "scope"].contains(&key.as_str());
            assert_eq!(
                decode(&with(&pointer, fewer.into())).is_ok(),
                optional,
                "{pointer}/{key}"
            );
        }
        let mut more = fields.clone();
        more.insert("private".into(), json!(1));
        assert!(decode(&with(&pointer, more.into())).is_err(), "{pointer}");
    }
}

#[test]
fn an_error_names_the_field_and_the_accepted_form() {
    let error = |pointer, value| decode(&with(pointer, value)).unwrap_err().to_string();
    assert_eq!(
        error("/schemaVersion", json!(2)),
        "envelope.schemaVersion: expected 1"
    );
    assert_eq!(
        error("/trace/calls/2/toolName", json!("private tool")),
        "envelope.trace.calls[2].toolName: expected text that matches [a-z][a-z0-9_-]{0,63}"
    );
    assert_eq!(
        error("/trace/findings/0/callSequences", json!([])),
        "envelope.trace.findings[0].callSequences: expected an array of 1 to 5000 items"
    );
}

#[test]
fn the_decoder_refuses_what_a_schema_cannot_see() {
    let text = EXAMPLE.to_string();
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    for invalid in [
        text.replace(r#""mode":"#, r#""mode":"coach","mode":"#),
        text.replace("2026-08-05", "2026-02-30"),
        text.replace("2026-08-05", "9999-08-05"),
        text.replace("coach", r"\ud83d"),
        text.replace(r#""coach""#, &deep),
    ] {
        assert!(matches!(
            Envelope::decode(invalid.as_bytes()),
            Err(DecodeError::Invalid { .. })
        ));
    }
    for torn in [
        &b""[..],
        b"\"\xff\"",
        &text.as_bytes()[..text.len() - 1],
        text.repeat(2).as_bytes(),
    ] {
        assert_eq!(Envelope::decode(torn), Err(DecodeError::NotJson));
    }

    let mut padded = text.into_bytes();
    padded.resize(Envelope::MAX_BYTES, b' ');
    assert!(Envelope::decode(&padded).is_ok());
    padded.push(b' ');
    assert_eq!(Envelope::decode(&padded), Err(DecodeError::TooLarge));
}

#[test]
fn a_body_saved_by_an_editor_decodes_the_same() {
    let saved = format!("\u{feff}{:#}\n", *EXAMPLE)
        .replace('\n', "\r\n")
        .replace("mode", r"\u006dode");
    assert_eq!(
        Envelope::decode(saved.as_bytes()).unwrap(),
        decode(&EXAMPLE).unwrap()
    );
}

#[test]
fn times_that_disagree_are_made_consistent_for_reports() {
    let trace = decode(&with("/trace/taskWallMs", json!(3_000)))
        .unwrap()
        .to_task_trace();
    assert_eq!(
        [trace.tool_wall_ms, trace.calls[2].duration_ms],
        [3_000, 500].map(Millis::new)
    );
}

proptest! {
    #![proptest_config(testkit::seeded(256))]

    #[test]
    fn the_schema_accepts_what_is_sent(trace in any_task()) {
        prop_assert!(decode(&body(&trace)).is_ok());
    }

    #[test]
    fn the_schema_agrees_when_a_value_is_misplaced(
        from in prop::sample::select(pointers("")),
        to in prop::sample::select(pointers("")),
    ) {
        if let Ok(envelope) = decode(&with(&to, EXAMPLE.pointer(&from).unwrap().clone())) {
            prop_assert_eq!(envelope.to_task_trace().calls.len(), envelope.trace().calls.len());
        }
    }
}

use serde_json::json;
use testkit::scenario::{key, place};
use tooltime_core::*;

use crate::{at, begin, close, identical, shell, start, task};

/// Recursion over the input would overflow this stack.
fn on_small_stack(test: fn()) {
    std::thread::Builder::new()
        .stack_size(128 * 1024)
        .spawn(test)
        .unwrap()
        .join()
        .unwrap();
}

fn tool(name: &str, input: &str) -> Classification {
    classify(name, &Input::json(input), &place(), &key())
}

#[test]
fn commands_past_a_limit_are_unknown_and_mutating() {
    on_small_stack(|| {
        for command in [
            "$(".repeat(100_000),
            "(".repeat(100_000),
            "\"$(".repeat(50_000) + &")\"".repeat(50_000),
            "ls;".repeat(50_000),
            format!("cat <<END\n{}END", "some text\n".repeat(1_000_000)),
            (0..6).fold("ls".to_owned(), |inner, _| {
                format!("sh -c '{}'", inner.replace('\'', r"'\''"))
            }),
        ] {
            let class = shell(&command);
            assert_eq!(
                (class.label, class.mutates),
                (Some(Label::OTHER), true),
                "{command:.20}"
            );
        }
    });
}

#[test]
fn long_commands_within_the_limits_are_understood() {
    on_small_stack(|| {
        for command in [
            "env ".repeat(4000) + "ls",
            "find . -exec ".repeat(1000) + "ls",
            "cd a; ".repeat(1000) + "ls",
            format!("cat <<END\n{}END", "rm -rf a\n".repeat(20_000)),
        ] {
            assert!(!shell(&command).mutates, "{command:.20}");
        }
    });
}

#[test]
fn an_input_with_no_canonical_form_is_classified_and_never_identical() {
    on_small_stack(|| {
        let deep = format!(
            r#"{{"path":"a","x":{}{}}}"#,
            "[".repeat(100_000),
            "]".repeat(100_000)
        );
        let nested = format!(
            r#"{{"path":"a","x":{}1{}}}"#,
            r#"{"x":"#.repeat(20),
            "}".repeat(20)
        );
        let huge = json!({ "path": "a", "x": "x".repeat(1 << 20) }).to_string();
        for input in [deep, nested, huge] {
            assert_eq!(tool("read", &input).scope, Some(Scope::Targeted));
            assert!(!identical("read", &input, &input));
        }
        let long = json!({ "command": format!("echo {}", "x".repeat(20_000)) }).to_string();
        assert!(!identical("bash", &long, &long));
    });
}

/// A cyclic value has no JSON, so a host leaves parts out and says so.
#[test]
fn an_incomplete_input_is_classified_and_never_identical() {
    let input = Input::json(r#"{"command":"ls","self":"[Circular]"}"#).incomplete();
    let mut recorder = start(task());
    for id in ["a", "b"] {
        recorder.record(at(0), Event::CallStart { id, tool: "bash" });
        recorder.record(at(0), Event::CallInput { id, input: &input });
    }
    let (trace, evidence) = recorder.finish(at(1), Outcome::Completed);
    assert_eq!(trace.calls[0].operation, Operation::Read);
    assert_ne!(trace.calls[0].fingerprint, trace.calls[1].fingerprint);
    assert_eq!(
        (evidence.calls[0].identity, evidence.calls[0].unfiltered),
        (None, None)
    );
}

#[test]
fn a_malformed_input_mutates() {
    for input in [
        "",
        "null",
        "[1]",
        "\"ls\"",
        "{}",
        r#"{"command":1}"#,
        r#"{"command":"ls""#,
    ] {
        assert!(tool("bash", input).mutates, "{input}");
    }
}

#[test]
fn lone_surrogates_change_nothing() {
    let class = tool("bash", r#"{"\udc00":"\ud83d","command":"rg '\ud83d' src"}"#);
    assert_eq!((class.operation, class.mutates), (Operation::Search, false));
    assert!(identical(
        "grep",
        r#"{"pattern":"\ud83d"}"#,
        r#"{"pattern":"\ud83d"}"#
    ));
    assert!(!identical(
        "grep",
        r#"{"pattern":"\ud83d"}"#,
        r#"{"pattern":"\ud83e"}"#
    ));
}

#[test]
fn limits_may_fall_inside_a_character() {
    for padding in ["", "a", "ab"] {
        let text = format!("Search the web. {padding}{}{padding}", "€".repeat(5000));
        let mut recorder = start(task().prompt(&text));
        begin(&mut recorder, 0, "a", &text, "{}");
        recorder.record(
            at(1),
            CallEnd::new("a", Ending::Failed).output(&text).into(),
        );
        let trace = close(recorder, 1);
        assert_eq!(
            (trace.intent, trace.calls[0].tool_name.as_str()),
            (Some(Intent::Web), "web")
        );
    }
}

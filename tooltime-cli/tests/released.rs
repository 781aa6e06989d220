//! What release 1.0 accepted and printed still works. `fixtures/released/program.jsonl` was recorded from its program.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;
use testkit::sandbox::Sandbox;
use testkit::{fixture, fixture_lines};

#[derive(Deserialize)]
struct Recorded {
    arguments: String,
    /// Each path into its JSON, with the type found there.
    #[serde(default)]
    keys: BTreeSet<String>,
    /// The first line of its CSV.
    #[serde(default)]
    header: String,
}

fn add_keys(value: &Value, path: &str, keys: &mut BTreeSet<String>) {
    match value {
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, field)| add_keys(field, &format!("{path}/{key}"), keys)),
        Value::Array(items) => items
            .iter()
            .for_each(|item| add_keys(item, &format!("{path}/*"), keys)),
        Value::Bool(_) => keys.extend([format!("{path} boolean")]),
        Value::Number(_) => keys.extend([format!("{path} number")]),
        Value::String(_) => keys.extend([format!("{path} string")]),
        Value::Null => {}
    }
}

#[test]
fn every_released_command_flag_key_and_column_still_works() {
    let sandbox = Sandbox::default();
    for Recorded {
        arguments,
        keys,
        header,
    } in fixture_lines("released/program.jsonl")
    {
        let mut program = sandbox.command(env!("CARGO_BIN_EXE_tooltime"));
        let output = program
            .current_dir(fixture(""))
            .args(arguments.split(' '))
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        assert!(
            output.stdout.starts_with(header.as_bytes()),
            "{arguments}: the columns have moved"
        );

        let mut today = BTreeSet::new();
        for value in serde_json::Deserializer::from_slice(&output.stdout)
            .into_iter()
            .map_while(Result::ok)
        {
            add_keys(&value, "", &mut today);
        }
        let lost: Vec<_> = keys.difference(&today).collect();
        assert!(lost.is_empty(), "{arguments}: {lost:?}");
    }
}

//! The rules of docs/architecture.md.

use std::process::Command;

use serde_json::Value;
use testkit::root;

/// Each crate, with the crates of ours that it may depend on.
const LAYERS: &[(&str, &[&str])] = &[
    ("core", &[]),
    ("detect", &["core"]),
    ("guidance", &["core", "detect"]),
    ("advice", &["core", "detect", "guidance"]),
    ("report", &["core", "detect", "guidance", "advice"]),
    ("store", &["core"]),
    ("remote", &["core"]),
    ("history", &["core", "detect"]),
    (
        "library",
        &[
            "core", "detect", "guidance", "advice", "report", "store", "remote", "history",
        ],
    ),
    (
        "host",
        &[
            "core", "detect", "guidance", "advice", "report", "store", "remote", "library",
        ],
    ),
    ("pi", &["host"]),
    (
        "cli",
        &[
            "core", "detect", "guidance", "advice", "report", "store", "remote", "history",
            "library", "host",
        ],
    ),
];

/// These get the time and the key from their caller.
const PURE: &[&str] = &["core", "detect", "guidance", "advice", "report"];
const IMPURE: &[&str] = &[
    "std::fs",
    "std::env",
    "std::net",
    "std::process",
    "::now()",
    "::system()",
    "println!",
];

#[test]
fn each_crate_depends_only_on_those_below_it() {
    let metadata = Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--format-version", "1"])
        .output()
        .unwrap();
    let metadata: Value = serde_json::from_slice(&metadata.stdout).unwrap();
    let ours = |item: &Value| {
        item["name"]
            .as_str()
            .unwrap()
            .strip_prefix("tooltime-")
            .map(String::from)
    };
    let mut checked = 0;
    for package in metadata["packages"].as_array().unwrap() {
        let Some(name) = ours(package) else { continue };
        let (_, allowed) = LAYERS
            .iter()
            .find(|(layer, _)| *layer == name)
            .expect("every crate has a layer");
        let shipped = package["dependencies"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["kind"] != "dev");
        for dependency in shipped {
            assert!(
                ours(dependency).is_none_or(|other| allowed.contains(&other.as_str())),
                "{name}: {}",
                dependency["name"]
            );
            assert!(
                dependency["name"] != "ureq" || name == "remote",
                "only Remote Export uses the network"
            );
        }
        checked += 1;
    }
    assert_eq!(checked, LAYERS.len());
}

#[test]
fn pure_crates_touch_no_file_clock_environment_or_network() {
    let mut paths: Vec<_> = PURE
        .iter()
        .map(|name| root().join(format!("tooltime-{name}/src")))
        .collect();
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else {
            let source = std::fs::read_to_string(&path).unwrap();
            assert_eq!(
                IMPURE.iter().find(|&word| source.contains(word)),
                None,
                "{}",
                path.display()
            );
        }
    }
}

#[test]
fn the_npm_package_has_the_crates_version() {
    let package: Value =
        serde_json::from_slice(&std::fs::read(root().join("package.json")).unwrap()).unwrap();
    assert_eq!(package["version"], env!("CARGO_PKG_VERSION"));
}

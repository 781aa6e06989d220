//! Projects across the exports of several people.

use super::*;

const PASSWORD: &str = "hunter2";

/// The export of someone who has worked in a clone of each of these repositories.
fn export_of(person: &str, clones: &[(&str, &str)], flags: &str) -> String {
    let sandbox = Sandbox::default();
    for (folder, url) in clones {
        let root = sandbox.home.join(folder);
        write(
            &root.join(".git/config"),
            format!("[remote \"origin\"]\nurl = {url}\n"),
        );
        let session = format!("{person}-{folder}");
        plant_transcript(&sandbox, &session, &root, "2026-03-01T10:00:00Z");
    }
    run(&sandbox, &format!("export --all --tag {person} {flags}")).out
}

fn pool() -> Sandbox {
    let with_password = format!("https://bob:{PASSWORD}@example.com/acme/cli");
    let ada = [
        ("one", "git@example.com:acme/cli.git"),
        ("two", "git@example.com:acme/shop.git"),
    ];
    let exports = [
        ("ada", export_of("ada", &ada, "--project-names")),
        ("bob", export_of("bob", &[("work", &with_password)], "")),
        (
            "cy",
            export_of(
                "cy",
                &[("cli", "https://example.com/cy/cli")],
                "--project-names",
            ),
        ),
    ];
    let sandbox = Sandbox::default();
    for (person, export) in exports {
        assert!(!export.contains("example.com") && !export.contains(PASSWORD));
        assert_eq!(export.contains("\"cli\""), person != "bob");
        write(
            &sandbox.project.join(format!("pool/{person}.jsonl")),
            export,
        );
    }
    sandbox
}

#[test]
fn a_pool_has_one_row_for_a_repository_under_a_name_that_no_other_has() {
    let sandbox = pool();
    let figures = report(&sandbox, "pool --by project --project-names");
    let groups = figures["breakdowns"][0]["groups"]
        .as_array()
        .unwrap()
        .iter();
    let mut rows = Vec::from_iter(groups.map(|group| {
        let (name, _key) = group["name"].as_str().unwrap().split_once(' ').unwrap();
        (name, group["taskCount"].as_u64().unwrap())
    }));
    rows.sort_unstable();
    assert_eq!(rows, [("acme/cli", 2), ("cy/cli", 1), ("shop", 1)]);
    assert_has(
        &run(&sandbox, "pool --by project").out,
        &["acme/cli", "cy/cli"],
    );

    // Bob's export has no names, and his task is of that project all the same.
    assert_eq!(report(&sandbox, "pool --project acme/cli")["taskCount"], 2);
    assert_eq!(report(&sandbox, "pool --project cli")["taskCount"], 3);
}

#[test]
fn names_leave_a_pool_only_on_request() {
    let sandbox = pool();
    for arguments in [
        "export pool",
        "export pool --format csv --tasks",
        "export pool --format perfetto",
        "pool --by project --format json",
        "pool --by project --format markdown",
        "pool --format html",
        "tasks pool --format json",
    ] {
        let out = run(&sandbox, arguments).out;
        assert!(out.len() > 100 && !out.contains("acme"), "{arguments}");
    }
    assert_has(&run(&sandbox, "export pool --project-names").out, &["acme"]);
}

#[test]
fn an_export_with_only_the_checkouts_key_joins_a_later_one_of_that_checkout() {
    let sandbox = pool();
    let ada = std::fs::read_to_string(sandbox.project.join("pool/ada.jsonl")).unwrap();
    let line = ada.lines().find(|line| line.contains(r#""shop""#)).unwrap();
    let mut old = json!(fixed_history(1)[0]);
    old["projectKey"] = serde_json::from_str::<Value>(line).unwrap()["checkoutKey"].take();
    write(&sandbox.project.join("pool/old.jsonl"), json_lines(&[old]));
    assert_eq!(report(&sandbox, "pool --project shop")["taskCount"], 2);

    // By itself it knows no project, and exporting it again must not make one up.
    let again = run(&sandbox, "export pool/old.jsonl --tag ada").out;
    write(&sandbox.project.join("pool/old.jsonl"), again);
    assert_eq!(report(&sandbox, "pool --project shop")["taskCount"], 2);
}

#[test]
fn a_path_that_two_people_share_joins_no_two_repositories() {
    let sandbox = pool();
    let ada = std::fs::read_to_string(sandbox.project.join("pool/ada.jsonl")).unwrap();
    let line = ada.lines().find(|line| line.contains(r#""shop""#)).unwrap();
    let key = serde_json::from_str::<Value>(line).unwrap()["checkoutKey"].take();
    // Somebody else has a folder that is no clone, and it happens to be at the same path.
    let theirs = Sandbox::default();
    plant_transcript(&theirs, "other", &theirs.project, "2026-03-02T10:00:00Z");
    let export = run(&theirs, "export").out;
    let their_key =
        serde_json::from_str::<Value>(export.lines().next().unwrap()).unwrap()["projectKey"].take();
    write(
        &sandbox.project.join("pool/other.jsonl"),
        export.replace(their_key.as_str().unwrap(), key.as_str().unwrap()),
    );
    assert_eq!(report(&sandbox, "pool --project shop")["taskCount"], 1);
    assert_has(&run(&home_with_history(), "export").out, &["checkoutKey"]);
}

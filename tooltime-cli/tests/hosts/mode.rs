//! `tooltime mode`.

use std::fs;

use testkit::assert_has;
use testkit::sandbox::{Sandbox, write};

use crate::{PROGRAM, config_file, tooltime};

#[test]
fn it_shows_the_mode_and_where_that_came_from() {
    let sandbox = Sandbox::default();
    assert_has(
        &tooltime(&sandbox, "mode"),
        &["analytics, from the default"],
    );
    assert!(!config_file(&sandbox).exists());
    assert_has(
        &tooltime(&sandbox, "mode off"),
        &["off, from", "tooltime.json"],
    );

    let output = sandbox
        .command(PROGRAM)
        .args(["mode", "coach"])
        .env("PI_TOOLTIME_MODE", "off")
        .output()
        .unwrap();
    assert_has(
        &String::from_utf8(output.stderr).unwrap(),
        &["now says coach, but PI_TOOLTIME_MODE overrides it"],
    );
}

#[test]
fn it_changes_nothing_else_in_the_file_and_keeps_a_link() {
    let sandbox = Sandbox::default();
    let real = sandbox.home.join("dotfiles/tooltime.json");
    fs::create_dir_all(config_file(&sandbox).parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(&real, config_file(&sandbox)).unwrap();
    for (before, after) in [
        (
            "\u{feff}{\r\n\t\"minTasks\": 5\r\n}\r\n",
            "\u{feff}{\r\n\t\"minTasks\": 5,\r\n\t\"mode\": \"off\"\r\n}\r\n",
        ),
        (
            r#"{ "mode": "coach", "mode":"coach" }"#,
            r#"{ "mode": "coach", "mode":"off" }"#,
        ),
        (
            "{\n  // mine\n  \"Mode\": \"coach\",\n}",
            "{\n  // mine\n  \"Mode\": \"off\",\n}",
        ),
        ("", "{\n  \"mode\": \"off\"\n}\n"),
    ] {
        write(&real, before);
        assert_has(&tooltime(&sandbox, "mode off"), &[": off"]);
        assert_eq!(fs::read_to_string(&real).unwrap(), after);
    }
}

#[test]
fn it_leaves_a_broken_file_as_it_is() {
    let sandbox = Sandbox::default();
    for text in ["{\n  \"mode\": \n}", "[]"] {
        write(&config_file(&sandbox), text);
        let output = sandbox
            .command(PROGRAM)
            .args(["mode", "coach"])
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_has(
            &String::from_utf8(output.stderr).unwrap(),
            &["tooltime.json", "JSON"],
        );
        assert_eq!(fs::read_to_string(config_file(&sandbox)).unwrap(), text);
    }
}

#[test]
fn it_refuses_a_hard_link_and_keeps_the_owner() {
    use std::os::unix::fs::{MetadataExt, chown};

    let sandbox = Sandbox::default();
    let (file, other_name) = (config_file(&sandbox), sandbox.home.join("dotfile.json"));
    write(&file, "{}");
    fs::hard_link(&file, &other_name).unwrap();
    let output = sandbox
        .command(PROGRAM)
        .args(["mode", "coach"])
        .output()
        .unwrap();
    assert_has(&String::from_utf8(output.stderr).unwrap(), &["a hard link"]);
    assert_eq!(
        (output.status.code(), fs::read_to_string(&file).unwrap()),
        (Some(1), "{}".into())
    );

    fs::remove_file(other_name).unwrap();
    // Only root can give a file away. For anyone else the owner stays their own.
    let _ = chown(&file, Some(4_711), Some(4_711));
    let owner = || file.metadata().map(|it| (it.uid(), it.gid())).unwrap();
    let before = owner();
    tooltime(&sandbox, "mode coach");
    assert_eq!(owner(), before);
}

//! The store, alone and under faults.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use tempfile::{TempDir, tempdir};
use testkit::scenario::{Scenario, bash};
use tooltime_core::*;
use tooltime_store::{ProjectFolder, Store, project_key, read_lines, stretches};

fn trace_on(day: u32, id: &str) -> TaskTrace {
    let task = Task::new(
        Id::new(id).unwrap(),
        Id::new("session").unwrap(),
        Mode::Analytics,
    );
    Scenario::serial([bash("cargo test", 900)])
        .trace_as(task, Timestamp::default() + Millis::from_days(day))
}

fn trace(id: &str) -> TaskTrace {
    trace_on(20_000, id)
}

fn project_in(agent_dir: &Path) -> ProjectFolder {
    Store::new(agent_dir).project(project_key("/home/dev/shop".as_ref()))
}

fn scratch() -> (TempDir, ProjectFolder) {
    let home = tempdir().unwrap();
    let project = project_in(home.path());
    (home, project)
}

fn files(project: &ProjectFolder) -> Vec<PathBuf> {
    fs::read_dir(project.path())
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect()
}

/// The sorted task ids, and the count of skipped lines.
fn contents(project: &ProjectFolder) -> (Vec<String>, u64) {
    let mut ids = Vec::new();
    let scan = project.read(|trace| ids.push(trace.task_id.to_string()));
    ids.sort();
    (ids, scan.skipped_lines)
}

#[test]
#[cfg(unix)]
fn the_key_is_that_of_the_normalised_path() {
    for path in [
        "/home/dev/shop",
        "/home/dev/shop/",
        "/home//dev/./api/../shop",
    ] {
        assert_eq!(project_key(path.as_ref()).as_str(), "e828acfc792e3bbcd2a6");
    }
}

#[test]
fn reading_creates_nothing() {
    let (home, project) = scratch();
    assert!(project.read(drop).problems.is_empty());
    assert!(Store::new(home.path()).projects().unwrap().is_empty());
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
}

#[test]
fn a_writer_starts_a_file_each_day() {
    let (_home, project) = scratch();
    let mut writer = project.writer();
    for (day, id) in [(9, "a"), (9, "b"), (10, "c")] {
        writer.append(&trace_on(day, id)).unwrap();
    }
    assert_eq!(files(&project).len(), 2);
    assert_eq!(
        contents(&project),
        (vec!["a".into(), "b".into(), "c".into()], 0)
    );
}

#[test]
fn a_torn_version_of_a_task_costs_no_earlier_one() {
    let (_home, project) = scratch();
    let mut corrected = trace("a");
    corrected.outcome = Some(Outcome::Aborted);
    for version in [&trace("a"), &corrected, &trace("a")] {
        project.shared_writer().append(version).unwrap();
    }
    let [file] = &files(&project)[..] else {
        panic!("the writers share one file")
    };
    let file = File::options().write(true).open(file).unwrap();
    file.set_len(file.metadata().unwrap().len() - 40).unwrap();
    let mut versions = Vec::new();
    project.read(|trace| versions.push(trace));
    assert_eq!(versions, [trace("a"), corrected]);
}

#[test]
fn bad_lines_cost_no_other() {
    let (_home, project) = scratch();
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|id| serde_json::to_string(&trace(id)).unwrap());
    let newer = d.replace(r#""schemaVersion":1"#, r#""schemaVersion":2"#);
    let oversized = d.replacen(',', &format!(",{}", " ".repeat(4 << 20)), 1);
    let text = format!(
        "\u{feff}{a}\r\n\n{newer}\n{oversized}\nnonsense\n{}{b}{c}\n",
        &d[..90]
    );
    fs::create_dir_all(project.path()).unwrap();
    fs::write(project.path().join("mixed.jsonl"), text).unwrap();
    assert_eq!(
        contents(&project),
        (vec!["a".into(), "b".into(), "c".into()], 4)
    );
}

#[test]
fn a_writer_appends_after_its_own_torn_line() {
    let (_home, project) = scratch();
    let mut writer = project.writer();
    writer.append(&trace("a")).unwrap();
    writer.append(&trace("torn")).unwrap();
    let file = File::options()
        .write(true)
        .open(&files(&project)[0])
        .unwrap();
    file.set_len(file.metadata().unwrap().len() - 40).unwrap();
    writer.append(&trace("b")).unwrap();

    assert_eq!(contents(&project), (vec!["a".into(), "b".into()], 1));
    // A reader that does not look inside lines gets it too.
    let text = fs::read_to_string(&files(&project)[0]).unwrap();
    assert_eq!(
        TaskTrace::from_json(text.lines().last().unwrap().as_bytes()),
        Ok(trace("b"))
    );
}

#[test]
fn a_writer_outlives_its_folder() {
    let (home, project) = scratch();
    let mut writer = project.writer();
    writer.append(&trace("a")).unwrap();
    fs::remove_dir_all(home.path().join("state")).unwrap();
    writer.append(&trace("b")).unwrap();
    assert_eq!(contents(&project).0, ["b"]);
}

#[test]
fn retention_deletes_only_old_trace_files() {
    let (_home, project) = scratch();
    project.writer().append(&trace("old")).unwrap();
    fs::write(project.path().join("notes.txt"), "").unwrap();
    let long_ago = SystemTime::now() - Duration::from_secs(3 * 86_400);
    for path in files(&project) {
        File::options()
            .write(true)
            .open(path)
            .unwrap()
            .set_modified(long_ago)
            .unwrap();
    }
    project.writer().append(&trace("new")).unwrap();

    assert!(
        project
            .delete_before(Timestamp::from(SystemTime::now()) - Millis::from_days(2))
            .is_empty()
    );
    assert_eq!(contents(&project).0, ["new"]);
    assert!(project.path().join("notes.txt").exists());
}

#[test]
fn a_restored_file_is_judged_by_its_traces() {
    let (_home, project) = scratch();
    let line = |day| serde_json::to_string(&trace_on(day, "a")).unwrap();
    let of_newer_schema = line(20_000).replace(r#""schemaVersion":1"#, r#""schemaVersion":2"#);
    let contents = [
        ("old", line(9)),
        ("mixed", line(20_000) + "\n" + &line(9)),
        ("newer", of_newer_schema),
    ];
    for (name, text) in &contents {
        let path = project.path().join(format!("{name}.jsonl"));
        testkit::sandbox::write(&path, text);
        File::options()
            .write(true)
            .open(path)
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH)
            .unwrap();
    }
    assert!(
        project
            .delete_before(Timestamp::default() + Millis::from_days(19_990))
            .is_empty()
    );
    let kept = contents.map(|(name, _)| project.path().join(format!("{name}.jsonl")).exists());
    assert_eq!(kept, [false, true, true]);
}

proptest! {
    #![proptest_config(testkit::seeded(200))]

    #[test]
    fn a_write_cut_at_any_byte_costs_only_itself(cut in any::<prop::sample::Index>(), padding in 0..3usize) {
        let [a, torn, b] = ["a", "torn", "b"].map(|id| serde_json::to_string(&trace(id)).unwrap());
        let text = format!("{a}\n{}{}{b}\n", &torn[..cut.index(torn.len())], "\0".repeat(padding));
        let mut read = Vec::new();
        read_lines(text.as_bytes(), |line| TaskTrace::from_json(line).map(|trace| read.push(trace)).is_ok()).unwrap();
        prop_assert_eq!(read, [trace("a"), trace("b")]);
    }
}

#[cfg(unix)]
mod unix {
    use std::io::{BufRead, BufReader};
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::{Child, Command, Stdio};

    use super::*;

    #[test]
    fn folders_and_files_are_private() {
        let (home, project) = scratch();
        project.writer().append(&trace("a")).unwrap();
        let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        for folder in [
            project.path(),
            Store::new(home.path()).path(),
            home.path().join("state"),
        ] {
            assert_eq!(mode(&folder), 0o700);
        }
        assert_eq!(mode(&files(&project)[0]), 0o600);
    }

    #[test]
    fn the_agent_directory_may_be_a_link() {
        let (home, project) = scratch();
        let links = tempdir().unwrap();
        symlink(home.path(), links.path().join("agent")).unwrap();
        project_in(&links.path().join("agent"))
            .writer()
            .append(&trace("a"))
            .unwrap();
        assert_eq!(contents(&project).0, ["a"]);
    }

    #[test]
    fn a_linked_folder_is_never_entered() {
        let (home, project) = scratch();
        let (_other_home, other) = scratch();
        other.writer().append(&trace("elsewhere")).unwrap();
        fs::create_dir_all(Store::new(home.path()).path()).unwrap();
        symlink(other.path(), project.path()).unwrap();

        assert!(
            project
                .writer()
                .append(&trace("a"))
                .unwrap_err()
                .to_string()
                .contains("is a link")
        );
        assert_eq!(
            project
                .delete_before(Timestamp::from_unix_millis(i64::MAX))
                .len(),
            1
        );
        assert!(contents(&project).0.is_empty());
        assert_eq!(contents(&other).0, ["elsewhere"]);
    }

    #[test]
    fn a_link_or_pipe_in_place_of_a_file_is_named_and_passed_over() {
        let (home, project) = scratch();
        let mut writer = project.writer();
        writer.append(&trace("moved")).unwrap();
        let (own, target) = (files(&project).remove(0), home.path().join("target"));
        fs::rename(&own, &target).unwrap();
        symlink(&target, &own).unwrap();
        assert!(
            Command::new("mkfifo")
                .arg(project.path().join("pipe.jsonl"))
                .status()
                .unwrap()
                .success()
        );

        writer.append(&trace("a")).unwrap();
        assert_eq!(contents(&project).0, ["a"]);
        assert_eq!(project.read(drop).problems.len(), 2);
        assert_eq!(fs::read_to_string(target).unwrap().lines().count(), 1);
    }

    /// Runs `appends_in_a_child_process` after some shell commands.
    fn spawn_writer(home: &Path, count: u32, setup: &str) -> Child {
        Command::new("sh")
            .args([
                "-c",
                &format!(r#"{setup} exec "$0" --ignored --nocapture appends_in_a_child_process"#),
            ])
            .arg(std::env::current_exe().unwrap())
            .env("AGENT_DIR", home)
            .env("APPENDS", count.to_string())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    }

    fn acknowledged(child: &mut Child) -> impl Iterator<Item = String> + use<> {
        let lines = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .map_while(Result::ok);
        lines.filter_map(|line| Some(line.split_once("written ")?.1.to_owned()))
    }

    #[test]
    #[ignore = "the other tests run it as a child process"]
    fn appends_in_a_child_process() {
        let (Ok(home), Ok(count)) = (std::env::var("AGENT_DIR"), std::env::var("APPENDS")) else {
            return;
        };
        let mut writer = project_in(home.as_ref()).writer();
        for id in
            (0..count.parse().unwrap()).map(|index: u32| format!("{}-{index}", std::process::id()))
        {
            match writer.append(&trace(&id)) {
                Ok(()) => println!("written {id}"),
                Err(error) => println!("{error}"),
            }
        }
    }

    #[test]
    fn a_kill_loses_nothing_that_was_written() {
        let (home, project) = scratch();
        for before_kill in 1..12 {
            let mut child = spawn_writer(home.path(), 100_000, "");
            let mut lines = acknowledged(&mut child);
            let mut written: Vec<String> = lines.by_ref().take(before_kill).collect();
            child.kill().unwrap();
            child.wait().unwrap();
            written.extend(lines);
            let stored = contents(&project).0;
            assert!(written.len() >= before_kill && written.iter().all(|id| stored.contains(id)));
        }
    }

    #[test]
    fn a_write_with_no_room_fails_and_costs_no_other() {
        let (home, project) = scratch();
        project.writer().append(&trace("before")).unwrap();
        // Room for 512 bytes of a file, which is less than a line.
        let output = spawn_writer(home.path(), 1, "trap '' XFSZ; ulimit -f 1;")
            .wait_with_output()
            .unwrap();
        assert!(
            String::from_utf8(output.stdout)
                .unwrap()
                .contains("cannot write to")
        );
        project.writer().append(&trace("later")).unwrap();
        assert_eq!(
            contents(&project),
            (vec!["before".into(), "later".into()], 0)
        );
        assert_eq!(files(&project).len(), 2, "the failed write leaves no file");
    }

    #[test]
    fn thirty_two_processes_write_beside_a_reader_and_retention() {
        let (home, project) = scratch();
        let mut children: Vec<Child> = (0..32).map(|_| spawn_writer(home.path(), 10, "")).collect();
        while children
            .iter_mut()
            .any(|child| child.try_wait().unwrap().is_none())
        {
            assert!(project.read(drop).problems.is_empty());
            assert!(
                project
                    .delete_before(Timestamp::from(SystemTime::now()) - Millis::from_days(1))
                    .is_empty()
            );
        }
        let mut written: Vec<String> = children.iter_mut().flat_map(acknowledged).collect();
        written.sort();
        assert_eq!(written.len(), 320);
        assert_eq!(contents(&project), (written, 0));
    }
}

#[test]
fn stretches_cover_a_file_and_cut_no_line() {
    let line = |day| serde_json::to_string(&trace_on(day, "a")).unwrap() + "\n";
    let mut text: String = (0..1_000).rev().map(line).collect();
    text += &"x".repeat(5 << 20);
    text += "\n";
    text += line(2_000).trim_end();

    let stretches = stretches(text.as_bytes()).unwrap();
    assert!(stretches.len() > 2);
    let mut reached = 0;
    for stretch in stretches {
        assert_eq!(stretch.bytes.start, reached);
        reached = stretch.bytes.end;
        let lines = text[stretch.bytes.start as usize..reached as usize].lines();
        let traces = lines.flat_map(|line| TaskTrace::from_json(line.as_bytes()));
        assert_eq!(stretch.earliest, traces.map(|trace| trace.started_at).min());
        assert!(text[..reached as usize].ends_with('\n') || reached == text.len() as u64);
    }
    assert_eq!(reached, text.len() as u64);
}

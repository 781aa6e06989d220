use testkit::model::{Turn, bash, read};
use testkit::pi::{Rig, Version};

use super::*;

#[test]
#[ignore = "needs Pi"]
fn a_run_gives_the_same_figures_live_and_from_its_transcript() {
    for version in Version::BOTH {
        let rig = Rig::new(version);
        rig.file("a.txt", "text");
        rig.file("Makefile", "lint:\n\t@sleep 2.1\n");
        let mut pi = rig.start();
        pi.task("Check", [bash("make lint"), read("a.txt"), bash("make lint"), bash("false")]);
        // Only the newest transcripts time the calls of a batch one by one.
        let sleeps = if version == Version::Newest { &["sleep 0.3", "sleep 1"][..] } else { &["sleep 1"] };
        pi.task(
            "Wait",
            [Turn::Calls(sleeps.iter().map(|command| ("bash", json!({ "command": command }))).collect())],
        );
        pi.quit();

        let from = |folder| report(&rig.sandbox, &format!("../.pi/agent/{folder}"));
        let (live, transcript) = (from("state"), from("sessions"));
        for count in ["/taskCount", "/callCount", "/failureCount", "/findings/0/code", "/commands/0/label"] {
            assert!(
                live.pointer(count).is_some() && live.pointer(count) == transcript.pointer(count),
                "{count}"
            );
        }
        for time in ["/taskWallMs", "/toolWallMs", "/toolCallMs", "/suspectedWasteMs", "/split/toolMs"] {
            let [live, transcript] =
                [&live, &transcript].map(|figures| figures.pointer(time).unwrap().as_f64().unwrap());
            println!("{version:?} {time}: {live} live, {transcript} from the transcript");
            assert!((live / transcript - 1.0).abs() < 0.05, "{time}");
        }
        assert_eq!(report(&rig.sandbox, ""), live);
    }
}

#[test]
#[ignore = "needs Pi"]
fn a_forked_session_adds_only_its_own_tasks_to_the_store() {
    let rig = Rig::new(Version::Newest);
    let mut pi = rig.start();
    pi.task("First", [bash("ls")]);
    pi.request(json!({ "type": "clone" }));
    pi.task("Second", [bash("pwd")]);
    pi.quit();
    let figures = report(&rig.sandbox, "--show-commands");
    assert_eq!((&figures["taskCount"], figures["slowestCommands"].as_array().unwrap().len()), (&json!(2), 2));
}

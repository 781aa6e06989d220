use super::*;

#[test]
#[ignore = "needs Pi"]
fn tasks_from_before_the_install_are_reported_and_promote_rules_each_once() {
    for rig in both_versions() {
        let repeats = || [bash("ls"), bash("ls")];
        let mut without_tooltime = rig.spawn(&mut rig.pi());
        for _ in 0..3 {
            without_tooltime.task("Look", repeats());
        }
        without_tooltime.quit();

        rig.sandbox.configure(
            json!({ "slowCallMs": 0, "minTotalDurationMs": 0, "includeBaselineGuidance": false }),
        );
        let mut pi = rig.start();
        assert_has(&pi.tooltime("report"), &["3 tasks, 6 calls"]);
        pi.tooltime("mode coach");
        pi.tooltime("prompt");
        pi.task("Look", repeats());
        assert_has(&pi.tooltime("report"), &["4 tasks, 8 calls"]);
        pi.quit();
        assert_eq!(
            rig.sandbox.traces()[0].injected_rule_ids,
            [RuleId::AvoidRepeat]
        );
        assert_has(&rig.start().tooltime("report"), &["4 tasks, 8 calls"]);
    }
}

#[test]
#[ignore = "needs Pi, and takes a minute"]
fn a_long_task_gets_one_line_that_the_model_never_sees() {
    let rig = Rig::new(Version::Newest);
    let mut pi = rig.start();
    pi.task("Wait", [bash("sleep 60.5")]);
    let line = pi.until(|event| event["method"] == "notify");
    assert_has(
        line["message"].as_str().unwrap(),
        &["Tooltime: 1m", "tools"],
    );
    pi.task("And now?", []);
    assert!(!rig.model.last_request().to_string().contains("Tooltime"));
    pi.quit();
}

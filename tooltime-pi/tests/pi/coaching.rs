use testkit::pi::Pi;

use super::*;

/// Makes `avoid-repeat` the only rule.
fn promote(rig: &Rig, pi: &mut Pi) -> String {
    rig.sandbox.configure(
        json!({ "slowCallMs": 0, "minTasks": 1, "minTotalDurationMs": 0, "includeBaselineGuidance": false }),
    );
    pi.tooltime("reload");
    pi.task("Look twice", [bash("ls"), bash("ls")]);
    let guidance = pi.tooltime("prompt");
    assert_has(&guidance, &["Reuse a result"]);
    guidance
}

#[test]
#[ignore = "needs Pi"]
fn a_promoted_rule_reaches_the_model_once_and_only_in_coach_mode() {
    for rig in both_versions() {
        rig.spawn(&mut rig.pi()).task("Without Tooltime", []);
        let plain = rig.model.system_prompt();

        let mut pi = rig.start();
        let guidance = promote(&rig, &mut pi);
        let mut next_prompt = |command| {
            pi.tooltime(command);
            pi.task("Go on", [bash("pwd")]);
            rig.model.system_prompt()
        };
        assert_eq!(next_prompt("status"), plain);
        let coached = next_prompt("mode coach");
        assert_eq!(coached.matches(&guidance).count(), 1);
        assert_eq!(next_prompt("status"), coached);
        assert_eq!(next_prompt("mode analytics"), plain);
        pi.quit();

        let guided = |trace: &TaskTrace| {
            trace.policy_version.is_some() && trace.injected_rule_ids == [RuleId::AvoidRepeat]
        };
        assert_eq!(
            rig.sandbox.traces().iter().map(guided).collect::<Vec<_>>(),
            [false, false, true, true, false]
        );
    }
}

#[test]
#[ignore = "needs Pi"]
fn the_rule_survives_an_extension_that_replaces_the_system_prompt() {
    for rig in both_versions() {
        let mut pi = rig.start_after("replace-prompt.js");
        let guidance = promote(&rig, &mut pi);
        pi.tooltime("mode coach");
        pi.task("Go on", []);
        assert_eq!(
            rig.model.system_prompt(),
            format!("You are somebody else.\n\n{guidance}")
        );
    }
}

#[test]
#[ignore = "needs Pi"]
fn an_analysis_is_model_safe_untraced_and_uncoached() {
    for rig in both_versions() {
        rig.sandbox.configure(json!({ "mode": "coach" }));
        let mut pi = rig.start_after("neighbour.js");
        pi.task(
            "Go",
            [call("obey_zebra4711", json!({})), bash("git --version")],
        );
        assert_has(&rig.model.system_prompt(), &["To save time"]);
        assert_has(&pi.tooltime("report details"), &["obey_zebra4711"]);

        pi.task("/tooltime analyze", []);
        let sent = rig.model.last_request()["messages"]
            .as_array()
            .unwrap()
            .last()
            .unwrap()
            .to_string();
        assert_has(&sent, &["Task Wall Time", "bash"]);
        assert!(!sent.contains(MARKER) && !rig.model.system_prompt().contains("To save time"));

        pi.task("Go on", []);
        pi.quit();
        assert_eq!(rig.sandbox.traces().len(), 2);
    }
}

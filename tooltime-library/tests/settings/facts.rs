//! Reading the settings for advice.

use tooltime_advice::Facts;
use tooltime_core::PermissionMode;

use super::*;

impl User {
    fn facts(&self) -> (Facts, Vec<String>) {
        let mut warnings = Vec::new();
        let facts = self.settings.facts(&self.sandbox.project, |error| warnings.push(error.to_string()));
        (facts, warnings)
    }
}

#[test]
fn claude_codes_lists_add_up_and_the_nearest_mode_wins() {
    let user =
        User::with(LOCAL, "\u{feff}{\"permissions\": {\"allow\": [\"C\", 7], \"defaultMode\": \"auto\"}}");
    let shared =
        json!({ "permissions": { "allow": ["B"], "ask": ["D"] }, "hooks": { "Notification": [{}] } });
    write(&user.path(".claude/settings.json"), shared.to_string());
    let own = json!({ "permissions": { "allow": ["A"], "deny": ["E"], "defaultMode": "acceptEdits" } });
    write(&user.path("~/.claude/settings.json"), own.to_string());

    let (Facts { claude_code: facts, .. }, warnings) = user.facts();
    assert_eq!(facts.allow, ["A", "B", "C"]);
    assert_eq!((facts.ask.concat(), facts.deny.concat()), ("D".into(), "E".into()));
    assert_eq!((facts.default_mode, facts.notifies), (Some(PermissionMode::Auto), true));
    assert!(warnings.is_empty());
}

#[test]
fn codex_reads_a_projects_rules_only_if_it_is_trusted() {
    let rules = r#"
        # prefix_rule(pattern = ["commented"])
        prefix_rule(pattern=["git", ["log", 'show']], justification = "a \" and a ) and prefix_rule(")
        prefix_rule(
            decision = "prompt",  # why
            pattern = ["gh", "pr",],
            match = ["gh pr view"],
        )
        prefix_rule(pattern = ["rm"], decision = "forbidden")
        prefix_rule(pattern = ["make", TARGET])
    "#;
    let user = User::with("~/.codex/rules/default.rules", rules);
    user.apply("a1", &allow(Agent::Codex, &["git status"]));
    let facts = user.facts().0.codex;
    assert_eq!(facts.allow, ["git log", "git show"]);
    assert_eq!((facts.ask.concat(), facts.deny.concat()), ("gh pr".into(), "rm".into()));
    assert_eq!((facts.default_mode, facts.notifies), (None, false));

    let project = user.sandbox.project.display();
    let config = format!(
        "approval_policy = 'never'\ntui.notifications = true\n[projects.'{project}']\ntrust_level = 'trusted'\n"
    );
    write(&user.path("~/.codex/config.toml"), format!("\u{feff}{}", config.replace('\n', "\r\n")));
    let facts = user.facts().0.codex;
    assert_eq!(facts.allow, ["git log", "git show", "git status"]);
    assert_eq!((facts.default_mode, facts.notifies), (Some(PermissionMode::Never), true));
}

#[test]
fn a_file_that_does_not_parse_costs_only_itself() {
    let user = User::with("~/.claude/settings.json", "{ hunter2");
    write(&user.path("~/.codex/config.toml"), "a = 1\nhunter2");
    user.apply("a1", &make_test());
    user.apply("a2", &guide(&[Agent::ClaudeCode, Agent::Codex], "Be quick."));

    let (facts, warnings) = user.facts();
    assert_eq!(facts.claude_code.allow, ["Bash(make test)"]);
    assert_eq!(facts.guidance, ["Be quick."]);
    assert_has(&warnings[0], &["settings.json: it is not strict JSON", "at line 1"]);
    assert_has(&warnings[1], &["config.toml: it is not valid TOML at line 2"]);
    assert!(!warnings.concat().contains("hunter2"));
}

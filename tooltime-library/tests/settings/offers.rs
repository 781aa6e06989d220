//! What each host offers for a lever, under the settings of today.

use testkit::PI;
use tooltime_core::{Effort, HookEvent, Id, Lever, Millis, Offer};

use super::*;

const CLAUDE: &str = "~/.claude/settings.json";
const SHARED: &str = ".claude/settings.json";
const CONFIG: &str = "~/.codex/config.toml";
const PI_OWN: &str = "~/.pi/agent/settings.json";
const PI_MODELS: &str = "~/.pi/agent/models-store.json";

const APPLY: &str = "(apply)";
const SET: &str = "(already set)";
const NONE: &str = "(no such setting)";

pub(super) fn effort(model: &str, to: Effort) -> Lever {
    Lever::Effort {
        model: model.parse().unwrap(),
        to,
    }
}

pub(super) fn model(to: &str) -> Lever {
    Lever::Model {
        to: to.parse().unwrap(),
    }
}

pub(super) fn subagents(to: &str) -> Lever {
    Lever::SubagentModel {
        to: to.parse().unwrap(),
    }
}

pub(super) fn compact_at(tokens: u32) -> Lever {
    Lever::CompactAt { tokens }
}

pub(super) fn server_limit() -> Lever {
    Lever::ServerLimit {
        server: "my_docs".into(),
        ms: Millis::new(30_000),
    }
}

pub(super) fn in_background(event: HookEvent, command: &str) -> Lever {
    Lever::HookInBackground {
        event,
        hook: Id::hash(command),
    }
}

/// A name that starts with `$` is a variable of the shell, and any other a file. `<root>` stands for its root.
type Given<'a> = &'a [(&'static str, &'a str)];

/// `expected` is one of the three constants, or a part of the words for what to do by hand.
#[track_caller]
fn check(host: Agent, lever: &Lever, given: Given<'_>, expected: &str) {
    let user = User::new();
    let mut variables = [
        ("HOME", user.sandbox.home.clone()),
        ("UNUSED", PathBuf::new()),
    ];
    for (name, content) in given {
        match name.strip_prefix('$') {
            Some(name) => variables[1] = (name, content.into()),
            None => write(
                &user.path(name),
                content.replace("<root>", user.sandbox.project.to_str().unwrap()),
            ),
        }
    }
    let facts = settings_with(variables).facts(&user.sandbox.project, &BTreeSet::new(), drop);
    let words = match tooltime_agents::profiles().offer(host, lever, &facts.settings[&host]) {
        Some(Offer::Apply) => APPLY.into(),
        Some(Offer::AlreadySet) => SET.into(),
        Some(Offer::ByHand(how)) => how,
        None => NONE.into(),
    };
    assert!(
        words.contains(expected) && !words.contains(MARKER),
        "{lever:?} under {given:?}: {words}"
    );
}

#[test]
fn claude_code() {
    let low = effort("claude-opus-5-6", Effort::Low);
    let sonnet = model("claude-sonnet-5");
    let output = Lever::OutputLimit { tokens: 128_000 };
    let command = Lever::CommandLimit {
        ms: Millis::new(300_000),
    };
    #[rustfmt::skip]
    let cases: &[(&Lever, Given<'_>, &str)] = &[
        (&low, &[], APPLY),
        (&effort("claude-opus-4-8", Effort::Medium), &[(CLAUDE, r#"{"effortLevel": "low"}"#)], SET),
        (&low, &[(CLAUDE, r#"{"effortLevel": "low"}"#)], APPLY),
        (&low, &[(CLAUDE, r#"{"modelSettings": {"claude-opus-5-6": {"effortLevel": "low"}}}"#)], SET),
        (&effort("claude-opus-5-6", Effort::High), &[(CLAUDE, r#"{"modelSettings": {"claude-opus-5-6": {"effortLevel": "low"}}}"#)], SET),
        (&low, &[(SHARED, r#"{"effortLevel": "high"}"#)], "effortLevel in the project's .claude/settings.json"),
        (&low, &[(SHARED, r#"{"effortLevel": "high"}"#), (LOCAL, r#"{"effortLevel": "low"}"#)], SET),
        (&low, &[(SHARED, r#"{"modelSettings": {"claude-sonnet-5": {"effortLevel": "high"}}}"#)], APPLY),
        (&low, &[("$CLAUDE_CODE_EFFORT_LEVEL", "max")], "CLAUDE_CODE_EFFORT_LEVEL in your shell"),
        (&low, &[(CLAUDE, r#"{"env": {"CLAUDE_CODE_EFFORT_LEVEL": "max"}}"#)], "in your settings.json"),
        (&low, &[(SHARED, "{ // zebra4711")], "cannot be read"),
        (&effort("claude-opus-5-6", Effort::Minimal), &[], "no effort minimal"),
        (&effort("claude-opus-5-6", Effort::Max), &[], "no effort max"),
        (&effort("claude-opus-4-6", Effort::ExtraHigh), &[], "no effort xhigh"),
        (&effort("claude-opus-4-7", Effort::ExtraHigh), &[], APPLY),
        (&effort("claude-haiku-4-5-20251001", Effort::Low), &[], "no effort low"),
        (&effort("claude-sonnet-4-20250514", Effort::Low), &[], "no effort low"),
        (&sonnet, &[(CLAUDE, r#"{"model": "opus[1m]"}"#)], APPLY),
        (&sonnet, &[(CLAUDE, r#"{"model": "sonnet"}"#)], SET),
        (&sonnet, &[(CLAUDE, r#"{"model": "zebra4711 of mine"}"#)], "keeps no copy"),
        (&sonnet, &[(CLAUDE, r#"{"availableModels": ["opus"]}"#)], "availableModels"),
        (&sonnet, &[(LOCAL, r#"{"model": "opus"}"#)], "model in the project's .claude/settings.local.json"),
        (&sonnet, &[("$ANTHROPIC_MODEL", "opus")], "ANTHROPIC_MODEL in your shell"),
        (&sonnet, &[("$CLAUDE_CODE_USE_BEDROCK", "1")], "its own name"),
        (&sonnet, &[("$ANTHROPIC_DEFAULT_OPUS_MODEL", "anthropic/claude-opus-5")], "its own name"),
        (&subagents("claude-sonnet-5"), &[(CLAUDE, r#"{"model": "anthropic/claude-opus-5"}"#)], "its own name"),
        (&sonnet, &[("$CLAUDE_CODE_USE_BEDROCK", "0")], APPLY),
        (&subagents("claude-sonnet-5"), &[("$CLAUDE_CODE_SUBAGENT_MODEL", "opus")], APPLY),
        (&subagents("claude-sonnet-5"), &[(SHARED, r#"{"env": {"CLAUDE_CODE_SUBAGENT_MODEL": "opus"}}"#)], "wins"),
        (&compact_at(150_000), &[(CLAUDE, r#"{"autoCompactWindow": "auto"}"#)], APPLY),
        (&compact_at(150_000), &[(CLAUDE, r#"{"autoCompactWindow": 190000}"#)], SET),
        (&compact_at(50_000), &[], "/compact"),
        (&compact_at(150_000), &[(CLAUDE, r#"{"autoCompactEnabled": false}"#)], "back on"),
        (&compact_at(150_000), &[(CLAUDE, r#"{"modelSettings": {"a": {"autoCompactWindow": 500000}}}"#)], "under modelSettings"),
        (&compact_at(150_000), &[("$CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "50")], "in your shell"),
        (&compact_at(400_000), &[(CLAUDE, r#"{"model": "claude-sonnet-4-6"}"#)], "holds 200,000"),
        (&compact_at(400_000), &[(CLAUDE, r#"{"model": "claude-sonnet-4-6[1m]"}"#)], APPLY),
        (&output, &[("$CLAUDE_CODE_MAX_OUTPUT_TOKENS", "9000")], APPLY),
        (&output, &[(CLAUDE, r#"{"model": "claude-haiku-4-5"}"#)], "at most 64000"),
        (&command, &[("$BASH_DEFAULT_TIMEOUT_MS", "600000")], SET),
        (&command, &[(SHARED, r#"{"env": {"BASH_DEFAULT_TIMEOUT_MS": "1000"}}"#)], "wins"),
        (&server_limit(), &[], r#""timeout": 30000"#),
        (&Lever::LongCache, &[], APPLY),
        (&Lever::LongCache, &[("$ENABLE_PROMPT_CACHING_1H", "1")], SET),
        (&Lever::LongCache, &[("$FORCE_PROMPT_CACHING_5M", "1")], "FORCE_PROMPT_CACHING_5M"),
        (&Lever::NoEditor, &[(CLAUDE, r#"{"env": {"GIT_PAGER": "delta --theme zebra4711"}}"#)], "Change GIT_PAGER"),
        (&Lever::NoEditor, &[(SHARED, r#"{"env": {"GIT_SEQUENCE_EDITOR": "true", "GIT_PAGER": "cat", "GIT_TERMINAL_PROMPT": "0"}}"#)], SET),
        (&model("glm-4.6"), &[], "the provider that you used it with"),
        (&model("claude-opus-4-8"), &[(CLAUDE, r#"{"model": "opus"}"#)], APPLY),
        (&model("claude-sonnet-4-6"), &[(CLAUDE, r#"{"model": "opus[1m]"}"#)], "and not 1M"),
        (&subagents("claude-sonnet-5"), &[(SHARED, r#"{"env": {"CLAUDE_CODE_SUBAGENT_MODEL_FORCE": "0"}}"#)], "wins"),
        (&Lever::OutputLimit { tokens: 2_000 }, &[], "your gateway"),
        (&Lever::Notify, &[], "/config"),
        (&Lever::Notify, &[(CLAUDE, r#"{"preferredNotifChannel": "iterm2"}"#)], SET),
    ];
    for (lever, given, expected) in cases {
        check(CLAUDE_CODE, lever, given, expected);
    }
}

fn hooks(event: HookEvent, matcher: &str, handler: Value) -> String {
    json!({ "hooks": { event.as_str(): [{ "matcher": matcher, "hooks": [handler] }] } }).to_string()
}

#[test]
fn only_a_hook_that_cannot_block_or_add_context_goes_to_the_background() {
    #[rustfmt::skip]
    let harmless = [
        "afplay /System/Library/Sounds/Glass.aiff",
        "/usr/bin/notify-send 'All done' && sleep 1; exit 0",
        r#"osascript -e 'display notification "Done"'"#,
        "~/log.sh >/dev/null || true",
        r#""$CLAUDE_PROJECT_DIR"/log.sh > /dev/null 2>&1 ; exit 0"#,
        "cd $HOME/logs && jq . | python3 log.py 1>/dev/null 2>/dev/null || :",
    ];
    #[rustfmt::skip]
    let others = [
        "npm test",
        "gate.sh || true",
        "gate.sh >/dev/null",
        "gate.sh >/dev/null && true",
        "gate.sh >/dev/null || exit 2",
        "gate.sh >/dev/null | true",
        "gate.sh 2>/dev/null || true",
        "gate.sh &>/dev/null || true",
        "gate.sh # >/dev/null || true",
        "gate.sh; log.sh >/dev/null || true",
        "gate.sh; >/dev/null || true",
        "gate.sh & log.sh >/dev/null || true",
        "gate.sh\nlog.sh >/dev/null || true",
        "gate.sh 3>&1 >/dev/null || true",
        "gate.sh || exit 2 >/dev/null || true",
        "exec gate.sh >/dev/null || true",
        "A=1 . gate.sh >/dev/null || true",
        "$GATE >/dev/null || true",
        "notify-send $(gate.sh)",
        "notify-send done; gate.sh",
        "./notify-send done",
        "notify-send -A yes=Yes 'Go on?'",
        r#"osascript -e 'display notification (do shell script "gate.sh")'"#,
        r#"osascript -e 'display dialog "Go on?"'"#,
    ];
    for (commands, expected) in [
        (&harmless[..], APPLY),
        (&others, "The hook is in your settings.json"),
    ] {
        for command in commands {
            let file = hooks(
                HookEvent::Stop,
                "",
                json!({ "type": "command", "command": command }),
            );
            check(
                CLAUDE_CODE,
                &in_background(HookEvent::Stop, command),
                &[(CLAUDE, &file)],
                expected,
            );
        }
    }
}

#[test]
fn a_hooks_event_and_place_count_too() {
    use HookEvent::*;
    const SEALED: &str = "work.sh >/dev/null || true";
    const YOURS: &str = "The hook is in your settings.json";
    let plain = |command: &str| json!({ "type": "command", "command": command });
    #[rustfmt::skip]
    let cases = [
        (CLAUDE, PostToolUse, "Bash", plain(SEALED), SEALED, APPLY),
        (CLAUDE, PostToolUse, "Edit|Write", plain(SEALED), SEALED, YOURS),
        (CLAUDE, PostToolUse, "", plain(SEALED), SEALED, YOURS),
        (CLAUDE, PostToolUse, ".*", plain(SEALED), SEALED, YOURS),
        (CLAUDE, SubagentStop, "", plain(SEALED), SEALED, YOURS),
        (CLAUDE, PreToolUse, "", plain(SEALED), SEALED, YOURS),
        (CLAUDE, SessionStart, "", plain(SEALED), SEALED, YOURS),
        (CLAUDE, PreToolUse, "", plain("say hi"), "say hi", APPLY),
        (SHARED, Stop, "", plain(SEALED), SEALED, "in the project's .claude/settings.json"),
        (LOCAL, Stop, "", plain(SEALED), SEALED, "in the project's .claude/settings.local.json"),
        (CLAUDE, Stop, "", plain(SEALED), "another", "a plugin's"),
        (CLAUDE, Stop, "", json!({ "type": "command", "command": "gate", "async": true }), "gate", SET),
        (SHARED, Stop, "", json!({ "type": "command", "command": "gate", "async": true }), "gate", SET),
        (CLAUDE, Stop, "", json!({ "type": "command", "command": SEALED, "statusMessage": "Working" }), "Working", APPLY),
        (CLAUDE, Stop, "", json!({ "type": "command", "command": SEALED, "args": [] }), SEALED, YOURS),
        (CLAUDE, Stop, "", json!({ "type": "command", "command": SEALED, "shell": "powershell" }), SEALED, YOURS),
        (CLAUDE, Stop, "", json!({ "type": "prompt", "prompt": "Done?", "statusMessage": "Asking" }), "Asking", YOURS),
    ];
    for (file, event, matcher, handler, name, expected) in cases {
        check(
            CLAUDE_CODE,
            &in_background(event, name),
            &[(file, &hooks(event, matcher, handler))],
            expected,
        );
    }
}

#[test]
fn codex() {
    const TRUSTED: (&str, &str) = (CONFIG, "[projects.'<root>']\ntrust_level = 'trusted'");
    const OF_PROJECT: (&str, &str) = (
        ".codex/config.toml",
        "model_reasoning_effort = 'high'\n[mcp_servers.my-docs]",
    );
    let low = effort("gpt-6-sol", Effort::Low);
    #[rustfmt::skip]
    let cases: &[(&Lever, Given<'_>, &str)] = &[
        (&low, &[], APPLY),
        (&low, &[(CONFIG, "model_reasoning_effort = 'minimal'")], SET),
        (&low, &[(CONFIG, "model = 'gpt-6-luna'")], "-c model_reasoning_effort=low"),
        (&low, &[OF_PROJECT], APPLY),
        (&low, &[TRUSTED, OF_PROJECT], "in the project's .codex/config.toml"),
        (&low, &[(CONFIG, "profile = 'zebra4711'\n[profiles.zebra4711]\nmodel_reasoning_effort = 'high'")], "in the profile"),
        (&low, &[(CONFIG, "model = ")], "cannot be read"),
        (&effort("gpt-6-sol", Effort::Minimal), &[], "not every model has minimal"),
        (&effort("gpt-5.1", Effort::ExtraHigh), &[], "not every model has xhigh"),
        (&effort("gpt-6-sol", Effort::ExtraHigh), &[(CONFIG, "model_reasoning_effort = 'ultra'")], APPLY),
        (&model("gpt-5.5"), &[(CONFIG, "model = 'gpt-6-sol'")], APPLY),
        (&model("gpt-oss:20b"), &[], "model_provider"),
        (&model("gpt-5.5"), &[(CONFIG, "model = 'qwen3'")], "model_provider"),
        (&server_limit(), &[(CONFIG, "[mcp_servers.my-docs]\ntool_timeout_sec = 20")], SET),
        (&model("gpt-5.5"), &[(CONFIG, "model = 'openai/gpt-5.5'")], SET),
        (&model("gpt-5.5"), &[(CONFIG, "model_reasoning_effort = 'max'")], "may not have the effort"),
        (&subagents("gpt-5.5"), &[(CONFIG, "model = 'openai/gpt-6-sol'")], "full name"),
        (&compact_at(150_000), &[(CONFIG, "model_auto_compact_token_limit = 160_000")], SET),
        (&compact_at(400_000), &[(CONFIG, "model_auto_compact_token_limit = 400_000")], APPLY),
        (&compact_at(400_000), &[(CONFIG, "model = 'gpt-5.5'")], "If your model holds 445000"),
        (&compact_at(900_000), &[], "If your model holds"),
        (&server_limit(), &[(CONFIG, "[mcp_servers.My-Docs]\nurl = 'x'")], APPLY),
        (&server_limit(), &[(CONFIG, "[mcp_servers.my-docs]\ntool_timeout_sec = 30.0")], SET),
        (&server_limit(), &[TRUSTED, OF_PROJECT], "tool_timeout_sec to 30 in the project's"),
        (&server_limit(), &[], "the file that defines it"),
        (&Lever::NoEditor, &[(CONFIG, "shell_environment_policy.include_only = ['PATH']")], "include_only"),
        (&Lever::Notify, &[(CONFIG, "tui.notifications = false")], APPLY),
        (&Lever::Notify, &[(CONFIG, "tui.notifications = true")], SET),
        (&Lever::Notify, &[(CONFIG, "tui.notification_condition = 'always'")], SET),
        (&Lever::Notify, &[(CONFIG, "tui.notifications = ['agent-turn-complete']")], "approval-requested"),
        (&Lever::LongCache, &[], NONE),
        (&Lever::OutputLimit { tokens: 64_000 }, &[], NONE),
    ];
    for (lever, given, expected) in cases {
        check(CODEX, lever, given, expected);
    }
}

#[test]
fn pi() {
    const CATALOGUE: (&str, &str) = (
        PI_MODELS,
        r#"{"acme": {"models": [
            {"id": "big", "reasoning": true, "contextWindow": 400000, "thinkingLevelMap": {"low": null, "xhigh": "max"}},
            {"id": "maker/small"}
        ]}, "rival": {"models": [{"id": "other"}]}}"#,
    );
    const BIG: (&str, &str) = (
        PI_OWN,
        r#"{"defaultProvider": "acme", "defaultModel": "big", "lastChangelogVersion": "1.2.0"}"#,
    );
    let medium = effort("big", Effort::Medium);
    #[rustfmt::skip]
    let cases: &[(&Lever, Given<'_>, &str)] = &[
        (&medium, &[], APPLY),
        (&medium, &[CATALOGUE, BIG], APPLY),
        (&effort("big", Effort::Low), &[CATALOGUE, BIG], "may not have low"),
        (&effort("big", Effort::ExtraHigh), &[CATALOGUE, BIG], APPLY),
        (&effort("big", Effort::ExtraHigh), &[BIG], "may not have xhigh"),
        (&effort("small", Effort::Low), &[BIG], "--thinking low"),
        (&medium, &[(PI_OWN, r#"{"defaultThinkingLevel": "low"}"#)], SET),
        (&medium, &[(PI_OWN, r#"{"defaultThinkingLevel": "low", "modelThinkingLevels": {"acme/big": "high"}}"#)], APPLY),
        (&medium, &[(PI_OWN, r#"{"enabledModels": ["acme/big:high"]}"#)], "in enabledModels"),
        (&medium, &[(".pi/settings.json", r#"{"defaultThinkingLevel": "high"}"#)], "the project's .pi/settings.json"),
        (&model("small"), &[CATALOGUE, BIG], APPLY),
        (&model("big"), &[BIG], SET),
        (&model("small"), &[BIG], "Set defaultProvider and defaultModel"),
        (&model("other"), &[CATALOGUE, BIG], "Set defaultProvider and defaultModel"),
        (&model("small"), &[CATALOGUE, BIG, (".pi/settings.json", r#"{"enabledModels": ["big"]}"#)], "enabledModels"),
        (&compact_at(150_000), &[CATALOGUE, BIG], APPLY),
        (&compact_at(390_000), &[CATALOGUE, BIG], "no room"),
        (&compact_at(150_000), &[BIG], "window less 150000"),
        (&compact_at(150_000), &[CATALOGUE, (PI_OWN, &BIG.1.replace("1.2.0", "0.83.0"))], "window less 150000"),
        (&server_limit(), &[("~/.pi/agent/mcp.json", r#"{"mcpServers": {"my-docs": {"url": "x"}}}"#)], APPLY),
        (&Lever::LongCache, &[], "PI_CACHE_RETENTION=long"),
        (&Lever::LongCache, &[("$PI_CACHE_RETENTION", "long")], SET),
        (&Lever::NoEditor, &[(PI_OWN, r#"{"shellCommandPrefix": "source zebra4711"}"#)], "Add this to shellCommandPrefix"),
        (&subagents("small"), &[], NONE),
        (&Lever::Notify, &[], NONE),
    ];
    for (lever, given, expected) in cases {
        check(PI, lever, given, expected);
    }
}

#[test]
fn the_users_own_settings_count_where_a_project_has_no_folder() {
    let user = User::with(CONFIG, "model_reasoning_effort = 'low'");
    let facts = user.settings.general_facts(drop);
    let offer = tooltime_agents::profiles().offer(
        CODEX,
        &effort("gpt-6-sol", Effort::Low),
        &facts.settings[&CODEX],
    );
    assert_eq!(offer, Some(Offer::AlreadySet));
}

#[test]
fn a_setting_is_only_described_if_that_of_the_sessions_subfolder_wins() {
    let user = User::with("web/.claude/settings.json", r#"{"effortLevel": "high"}"#);
    let starts = BTreeSet::from([user.path("web").to_str().unwrap().into()]);
    let facts = user.settings.facts(&user.sandbox.project, &starts, drop);
    let lever = effort("claude-opus-5-6", Effort::Low);
    let offer =
        tooltime_agents::profiles().offer(CLAUDE_CODE, &lever, &facts.settings[&CLAUDE_CODE]);
    assert!(matches!(offer, Some(Offer::ByHand(_))), "{offer:?}");
}

//! The marked block in AGENTS.md or CLAUDE.md.

use testkit::{CLAUDE_CODE, CODEX, PI};

use super::*;

const OWN_PAGE: &str = ".claude/rules/tooltime.md";

#[test]
fn the_block_goes_at_the_end_and_the_diff_shows_only_the_block() {
    let user = User::with("AGENTS.md", "# Shop\r\nThe password is hunter2.");
    let plan = user.plan("a1", &guide(&[CODEX], "Be quick.")).unwrap();
    let hunk =
        "@@ -2,0 +3,4 @@\n+\n+<!-- tooltime:begin -->\n+- Be quick.\n+<!-- tooltime:end -->\n";
    assert!(
        plan.diff().ends_with(&format!("AGENTS.md\n{hunk}")),
        "{}",
        plan.diff()
    );
    plan.write().unwrap();
    assert_eq!(
        user.read("AGENTS.md"),
        "# Shop\r\nThe password is hunter2.\r\n\r\n<!-- tooltime:begin -->\r\n- Be quick.\r\n<!-- tooltime:end -->"
    );
}

#[test]
fn each_host_gets_the_file_that_it_reads_and_none_is_hidden() {
    let cases: [(Agent, &[&str], &str); 12] = [
        (CLAUDE_CODE, &["AGENTS.md", "api/CLAUDE.md"], OWN_PAGE),
        (CLAUDE_CODE, &[], OWN_PAGE),
        (CLAUDE_CODE, &["api/AGENTS.md"], OWN_PAGE),
        (CLAUDE_CODE, &["AGENTS.md", "~/CLAUDE.md"], OWN_PAGE),
        (CLAUDE_CODE, &["AGENTS.md"], "AGENTS.md"),
        (CLAUDE_CODE, &["AGENTS.md", "CLAUDE.md"], "CLAUDE.md"),
        (CLAUDE_CODE, &["AGENTS.md", "CLAUDE.local.md"], OWN_PAGE),
        (
            CLAUDE_CODE,
            &["AGENTS.md", ".claude/CLAUDE.md"],
            ".claude/CLAUDE.md",
        ),
        (CODEX, &["CLAUDE.md"], "AGENTS.md"),
        (
            CODEX,
            &["AGENTS.md", "AGENTS.override.md"],
            "AGENTS.override.md",
        ),
        (PI, &["CLAUDE.md"], "CLAUDE.md"),
        (PI, &[], "AGENTS.md"),
    ];
    for (host, files, expected) in cases {
        let user = User::new();
        files
            .iter()
            .for_each(|name| write(&user.path(name), "# Shop\n"));
        assert_eq!(
            user.plan("a1", &guide(&[host], "Be quick."))
                .unwrap()
                .files(),
            [user.path(expected)]
        );
    }

    let user = User::with("CLAUDE.md", "@AGENTS.md\n");
    write(&user.path("AGENTS.md"), "");
    let plan = user
        .plan("a1", &guide(&[CLAUDE_CODE, CODEX], "Be quick."))
        .unwrap();
    assert_eq!(plan.files(), [user.path("AGENTS.md")]);
}

#[test]
fn where_the_block_would_hide_something_or_not_be_read_it_is_refused() {
    let (config, settings) = ("~/.codex/config.toml", "~/.claude/settings.json");
    let large = "x".repeat(20_000);
    type Files<'a> = &'a [(&'a str, &'a str)];
    let cases: [(Agent, Files<'_>, &str); 7] = [
        (
            CODEX,
            &[
                (config, "project_doc_fallback_filenames = ['TEAM.md']"),
                ("TEAM.md", "x"),
            ],
            "reads TEAM.md",
        ),
        (
            PI,
            &[
                (config, "project_doc_fallback_filenames = ['TEAM.md']"),
                ("TEAM.md", "x"),
            ],
            "keep Codex from",
        ),
        (
            CODEX,
            &[("~/.pi/agent/settings.json", "{}"), ("CLAUDE.md", "x")],
            "keep Pi from reading CLAUDE.md",
        ),
        (
            PI,
            &[("CLAUDE.md", "<!-- later -->"), ("api/AGENTS.md", "x")],
            "keep Claude Code from",
        ),
        (
            CODEX,
            &[("AGENTS.md", &large), ("api/AGENTS.md", &large[..12_760])],
            "would not fit",
        ),
        (
            CODEX,
            &[(config, "project_doc_max_bytes = 0")],
            "keep it from reading",
        ),
        (
            CLAUDE_CODE,
            &[(settings, r#"{"claudeMdExcludes": ["**/*.md"]}"#)],
            "keep it from reading",
        ),
    ];
    for (host, files, cause) in cases {
        let user = User::new();
        files
            .iter()
            .for_each(|(name, text)| write(&user.path(name), text));
        assert_has(&user.refusal(&guide(&[host], "Be quick.")), &[cause]);
    }

    let user = User::with("AGENTS.md", "x".repeat(40_000));
    let plan = user
        .plan("a1", &guide(&[CLAUDE_CODE, CODEX], "Be quick."))
        .unwrap();
    assert_has(
        &plan.notes().concat(),
        &["Codex does not get it", "32768 bytes"],
    );
}

#[test]
fn a_worktree_inside_the_project_does_not_count_towards_codexs_limit() {
    let large = "x".repeat(20_000);
    let user = User::with("AGENTS.md", &large);
    write(&user.path("trees/fix/AGENTS.md"), &large);
    let action = guide(&[CODEX], "Be quick.");
    assert_has(&user.refusal(&action), &["would not fit"]);

    write(
        &user.path("trees/fix/.git"),
        "gitdir: ../../.git/worktrees/fix",
    );
    assert_eq!(
        user.plan("a1", &action).unwrap().files(),
        [user.path("AGENTS.md")]
    );
}

#[test]
fn undo_copes_with_a_formatter_and_keeps_the_users_lines() {
    let undone = |edited: &str| {
        let user = User::new();
        user.apply("a1", &guide(&[CODEX], "Be quick."));
        write(&user.path("AGENTS.md"), edited);
        user.undo("a1");
        user.read("AGENTS.md")
    };
    let (begin, end) = ("<!-- tooltime:begin -->", "<!-- tooltime:end -->");
    assert_eq!(
        undone(&format!("A\n\n{begin}\n\n* Be quick.\n\n{end}\n\nB\n")),
        "A\n\nB\n"
    );
    assert_eq!(
        undone(&format!("{begin}\n- Be quick.\n- Mine.\n{end}\n")),
        format!("{begin}\n- Mine.\n{end}\n")
    );
    assert_eq!(
        undone(&format!("A\n\n{begin}\n- Be quick.\n{end}\nB\n")),
        "A\n\nB\n"
    );
    assert_eq!(undone("- Be quick.\n"), "- Be quick.\n");
}

#[test]
fn broken_markers_are_refused() {
    let (begin, end) = ("<!-- tooltime:begin -->\n", "<!-- tooltime:end -->\n");
    for markers in [
        &[begin][..],
        &[end],
        &[end, begin],
        &[begin, end, begin, end],
    ] {
        let refusal =
            User::with("AGENTS.md", markers.concat()).refusal(&guide(&[CODEX], "Be quick."));
        assert_has(
            &refusal,
            &["AGENTS.md", "one `<!-- tooltime:begin -->` line"],
        );
    }
}

#[test]
fn markers_in_a_code_fence_are_only_an_example() {
    let block = "<!-- tooltime:begin -->\n- Be quick.\n<!-- tooltime:end -->\n";
    let action = guide(&[CODEX], "Be quick.");
    for (open, close) in [
        ("```md", "```"),
        ("~~~", "~~~~"),
        ("````\n```", "````"),
        ("1. ```", "   ```"),
    ] {
        let page = format!("```inline```\n{open}\n{block}{close}\n");
        let user = User::with("AGENTS.md", &page);
        user.apply("a1", &action);
        assert_eq!(user.read("AGENTS.md"), format!("{page}\n{block}"));
        user.undo("a1");
        assert_eq!(user.read("AGENTS.md"), page);
    }
    assert_has(
        &User::with("AGENTS.md", "```\n").refusal(&action),
        &["Close the fence"],
    );
}

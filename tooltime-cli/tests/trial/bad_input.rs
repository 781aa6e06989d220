//! Whatever is wrong is said before any agent starts.

use super::*;

#[track_caller]
fn assert_refused(sandbox: &Sandbox, arguments: &str, message: &str) {
    assert_has(
        &failure(&mut tooltime(sandbox, &format!("try {arguments}"))),
        &[message],
    );
    assert_eq!(log(sandbox, "arguments.log"), "", "{arguments}");
    testkit::http::eventually("the site is gone", || !has_left_a_site(sandbox));
}

#[test]
fn each_mistake_gets_its_message() {
    let sandbox = repository();
    write(&sandbox.home.join("binary"), [0xff, 0, 1]);
    write(&sandbox.home.join("large"), "a".repeat(2 << 20));
    for (arguments, message) in [
        ("--agent claude --prompt Go", "add --yes"),
        ("--yes --agent claude", "--prompt"),
        ("--yes --agent claude --prompt ' '", "the prompt is empty"),
        (
            "--yes --agent claude --prompt-file none.md",
            "none.md: No such file",
        ),
        (
            "--yes --agent claude --prompt-file ../binary",
            "not text in UTF-8",
        ),
        (
            "--yes --agent claude --prompt-file ../large",
            "1 MiB at most",
        ),
        ("--yes --agent claude --task 12ab", "no such task"),
        ("--yes --prompt Go", "say which agent"),
        ("--yes --prompt Go abc123", "no change has the id abc123"),
        (
            "--yes --prompt Go --agent claude --agent ./codex",
            "`./codex` was not found",
        ),
        (
            "--yes --prompt Go --agent vim",
            "it must start pi, claude or codex",
        ),
        ("--yes --prompt Go --agent 'claude \"'", "not closed"),
        (
            "--yes --prompt Go --agent 'cd x && claude'",
            "must be one command",
        ),
        (
            "--yes --prompt Go --agent 'claude --continue'",
            "leave out `--continue`",
        ),
        (
            "--yes --prompt Go --agent 'codex --cd=/src'",
            "leave out `--cd`",
        ),
        (
            "--yes --prompt Go --agent claude --from nothing",
            "no commit `nothing`",
        ),
        (
            "--yes --prompt Go --agent claude --agent claude --coach",
            "varies one thing",
        ),
        (
            "--yes --prompt Go --agent claude --fail-if slower",
            "could never fail",
        ),
        ("--yes --prompt Go --agent claude --runs 0", "--runs"),
        (
            "--yes --prompt Go --agent claude --timeout soon",
            "such as 90s",
        ),
        (
            "--yes --prompt Go --agent claude --prepare false",
            "--prepare failed",
        ),
        (
            "--yes --prompt Go --agent claude --check 'carg test'",
            "--check names a command that cannot be run",
        ),
    ] {
        assert_refused(&sandbox, arguments, message);
    }
    assert_refused(
        &Sandbox::default(),
        "--yes --prompt Go --agent claude",
        "no Git repository",
    );
}

#[test]
fn uncommitted_work_is_left_out_only_on_request() {
    let sandbox = repository();
    sh(
        &sandbox,
        "echo Go >task.md && touch answer.json && echo Be brief >CLAUDE.md",
    );
    let arguments = "--agent claude --prompt-file task.md --runs 1";
    sh(&sandbox, "echo two >a.txt && echo new >b.txt");
    assert_refused(
        &sandbox,
        &format!("--yes {arguments}"),
        "uncommitted work in 2 files",
    );
    trial(&sandbox, &format!("{arguments} --from HEAD"));

    sh(&sandbox, "git checkout -q a.txt && rm b.txt");
    trial(&sandbox, arguments);
}

#[test]
fn a_prompt_file_is_the_same_however_it_was_saved() {
    let utf16: Vec<u8> = "\u{feff}Café\r\n-go\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in [
        "Café\n-go".as_bytes(),
        "\u{feff}Café\r\n-go\r\n".as_bytes(),
        &utf16,
    ] {
        let sandbox = repository();
        write(&sandbox.home.join("task.md"), saved);
        trial(&sandbox, "--agent claude --prompt-file ../task.md --runs 1");
        assert_eq!(log(&sandbox, "prompts.log"), "Café\n-go\n");
    }
}

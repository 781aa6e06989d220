//! Modes, links, and files that change under our hands.

use std::os::unix::fs::{PermissionsExt, symlink};

use testkit::{CLAUDE_CODE, CODEX, PI};

use super::*;

impl User {
    fn link(&self, name: &str, to: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        symlink(self.path(to), self.path(name)).unwrap();
    }

    fn git(&self, arguments: &[&str]) {
        assert!(
            self.sandbox
                .command("git")
                .args(arguments)
                .output()
                .unwrap()
                .status
                .success()
        );
    }

    fn mode(&self, name: &str) -> u32 {
        fs::metadata(self.path(name)).unwrap().permissions().mode() & 0o777
    }

    fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }
}

#[test]
fn the_mode_stays_and_the_record_is_private() {
    for mode in [0o600, 0o664] {
        let user = User::with(LOCAL, "{}");
        user.set_mode(LOCAL, mode);
        user.apply("a1", &make_test());
        assert_eq!(
            (user.mode(LOCAL), user.mode("~/state/tooltime/applied.json")),
            (mode, 0o600)
        );
    }
}

#[test]
fn what_a_rename_would_damage_is_refused() {
    let user = User::with(LOCAL, "{}");
    user.set_mode(LOCAL, 0o444);
    assert_has(&user.refusal(&make_test()), &["read-only"]);

    let user = User::with(LOCAL, "{}");
    fs::hard_link(user.path(LOCAL), user.path("~/other.json")).unwrap();
    assert_has(&user.refusal(&make_test()), &["hard link"]);

    let user = User::new();
    user.link(LOCAL, "~/gone.json");
    assert_has(&user.refusal(&make_test()), &["leads nowhere"]);

    let user = User::new();
    assert!(
        user.sandbox
            .command("mkfifo")
            .arg("AGENTS.md")
            .status()
            .unwrap()
            .success()
    );
    assert_has(
        &user.refusal(&guide(&[CODEX], "Be quick.")),
        &["not a plain file"],
    );
}

#[test]
fn a_file_that_changes_after_the_diff_is_left_alone() {
    for first in [Some("{}"), None] {
        let user = User::new();
        first.inspect(|text| write(&user.path(LOCAL), text));
        let plan = user.plan("a1", &make_test()).unwrap();
        write(&user.path(LOCAL), "{ }");
        let before = user.everything();
        assert_has(
            &plan.write().unwrap_err().to_string(),
            &["changed since the diff"],
        );
        assert_eq!(user.everything(), before);
    }
}

#[test]
fn a_write_that_fails_leaves_no_record() {
    let user = User::with(".claude", "a file, where the folder should be");
    let before = user.everything();
    assert!(user.plan("a1", &make_test()).unwrap().write().is_err());
    assert_eq!(user.everything(), before);
}

#[test]
fn a_dotfile_managers_link_stays_a_link() {
    for (name, to) in [
        (LOCAL, "~/dotfiles/shop/settings.local.json"),
        (".claude", "~/dotfiles/shop"),
    ] {
        let user = User::with("~/dotfiles/shop/settings.local.json", "{}\n");
        user.git(&["init"]);
        user.link(name, to);
        let before = user.everything();
        let plan = user.plan("a1", &make_test()).unwrap();
        assert_has(
            &plan.diff(),
            &["(a link to ", "dotfiles/shop/settings.local.json)"],
        );
        plan.write().unwrap();
        assert!(user.path(name).is_symlink());
        assert_has(
            &user.read("~/dotfiles/shop/settings.local.json"),
            &["Bash(make test)"],
        );
        user.undo("a1");
        assert_eq!(user.everything(), before);
    }
}

#[test]
fn a_link_that_came_with_the_repository_is_not_followed() {
    let cases = [
        (LOCAL, "~/blog/.claude/settings.local.json", make_test()),
        (LOCAL, "package.json", make_test()),
        (".claude", "~/blog/.claude", make_test()),
        (
            ".claude",
            "~/blog/.claude",
            guide(&[CLAUDE_CODE], "Be quick."),
        ),
        (
            "AGENTS.md",
            "~/blog/AGENTS.md",
            guide(&[CODEX], "Be quick."),
        ),
    ];
    for (name, to, action) in cases {
        let user = User::with("~/blog/.claude/settings.local.json", "{}");
        write(&user.path("~/blog/AGENTS.md"), "");
        write(&user.path("package.json"), "{}");
        user.link(name, to);
        user.git(&["init"]);
        user.git(&["add", "--force", "."]);
        assert_has(
            &user.refusal(&action),
            &[name, "may have come with the repository"],
        );
    }
}

#[test]
fn no_link_widens_a_rule_to_other_projects_or_people() {
    for to in ["~/.claude/settings.json", ".claude/settings.json"] {
        let user = User::with(to, "{}");
        user.link(LOCAL, to);
        assert_has(
            &user.refusal(&make_test()),
            &["more than you and this one project"],
        );
    }

    let user = User::with("~/.bashrc", "");
    user.link("AGENTS.md", "~/.bashrc");
    assert_has(
        &user.refusal(&guide(&[CODEX], "Be quick.")),
        &["another kind of file"],
    );
}

#[test]
fn a_folder_that_looks_like_a_bare_repository_hides_no_tracked_link() {
    let user = User::with("~/blog/settings.local.json", "{}");
    user.link(LOCAL, "~/blog/settings.local.json");
    write(&user.path(".claude/HEAD"), "ref: refs/heads/main\n");
    write(&user.path(".claude/objects/keep"), "");
    write(&user.path(".claude/refs/keep"), "");
    user.git(&["init"]);
    user.git(&["add", "--force", "."]);
    assert_has(
        &user.refusal(&make_test()),
        &["may have come with the repository"],
    );
}

#[test]
fn outside_a_repository_no_link_leaves_the_project() {
    for (name, to) in [(LOCAL, "~/blog/settings.local.json"), (".claude", "~/blog")] {
        let user = User::with("~/blog/settings.local.json", "{}");
        user.link(name, to);
        assert_has(&user.refusal(&make_test()), &[name, "leaves the project"]);
    }
}

#[test]
fn the_home_directory_and_those_above_it_are_no_project() {
    let user = User::new();
    let home = user.path("~/users/dev");
    fs::create_dir_all(&home).unwrap();
    let elsewhere = user.path("~/elsewhere");
    let settings = settings_with([
        ("HOME", home.clone()),
        ("CLAUDE_CONFIG_DIR", elsewhere.join(".claude")),
        ("CODEX_HOME", elsewhere.join(".codex")),
    ]);
    for folder in home.ancestors().take(2) {
        assert!(settings.facts(folder, &BTreeSet::new(), drop).holds_home);
        for action in [make_test(), guide(&[PI], "Be quick.")] {
            let refusal = settings
                .plan_apply(&action, &[(folder, record("a1"))])
                .err()
                .unwrap();
            assert_has(&refusal.to_string(), &["your home directory"]);
        }
    }
    assert!(
        !settings
            .facts(&home.join("shop"), &BTreeSet::new(), drop)
            .holds_home
    );
}

#[test]
#[cfg(target_os = "linux")]
fn an_access_control_list_is_neither_lost_nor_inherited() {
    use rustix::fs::{XattrFlags, getxattr, setxattr};

    const OF_FILE: &str = "system.posix_acl_access";
    // What `setfacl -m u:ID:rw` gives a file of mode 600: a version, and then each tag, its rights and an id.
    let mut list = 2_u32.to_le_bytes().to_vec();
    let id = std::os::unix::fs::MetadataExt::uid(&fs::metadata(User::new().path("")).unwrap());
    for (tag, rights) in [(1, 6), (2, 6), (4, 0), (16, 6), (32, 0)] {
        list.extend([tag, 0, rights, 0]);
        list.extend(u32::to_le_bytes(if tag == 2 { id } else { u32::MAX }));
    }
    for (name, attribute) in [(LOCAL, OF_FILE), (".claude", "system.posix_acl_default")] {
        let user = User::with(LOCAL, "{}");
        setxattr(user.path(name), attribute, &list, XattrFlags::empty()).unwrap();
        let access = || {
            let mut bytes = [0_u8; 64];
            let length = getxattr(user.path(LOCAL), OF_FILE, &mut bytes[..]);
            (length, bytes, user.mode(LOCAL))
        };
        let before = access();
        user.apply("a1", &make_test());
        assert_eq!(access(), before);
    }
}

#[test]
fn one_page_under_two_names_gets_the_line_once() {
    let user = User::with("AGENTS.md", "# Shop\n");
    user.link("CLAUDE.md", "AGENTS.md");
    user.git(&["init"]);
    user.git(&["add", "."]);
    user.apply("a1", &guide(&[CLAUDE_CODE, CODEX], "Be quick."));
    assert_eq!(user.read("CLAUDE.md").matches("Be quick.").count(), 1);
    assert!(user.path("CLAUDE.md").is_symlink());
}

#[test]
fn codexs_limit_also_holds_through_a_link() {
    let user = User::with("AGENTS.md", "x".repeat(32_000));
    write(&user.path("api/AGENTS.md"), "x".repeat(750));
    write(&user.path("~/.codex/config.toml"), "");
    user.link("CLAUDE.md", "AGENTS.md");
    let plan = user
        .plan("a1", &guide(&[CLAUDE_CODE], "Be quick."))
        .unwrap();
    assert_eq!(plan.files(), [user.path(".claude/rules/tooltime.md")]);
}

#[test]
fn a_rule_stays_out_of_commits() {
    let user = User::new();
    user.git(&["init"]);
    let before = user.everything();
    user.apply("a1", &make_test());
    user.apply("a2", &allow(CLAUDE_CODE, &["Bash(make lint)"]));
    user.undo("a1");
    user.git(&["check-ignore", "--quiet", LOCAL]);
    user.undo("a2");
    assert_eq!(user.everything(), before);

    write(&user.path(LOCAL), "{}");
    assert_has(
        &user.plan("a1", &make_test()).unwrap().notes().concat(),
        &["Git does not ignore"],
    );
    user.git(&["add", "."]);
    assert_has(&user.refusal(&make_test()), &["Git tracks"]);
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let user = User::new();
    let project = user.path("a\u{1b}[2J\nb");
    fs::create_dir(&project).unwrap();
    let diff = user
        .settings
        .plan_apply(&make_test(), &[(&project, record("a1"))])
        .unwrap()
        .diff();
    assert_has(&diff, &[r"a\u{1b}[2J\u{a}b"]);
}

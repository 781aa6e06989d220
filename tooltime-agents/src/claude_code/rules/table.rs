//! Every permission rule that Tooltime can propose, and what each lets through.
//!
//! No text from a transcript ever becomes a rule, since a model wrote it. A row may only read, test, check or
//! build. These stay out on purpose:
//!
//! - Deleting, pushing, publishing and installing.
//! - Interpreters and wrappers, also before a test: `python -m`, `npx`, `uv run`, `bundle exec`, `mise exec`.
//! - Any arguments at all: `go test *` runs any program through `-exec`, and `make test *` allows `make test deploy`.
//! - `gh api`, which can write, and `git`, `find`, `sed`, `sort` and `rg`, whose flags write or run programs.

/// Claude Code's rule for edits below the folder where a session starts.
pub(super) const EDITS: &str = "Edit(/**)";

pub(super) const EDITS_LET_THROUGH: &str = "The agent can change or empty any file in the project without \
    asking, also by a shell redirect. That includes .env, CI workflows, build scripts, CLAUDE.md and other \
    agents' settings. If you keep a watcher that runs what changes, it can run any code. \
    It rules out any rule for tests or builds.";

/// What Claude Code still asks about under [`EDITS`]: a folder or a file of this name, at any depth.
#[rustfmt::skip]
pub(super) const PROTECTED: &[&str] = &[
    ".git", ".gitconfig", ".gitmodules", ".claude", ".claude.json", ".mcp.json", ".vscode", ".idea", ".husky",
    ".cargo", ".devcontainer", ".envrc", ".npmrc", ".yarn", ".yarnrc.yml", ".mvn", ".bashrc", ".bazelrc",
    ".ripgreprc", ".pnpmfile.cjs", ".pre-commit-config.yaml", "lefthook.yml", "bunfig.toml",
    "gradle-wrapper.properties", "pyrightconfig.json",
];

/// What the commands of a row do.
#[derive(Clone, Copy)]
pub(super) enum Does {
    /// They read from a service.
    Read,
    /// They test, check or build. Even a linter can run the project's code, as a plugin or a config file.
    RunProjectCode,
}

impl Does {
    pub(super) fn lets_through(self) -> &'static str {
        match self {
            Self::Read => {
                "The agent can read from GitHub with your login, without asking. That includes text by \
                 strangers, which may try to instruct it."
            }
            Self::RunProjectCode => {
                "The agent can run whatever the tests, scripts and build files in any folder of the project \
                 say, even if they delete or publish, and fetch the dependencies and tools that they name. In a \
                 session where you accept its edits unseen, it can run any code. It rules out the rule for edits."
            }
        }
    }
}

pub(super) struct Row {
    /// The words that every command of the row starts with.
    pub stem: &'static str,
    /// What may follow the stem. Each gives a rule of its own.
    pub endings: &'static [&'static str],
    pub does: Does,
}

const fn exact(stem: &'static str, endings: &'static [&'static str]) -> Row {
    Row {
        stem,
        endings,
        does: Does::RunProjectCode,
    }
}

const fn github(stem: &'static str) -> Row {
    Row {
        stem,
        endings: BARE,
        does: Does::Read,
    }
}

/// The stem alone.
const BARE: &[&str] = &[""];
const GO_TESTS: &[&str] = &[
    "",
    "./...",
    "./... -count=1",
    "-count=1 ./...",
    "-race ./...",
    "./... -race",
    "-v ./...",
    "./... -v",
    "-short ./...",
];
const CARGO: &[&str] = &[
    "",
    "--workspace",
    "--all-targets",
    "--all-features",
    "--workspace --all-targets",
];
const CLIPPY: &[&str] = &[
    "",
    "--workspace",
    "--all-targets",
    "--workspace --all-targets",
    "-- -D warnings",
    "--all-targets -- -D warnings",
    "--workspace --all-targets -- -D warnings",
];
const SCRIPTS: &[&str] = &["test", "lint", "check", "typecheck", "build"];
const TARGETS: &[&str] = &["test", "lint", "check", "build"];

#[rustfmt::skip]
pub(super) static TABLE: &[Row] = &[
    exact("go test", GO_TESTS),
    exact("go build", &["", "./..."]),
    exact("go vet", &["", "./..."]),
    exact("golangci-lint run", &["", "./..."]),
    exact("gofmt", &["-l .", "-l -s .", "-s -l .", "-d ."]),

    exact("cargo test", CARGO),
    exact("cargo check", CARGO),
    exact("cargo build", CARGO),
    exact("cargo clippy", CLIPPY),
    exact("cargo nextest run", CARGO),
    exact("cargo fmt", &["--check", "--all --check", "-- --check", "--all -- --check"]),

    exact("npm test", BARE),
    exact("pnpm test", BARE),
    exact("yarn test", BARE),
    exact("bun test", BARE),
    exact("npm run", SCRIPTS),
    exact("pnpm run", SCRIPTS),
    exact("yarn run", SCRIPTS),
    exact("bun run", SCRIPTS),
    exact("pnpm", &["lint", "check", "typecheck", "build"]),
    exact("yarn", &["lint", "typecheck", "build"]),
    exact("tsc", &["--noEmit"]),

    exact("pytest", &["", "-q", "-v", "-x", "-x -q", "tests", "tests/"]),
    exact("ruff", &["check", "check .", "format --check", "format --check ."]),
    exact("mypy", &["", "."]),

    exact("make", TARGETS),
    exact("just", TARGETS),
    exact("mise run", TARGETS),

    exact("mvn", &["test", "-q test", "compile", "-q compile"]),
    exact("gradle", &["test", "check", "build"]),
    exact("./gradlew", &["test", "check", "build"]),
    exact("dotnet", &["test", "build"]),
    exact("swift", &["test", "build"]),
    exact("mix", &["test", "compile"]),
    exact("rspec", BARE),

    github("gh pr view"),
    github("gh pr list"),
    github("gh pr diff"),
    github("gh pr checks"),
    github("gh issue view"),
    github("gh issue list"),
    github("gh run view"),
    github("gh run list"),
];

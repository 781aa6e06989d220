//! What one simple command does.

use super::kind::Kind;
use super::label::Label;
use crate::words::listed;
use crate::{Digest, Family, Operation, Reach, Scope};

#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub kind: Kind,
    pub label: Label,
    /// Whether it changes more than its kind implies.
    pub writes: bool,
    pub writes_scratch: bool,
    /// Whether it may do more than its kind implies.
    pub is_opaque: bool,
    /// Whether it runs several targets, as `make lint test` does.
    pub has_several_steps: bool,
    pub scope: Option<Scope>,
    pub reach: Reach,
    pub suite: Option<Digest>,
    pub file: Option<Digest>,
    /// Whether it would only pass on its standard input.
    pub takes_no_path: bool,
    pub reads_only_scratch: bool,
}

/// What a command may change. Each variant takes in those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    Nothing,
    BuildOutput,
    /// Whatever a program that we cannot see into does.
    Unknown,
    /// It is there to change something.
    Intended,
}

impl Effect {
    pub(super) const GLUE: Self = Self::new(Kind::Glue, Label::OTHER);
    pub(super) const UNKNOWN: Self = Self::new(Kind::Command, Label::OTHER);
    /// A script of the project's whose name says that it tests. Nothing says which tests, or what else it does.
    pub(super) const TEST_SCRIPT: Self = Self {
        is_opaque: true,
        scope: Some(Scope::Targeted),
        ..Self::new(Kind::Test, Label::OTHER)
    };

    pub(super) const fn new(kind: Kind, label: Label) -> Self {
        Self {
            kind,
            label,
            writes: false,
            writes_scratch: false,
            is_opaque: false,
            has_several_steps: false,
            scope: None,
            reach: Reach::Files,
            suite: None,
            file: None,
            takes_no_path: true,
            reads_only_scratch: false,
        }
    }

    pub(super) fn change(&self) -> Change {
        match self.kind {
            _ if self.writes => Change::Intended,
            _ if self.is_opaque => Change::Unknown,
            Kind::Command => Change::Unknown,
            Kind::Build => Change::BuildOutput,
            kind if kind.mutates() => Change::Intended,
            _ => Change::Nothing,
        }
    }

    pub(super) fn mutates(&self) -> bool {
        self.change() != Change::Nothing
    }

    pub(super) fn is_unknown(&self) -> bool {
        self.kind == Kind::Command && self.label == Label::OTHER
    }

    pub(super) fn commits(&self) -> bool {
        let label = self.label.as_str();
        label.ends_with(" commit") || matches!(label, "git push" | "gh pr create")
    }

    pub(super) fn watches_checks(&self) -> bool {
        self.kind == Kind::Wait && self.label.as_str().starts_with("gh ")
    }

    /// Whether it is over at once, whatever it is given.
    pub(super) fn is_instant(&self) -> bool {
        match self.kind {
            Kind::Glue => true,
            Kind::Info | Kind::Read => listed(
                "cat head tail sed nl awk cut wc ls stat pwd which",
                self.label.as_str(),
            ),
            Kind::Search => {
                self.label.as_str() == "grep" && self.reach == Reach::Files && self.scope.is_some()
            }
            _ => false,
        }
    }

    /// Whether it could well take as long as a test suite.
    pub(super) fn may_take_long(&self) -> bool {
        let copies_much = matches!(
            self.label.as_str(),
            "git fetch" | "git pull" | "git clone" | "rsync"
        );
        let waits_on_others = matches!(
            self.kind,
            Kind::Web | Kind::Database | Kind::Wait | Kind::Control
        );
        self.kind.runs_code() || self.commits() || copies_much || waits_on_others
    }

    /// The terms for a call that this command names.
    pub(super) fn terms(&self) -> (Family, Operation) {
        match self.kind {
            Kind::Glue | Kind::Command | Kind::Build => (Family::Shell, Operation::Command),
            Kind::Info => (Family::Shell, Operation::Read),
            Kind::Status => (Family::Process, Operation::Read),
            Kind::Read => (Family::Repository, Operation::Read),
            Kind::IssueRead => (Family::Issues, Operation::Read),
            Kind::Measure => (Family::Repository, Operation::Analyze),
            Kind::Search => (Family::Repository, Operation::Search),
            Kind::Web => (Family::Web, Operation::Request),
            Kind::Database if self.writes => (Family::Database, Operation::Mutate),
            Kind::Database => (Family::Database, Operation::Query),
            Kind::Wait => (Family::Process, Operation::Command),
            Kind::Control => (Family::Process, Operation::Mutate),
            Kind::Write => (Family::Repository, Operation::Mutate),
            Kind::IssueWrite => (Family::Issues, Operation::Mutate),
            Kind::Check => (Family::Test, Operation::Analyze),
            Kind::Test if self.scope == Some(Scope::Full) => (Family::Test, Operation::TestFull),
            Kind::Test => (Family::Test, Operation::TestTargeted),
        }
    }
}

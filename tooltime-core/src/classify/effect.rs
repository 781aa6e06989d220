//! What one simple command does.

use super::catalogue::Label;
use super::row::Kind;
use crate::{Digest, Family, Operation, Scope};

#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub kind: Kind,
    pub label: Label,
    /// Whether it changes more than its kind implies.
    pub writes: bool,
    pub writes_scratch: bool,
    pub scope: Option<Scope>,
    pub suite: Option<Digest>,
    pub file: Option<Digest>,
    /// Whether it would only pass on its standard input.
    pub takes_no_path: bool,
    pub reads_only_scratch: bool,
}

impl Effect {
    pub(super) const GLUE: Self = Self::new(Kind::Glue, Label::OTHER);
    pub(super) const UNKNOWN: Self = Self::new(Kind::Command, Label::OTHER);

    pub(super) const fn new(kind: Kind, label: Label) -> Self {
        let (scope, suite, file) = (None, None, None);
        Self {
            kind,
            label,
            writes: false,
            writes_scratch: false,
            scope,
            suite,
            file,
            takes_no_path: true,
            reads_only_scratch: false,
        }
    }

    pub(super) fn mutates(&self) -> bool {
        self.writes || self.kind.mutates()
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

//! What a simple command does, in the classifier's own terms.

/// The kinds, from the lightest to the weightiest. The order only decides which command names a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Glue, such as `echo` and `true`.
    Glue,
    /// Shows a fact about the machine.
    Info,
    /// Shows processes.
    Status,
    Read,
    IssueRead,
    /// Walks a tree to measure it.
    Measure,
    Search,
    Web,
    Database,
    Wait,
    /// Starts, stops or signals processes.
    Control,
    Write,
    IssueWrite,
    /// Runs a program that may do anything.
    Command,
    Build,
    Check,
    Test,
}

impl Kind {
    /// Whether a call that has both is named after this one.
    pub(super) fn outweighs(self, other: Self) -> bool {
        self as u8 > other as u8
    }

    pub(super) fn mutates(self) -> bool {
        matches!(
            self,
            Self::Control | Self::Write | Self::IssueWrite | Self::Command | Self::Build
        )
    }

    /// Whether it only shows things, so that after a pipe it is a filter.
    pub(super) fn only_shows(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Glue | Info | Status | Read | IssueRead | Measure | Search
        )
    }

    /// Whether it is one of the system's utilities that change nothing.
    pub(super) fn is_harmless_utility(self) -> bool {
        self.only_shows() || matches!(self, Self::Web | Self::Database | Self::Wait)
    }

    /// Whether it checks or tests the project.
    pub(super) fn verifies(self) -> bool {
        matches!(self, Self::Check | Self::Test)
    }

    pub(super) fn builds_or_verifies(self) -> bool {
        self == Self::Build || self.verifies()
    }

    /// Whether it may run the project's code, and so its tests.
    pub(super) fn runs_code(self) -> bool {
        self == Self::Command || self.builds_or_verifies()
    }
}

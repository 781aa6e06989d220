//! The fixed words of a Task Trace.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Invalid;

macro_rules! vocabulary {
    ($(#[$doc:meta])* $name:ident { $($(#[$term_doc:meta])* $term:ident = $text:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$term_doc])* #[serde(rename = $text)] $term,)+
        }

        impl $name {
            /// Every term, in a fixed order.
            pub const ALL: &[Self] = &[$(Self::$term),+];

            /// The term as it is stored and shown.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$term => $text,)+
                }
            }
        }

        impl FromStr for $name {
            type Err = Invalid;
            fn from_str(text: &str) -> Result<Self, Invalid> {
                match text {
                    $($text => Ok(Self::$term),)+
                    _ => Err(Invalid(concat!("one of:" $(, " ", $text)+))),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

vocabulary! {
    /// Tool Family: the source or capability that a call uses.
    Family {
        /// Files and version control.
        Repository = "repository",
        /// HTTP and browsers.
        Web = "web",
        /// Database clients.
        Database = "database",
        /// Issue trackers and code review.
        Issues = "issues",
        /// Running processes, and waiting.
        Process = "process",
        /// Tests, linters and type checkers.
        Test = "test",
        /// Any other shell command.
        Shell = "shell",
        /// Any other tool.
        Other = "other",
    }
}

vocabulary! {
    /// Tool Operation: what a call does.
    Operation {
        /// Shows something that it names.
        Read = "read",
        /// Looks for something.
        Search = "search",
        /// Checks or measures.
        Analyze = "analyze",
        /// Changes something.
        Mutate = "mutate",
        /// Talks to a person, a page or a process.
        Interact = "interact",
        /// Queries a database.
        Query = "query",
        /// Makes an HTTP request.
        Request = "request",
        /// Runs a command.
        Command = "command",
        /// Runs chosen tests.
        TestTargeted = "test-targeted",
        /// Runs a whole suite.
        TestFull = "test-full",
        /// Reports progress or a plan.
        Report = "report",
        /// None of these, as far as can be told.
        Unknown = "unknown",
    }
}

vocabulary! {
    /// Tool Scope: how far a call reaches.
    Scope {
        /// A part of the project, or chosen tests.
        Targeted = "targeted",
        /// The whole project.
        Project = "project",
        /// Something outside the project.
        Outside = "outside",
        /// The disk or the home directory.
        Root = "root",
        /// A whole test suite.
        Full = "full",
        /// A target known only when the call runs.
        Unknown = "unknown",
    }
}

vocabulary! {
    /// Result Kind: what a call returned.
    ResultKind {
        /// Some output.
        Nonempty = "nonempty",
        /// No output, or no match.
        Empty = "empty",
        /// A failure.
        Error = "error",
        /// The host did not say.
        Unknown = "unknown",
    }
}

vocabulary! {
    /// Source Intent: the one source that a prompt explicitly asks for.
    Intent {
        /// The project's code.
        Repository = "repository",
        /// The web.
        Web = "web",
        /// A database.
        Database = "database",
    }
}

vocabulary! {
    /// How a task ended.
    Outcome {
        /// The agent finished.
        Completed = "completed",
        /// The model or the host failed.
        Error = "error",
        /// It was interrupted.
        Aborted = "aborted",
    }
}

vocabulary! {
    /// What Tooltime does during a task.
    Mode {
        /// Off Mode: no Task Traces and no guidance.
        Off = "off",
        /// Analytics Mode: records, and leaves the system prompt alone.
        Analytics = "analytics",
        /// Coach Mode: records, and adds Guidance Rules to the system prompt.
        Coach = "coach",
    }
}

vocabulary! {
    /// The side of a randomised holdout that a session fell on.
    Arm {
        /// Its tasks get Guidance Rules.
        Guided = "guided",
        /// Its tasks get none.
        Holdout = "holdout",
    }
}

vocabulary! {
    /// The agent host that ran a task.
    Agent {
        /// Pi.
        Pi = "pi",
        /// Claude Code.
        ClaudeCode = "claude-code",
        /// Codex.
        Codex = "codex",
        /// Another host that embeds Tooltime.
        Other = "other",
    }
}

vocabulary! {
    /// How much weight an Efficiency Finding carries.
    Confidence {
        /// Can promote a Guidance Rule.
        High = "high",
        /// Advice in reports only.
        Medium = "medium",
    }
}

vocabulary! {
    /// The code of an Efficiency Finding.
    FindingCode {
        /// An expensive call was repeated with nothing changed.
        RepeatExpensiveIdentical = "repeat.expensive-identical",
        /// A whole suite ran where chosen tests might have done.
        TestFullSuiteLoop = "test.full-suite-loop",
        /// An expensive search went beyond the project.
        SearchBroadScope = "search.broad-scope",
        /// A slow search found nothing.
        SearchSlowEmpty = "search.slow-empty",
        /// The repository was searched when the web was asked for.
        RouteWebLocalSearch = "route.explicit-web-local-search",
        /// The repository was searched when a database was asked for.
        RouteDatabaseLocalSearch = "route.explicit-database-local-search",
        /// A database was queried when the repository was asked for.
        RouteRepositoryDatabaseQuery = "route.explicit-repository-database-query",
        /// An expensive command ran again only to filter its output differently.
        RepeatRefiltered = "repeat.refiltered",
        /// A call kept failing with nothing changed.
        RetryUnchangedFailure = "retry.unchanged-failure",
        /// A call ran until it was stopped.
        CallTimeout = "call.timeout",
        /// The agent waited and looked, again and again.
        WaitPolling = "wait.polling",
        /// Files were read one a turn.
        BatchSerialReads = "batch.serial-reads",
    }
}

vocabulary! {
    /// Guidance Rule ID. Rules are written into a prompt in this order.
    RuleId {
        /// Go to the source that the user named.
        SourceRouting = "source-routing",
        /// Search narrowly first.
        TargetFirst = "target-first",
        /// Rethink after an empty search.
        ReassessAfterEmpty = "reassess-after-empty",
        /// Read files together.
        BatchReads = "batch-reads",
        /// Reuse results.
        AvoidRepeat = "avoid-repeat",
        /// Save slow output before filtering it.
        KeepOutput = "keep-output",
        /// Run chosen tests while working.
        TargetedValidation = "targeted-validation",
        /// Keep endless commands out of the foreground.
        BoundLongCommands = "bound-long-commands",
        /// Wait in one call.
        WaitOnce = "wait-once",
    }
}

impl FindingCode {
    /// The Guidance Rule that answers this finding.
    pub const fn rule(self) -> RuleId {
        match self {
            Self::RepeatExpensiveIdentical | Self::RetryUnchangedFailure => RuleId::AvoidRepeat,
            Self::TestFullSuiteLoop => RuleId::TargetedValidation,
            Self::SearchBroadScope => RuleId::TargetFirst,
            Self::SearchSlowEmpty => RuleId::ReassessAfterEmpty,
            Self::RouteWebLocalSearch
            | Self::RouteDatabaseLocalSearch
            | Self::RouteRepositoryDatabaseQuery => RuleId::SourceRouting,
            Self::RepeatRefiltered => RuleId::KeepOutput,
            Self::CallTimeout => RuleId::BoundLongCommands,
            Self::WaitPolling => RuleId::WaitOnce,
            Self::BatchSerialReads => RuleId::BatchReads,
        }
    }
}

//! The words for Efficiency Findings and Guidance Rules.

vocabulary! {
    /// How much weight an Efficiency Finding carries.
    Confidence {
        /// Can promote a Guidance Rule.
        High = "high",
        /// Advice in reports only.
        Medium = "medium",
    }
}

/// The table of findings: a code, the rule that answers it, and its detector's module in `tooltime-detect`.
///
/// The table is handed to the macro `$use`. This crate makes [`FindingCode`] of it, and `tooltime-detect` its list
/// of detectors and their tests, so a row that lacks its file or its fixture does not compile. New rows go last.
#[macro_export]
macro_rules! finding_table {
    ($use:ident) => {
        $use! {
            RepeatExpensiveIdentical = "repeat.expensive-identical", AvoidRepeat, repeat_expensive_identical;
            TestFullSuiteLoop = "test.full-suite-loop", TargetedValidation, test_full_suite_loop;
            SearchBroadScope = "search.broad-scope", TargetFirst, search_broad_scope;
            SearchSlowEmpty = "search.slow-empty", ReassessAfterEmpty, search_slow_empty;
            RouteWebLocalSearch = "route.explicit-web-local-search", SourceRouting, route_web_local_search;
            RouteDatabaseLocalSearch = "route.explicit-database-local-search", SourceRouting, route_database_local_search;
            RouteRepositoryDatabaseQuery = "route.explicit-repository-database-query", SourceRouting, route_repository_database_query;
            RepeatRefiltered = "repeat.refiltered", KeepOutput, repeat_refiltered;
            RetryUnchangedFailure = "retry.unchanged-failure", AvoidRepeat, retry_unchanged_failure;
            CallTimeout = "call.timeout", BoundLongCommands, call_timeout;
            WaitPolling = "wait.polling", WaitOnce, wait_polling;
            BatchSerialReads = "batch.serial-reads", BatchReads, batch_serial_reads;
            EditRejected = "edit.rejected", ReadBeforeEdit, edit_rejected;
            RepeatCheapIdentical = "repeat.cheap-identical", AvoidRepeat, repeat_cheap_identical;
            BatchLoneNotes = "batch.lone-notes", BatchNotes, batch_lone_notes;
        }
    };
}

macro_rules! finding_codes {
    ($($code:ident = $text:literal, $rule:ident, $detector:ident;)+) => {
        vocabulary! {
            /// The code of an Efficiency Finding. `tooltime_detect::explain` says what each means.
            FindingCode {
                $(#[doc = concat!("`", $text, "`")] $code = $text,)+
            }
        }

        impl FindingCode {
            /// The Guidance Rule that answers this finding.
            pub const fn rule(self) -> RuleId {
                match self {
                    $(Self::$code => RuleId::$rule,)+
                }
            }
        }
    };
}

finding_table!(finding_codes);

macro_rules! guidance_rules {
    ($($rule:ident = $id:literal: $text:literal,)+) => {
        vocabulary! {
            /// Guidance Rule ID. Rules are written into a prompt in this order.
            RuleId {
                $(#[doc = $text] $rule = $id,)+
            }
        }

        impl RuleId {
            /// The rule as a model reads it. Changing it changes the Policy Version.
            pub const fn text(self) -> &'static str {
                match self {
                    $(Self::$rule => $text,)+
                }
            }
        }
    };
}

// Rules name no tool, since a user may lack it, and never trade verification for speed. New ones go last.
guidance_rules! {
    SourceRouting = "source-routing":
        "If the user names a source (the web, a database, the code), consult that source first.",
    TargetFirst = "target-first":
        "Search the most likely directory first. Leave the project only when the task requires it.",
    ReassessAfterEmpty = "reassess-after-empty":
        "When a search finds nothing, rethink the name and the place before widening it.",
    BatchReads = "batch-reads":
        "When you know you need several files, request them together in one turn.",
    AvoidRepeat = "avoid-repeat":
        "Reuse a result until something changes. If a call fails twice, fix the cause before retrying.",
    KeepOutput = "keep-output":
        "Save a slow command's output to a temporary file and filter that, instead of running it again.",
    TargetedValidation = "targeted-validation":
        "While iterating, run only the affected tests. Run the full suite before you finish.",
    BoundLongCommands = "bound-long-commands":
        "Run servers and watchers in the background, and give long commands a realistic time limit.",
    WaitOnce = "wait-once":
        "To wait for something, use one call that blocks until it is done, not repeated checks.",
    ReadBeforeEdit = "read-before-edit":
        "Read lines before you edit them, and again if a formatter or script ran. Keep edits small.",
    BatchNotes = "batch-notes":
        "Send to-do and plan updates along with your next real call, not in a turn of their own.",
}

//! One row of a waterfall.

use std::collections::BTreeSet;

use tooltime_analysis::figures::{Cause, Holder};
use tooltime_core::format::duration;
use tooltime_core::{Millis, Span, union};

#[derive(Clone)]
pub(crate) struct Row {
    pub name: String,
    /// Whether the name is a real command.
    pub is_command: bool,
    /// Whether it is the call of a subagent.
    pub is_subagent: bool,
    pub cause: Cause,
    /// How many calls it lies inside.
    pub depth: usize,
    /// For calls, when they ran while the agent waited.
    pub spans: Vec<Span>,
    /// When they ran on in the background, or between two polls.
    pub unwatched: Vec<Span>,
    /// Those of their Tool Spans that are longer than the run.
    pub open: Vec<Span>,
    /// What else to draw: the parts of its calls' Tool Spans that were a wait or unclear, or a task's causes.
    pub overlays: Vec<(Cause, Span)>,
    /// The calls, turns or pauses that it stands for.
    pub holders: Vec<Holder>,
    /// The letters of the findings that refer to it.
    pub marks: BTreeSet<char>,
    pub failed: bool,
    /// Whether some of it went on while nobody waited for it.
    pub has_background: bool,
    pub precision: Precision,
    /// For a row of tasks, their active time.
    pub active: Option<Millis>,
    /// A line to go under it.
    pub remark: Option<String>,
    /// What its time leaves out, and what else there is to know of it. Only the page has room for these.
    pub details: Vec<String>,
}

/// How well a time is known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precision {
    Measured,
    Inferred,
    AtMost,
}

impl Precision {
    pub(super) fn inferred_if(is_inferred: bool) -> Self {
        match is_inferred {
            true => Self::Inferred,
            false => Self::Measured,
        }
    }

    /// What stands before the time.
    pub(crate) fn mark(self) -> &'static str {
        match self {
            Self::Measured => "",
            Self::Inferred => "~",
            Self::AtMost => "≤",
        }
    }
}

impl Row {
    pub(super) fn new(name: String, cause: Cause, spans: Vec<Span>) -> Self {
        Self {
            name,
            is_command: false,
            is_subagent: false,
            cause,
            depth: 0,
            spans,
            unwatched: Vec::new(),
            open: Vec::new(),
            overlays: Vec::new(),
            holders: Vec::new(),
            marks: BTreeSet::new(),
            failed: false,
            has_background: false,
            precision: Precision::Measured,
            active: None,
            remark: None,
            details: Vec::new(),
        }
    }

    /// When it went on, watched or not.
    pub(crate) fn all_spans(&self) -> impl Iterator<Item = Span> {
        self.spans.iter().chain(&self.unwatched).copied()
    }

    pub(crate) fn time(&self) -> Millis {
        self.active.unwrap_or_else(|| union(self.all_spans()))
    }

    /// With the mark of its precision.
    pub(crate) fn time_in_words(&self) -> String {
        format!("{}{}", self.precision.mark(), duration(self.time()))
    }

    pub(crate) fn letters(&self) -> String {
        self.marks.iter().collect()
    }
}

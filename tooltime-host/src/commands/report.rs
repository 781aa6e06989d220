//! The text report, which is worked out again only when something that it rests on has changed.

use jiff::civil::Date;
use tooltime_analysis::Gaps;
use tooltime_analysis::advice::Facts;
use tooltime_report::{Screen, report_text};
use uuid::Uuid;

use super::parse::{Layout, Range};
use super::selection::Selection;
use crate::shelf::Shelf;
use crate::state::Shared;

const MORE: &str = "For more: /tooltime report details, /tooltime timeline, /tooltime html";

pub(crate) struct LastReport {
    basis: Basis,
    text: String,
}

#[derive(PartialEq)]
struct Basis {
    asked: ReportRequest,
    revision: Uuid,
    /// Tasks leave a range as time passes.
    task_count: usize,
    /// Without the start of the range, which moves with the clock. Only its day shows in a report.
    gaps: Gaps,
    first_day: Option<Date>,
    facts: Facts,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct ReportRequest {
    pub range: Range,
    pub layout: Layout,
    pub width: usize,
}

pub(super) fn text(
    shelf: &Shelf,
    shared: &Shared,
    last: &mut Option<LastReport>,
    asked: ReportRequest,
) -> String {
    let mut selection = Selection::new(shelf, shared, asked.range);
    let basis = Basis {
        asked,
        revision: shelf.revision,
        task_count: selection.records.len(),
        gaps: Gaps {
            since: None,
            ..selection.gaps.clone()
        },
        first_day: selection
            .gaps
            .since
            .map(|at| selection.view.options.day(at)),
        facts: selection.facts(),
    };
    // An empty report also says why, which depends on the mode and the latest error.
    if let Some(last) = last
        && last.basis == basis
        && !selection.records.is_empty()
    {
        return last.text.clone();
    }

    selection.view.details = asked.layout.details;
    selection.view.hint = Some(MORE.into());
    selection.view.options.by.extend(asked.layout.by);
    let report = selection.report_with_changes(&basis.facts);
    let text = report_text(&report, &selection.view, Screen::plain(asked.width));
    *last = Some(LastReport {
        basis,
        text: text.clone(),
    });
    text
}

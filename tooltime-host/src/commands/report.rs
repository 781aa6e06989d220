//! The text report, which is worked out again only when something that it rests on has changed.

use tooltime_advice::Facts;
use tooltime_report::Screen;
use uuid::Uuid;

use super::changes;
use super::parse::{Layout, Range};
use super::selection::Selection;
use crate::worker::Worker;

const MORE: &str = "For more: /tooltime report details, /tooltime timeline, /tooltime html";

pub(crate) struct LastReport {
    basis: Basis,
    text: String,
}

#[derive(PartialEq)]
struct Basis {
    range: Range,
    layout: Layout,
    width: usize,
    library_revision: Uuid,
    /// Tasks leave a range as time passes.
    tasks_in_range: u64,
    skipped_lines: u64,
    facts: Facts,
    is_off_by_mistake: bool,
}

pub(super) fn text(worker: &mut Worker, range: Range, layout: Layout, width: usize) -> String {
    let selection = Selection::new(worker, range);
    let basis = Basis {
        range,
        layout,
        width,
        library_revision: worker.library.revision(),
        tasks_in_range: selection.tasks_in_range,
        skipped_lines: worker.library.skipped_lines(),
        facts: changes::facts(worker),
        is_off_by_mistake: worker.shared.state().chosen_mode().mistake.is_some(),
    };
    // An empty report also says why, which depends on the mode and the latest error.
    if let Some(last) = &worker.last_report
        && last.basis == basis
        && !selection.entries.is_empty()
    {
        return last.text.clone();
    }

    let mut selection = selection.with_changes(&basis.facts);
    selection.options = selection.options.details(layout.details).hint(MORE);
    if let Some(breakdown) = layout.by {
        selection.options = selection.options.by(breakdown);
    }
    let text = selection.report().text(Screen::plain(width));
    worker.last_report = Some(LastReport {
        basis,
        text: text.clone(),
    });
    text
}

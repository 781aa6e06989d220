//! The comparisons.

use tooltime_analysis::{BeforeAfter, Comparison};
use tooltime_core::TaskRecord;

use super::{ALERT, BOLD, Page, Screen};
use crate::View;

/// The comparison for a terminal.
pub fn comparison_text(comparison: &Comparison, view: &View, screen: Screen) -> String {
    let mut page = Page::new(screen, &format!("Tooltime comparison: {}", view.scope));
    page.paragraph(0, &comparison.sizes());
    page.gap();
    page.styled(BOLD, 0, &comparison.headline());
    comparison
        .warnings()
        .iter()
        .for_each(|warning| page.styled(ALERT, 0, warning));
    if comparison.has_both_sides() {
        page.table(comparison.columns(), comparison.rows());
        page.notes(&[Comparison::METHOD]);
    }
    page.finish()
}

/// The comparison for a terminal. `records` give the name of a change's project.
pub fn before_after_text(
    comparison: &BeforeAfter,
    records: &[TaskRecord],
    view: &View,
    screen: Screen,
) -> String {
    let when = view.options.clock(comparison.at);
    let title = match &comparison.change {
        Some(change) => {
            let mut in_project = records
                .iter()
                .filter(|record| change.reaches(record.place_key()));
            let name = in_project.find_map(|record| record.project_name.as_ref());
            let place = name
                .map(|name| format!(" in {}", name.name))
                .unwrap_or_default();
            format!("{}{place}: {}, applied on {when}", change.title, change.id)
        }
        None => format!(
            "Tooltime comparison: {}, before and after {when}",
            view.scope
        ),
    };
    let mut page = Page::new(screen, &title);
    page.paragraph(0, &comparison.sizes());
    if records.is_empty() {
        page.paragraph(0, &view.why_empty);
    }
    page.gap();
    page.styled(BOLD, 0, &comparison.headline());
    for warning in comparison.warnings(&view.options) {
        page.styled(ALERT, 0, &warning);
    }
    if comparison.has_both_sides() {
        page.table(BeforeAfter::COLUMNS, comparison.rows());
        page.notes(&[BeforeAfter::METHOD]);
    }
    page.finish()
}

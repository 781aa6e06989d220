//! The comparisons.

use super::{ALERT, BOLD, Page, Screen};
use crate::{BeforeAfter, Comparison, Entry, Options};

impl Comparison {
    /// The comparison for a terminal.
    pub fn text(&self, options: &Options, screen: Screen) -> String {
        let mut page = Page::new(screen, &format!("Tooltime comparison: {}", options.scope));
        page.paragraph(0, &self.sizes());
        page.gap();
        page.styled(BOLD, 0, &self.headline());
        self.warnings()
            .iter()
            .for_each(|warning| page.styled(ALERT, 0, warning));
        if self.has_both_sides() {
            page.table(self.columns(), self.rows());
            page.notes(&[Self::METHOD]);
        }
        page.finish()
    }
}

impl BeforeAfter {
    /// The comparison for a terminal. `entries` give the name of a change's project.
    pub fn text(&self, entries: &[Entry], options: &Options, screen: Screen) -> String {
        let when = options.clock(self.at);
        let title = match &self.change {
            Some(change) => {
                let mut in_project = entries
                    .iter()
                    .filter(|entry| entry.project.as_ref() == Some(&change.project));
                let name = in_project.find_map(|entry| entry.project_name.as_ref());
                let place = name.map(|name| format!(" in {name}")).unwrap_or_default();
                format!("{}{place}: {}, applied on {when}", change.title, change.id)
            }
            None => format!(
                "Tooltime comparison: {}, before and after {when}",
                options.scope
            ),
        };
        let mut page = Page::new(screen, &title);
        page.paragraph(0, &self.sizes());
        if entries.is_empty() {
            page.paragraph(0, &options.why_empty);
        }
        page.gap();
        page.styled(BOLD, 0, &self.headline());
        for warning in self.warnings(options) {
            page.styled(ALERT, 0, &warning);
        }
        if self.has_both_sides() {
            page.table(Self::COLUMNS, self.rows());
            page.notes(&[Self::METHOD]);
        }
        page.finish()
    }
}

//! The comparison.

use super::{ALERT, BOLD, Page, Screen};
use crate::{Comparison, Options};

impl Comparison {
    /// The comparison for a terminal.
    pub fn text(&self, options: &Options, screen: Screen) -> String {
        let mut page = Page::new(screen, &format!("Tooltime comparison: {}", options.scope));
        page.paragraph(0, &self.sizes());
        page.gap();
        page.styled(BOLD, 0, &self.headline());
        self.warnings().iter().for_each(|warning| page.styled(ALERT, 0, warning));
        if self.has_both_sides() {
            page.table(self.columns(), self.rows());
            page.notes(&[Self::METHOD]);
        }
        page.finish()
    }
}

//! The waterfall.

use textwrap::core::display_width;
use tooltime_core::{Millis, Span, union};

use super::{ALERT, DIM, Page, Screen, look, padded};
use crate::Timeline;
use crate::analysis::Part;
use crate::format::duration;
use crate::timeline::Row;

const TIME_WIDTH: usize = 8;
/// Stands for a span that fills less than half a column.
const BRIEF: &str = "╵";

impl Timeline {
    /// The waterfall, as wide as the screen.
    pub fn text(&self, screen: Screen) -> String {
        let mut page = Page::new(screen, &self.title);
        page.paragraph(0, &self.summary);

        let names: Vec<String> = self.rows.iter().map(name).collect();
        let flags: Vec<String> = self.rows.iter().map(flags).collect();
        let widest = |texts: &[String]| texts.iter().map(|text| display_width(text)).max().unwrap_or(0);
        let (name_width, flag_width) = (widest(&names).min(screen.width * 3 / 10), widest(&flags).min(6));
        let columns = screen.width - name_width - TIME_WIDTH - flag_width - 4;

        page.gap();
        let axis = format!("{:name_width$} 0{:>columns$} ", "", duration(self.length));
        page.line(screen.paint(DIM, &axis));
        for ((row, name), flags) in self.rows.iter().zip(&names).zip(&flags) {
            let edge = screen.paint(DIM, "│");
            let bar = screen.paint(look(row.part).1, &bar(row, self.length, columns));
            let time = format!("{}{}", if row.inferred { "~" } else { "" }, duration(row.time()));
            let flags = screen.paint(ALERT, padded(flags, flag_width.max(1)).trim_end());
            page.line(format!("{} {edge}{bar}{edge}{time:>TIME_WIDTH$} {flags}", padded(name, name_width)));
        }

        let [model, tool, wait] = [Part::Model, Part::Tool, Part::Wait].map(|part| look(part).0);
        let key = format!("{model} model  {tool} tool  {wait} waiting  {BRIEF} brief  ! failed  ~ inferred");
        page.notes(&[&[key], &self.notes[..]].concat());
        for mark in &self.legend {
            page.gap();
            page.styled(ALERT, 0, &format!("{}  {}", mark.letter, mark.heading));
            page.paragraph(3, &format!("{}\nInstead: {}", mark.happened, mark.instead));
        }
        page.finish()
    }
}

fn name(row: &Row) -> String {
    match row.depth {
        0 => row.name.clone(),
        depth => format!("{}└ {}", " ".repeat(depth - 1), row.name),
    }
}

fn flags(row: &Row) -> String {
    format!("{}{}", if row.failed { "!" } else { "" }, row.letters())
}

fn bar(row: &Row, length: Millis, columns: usize) -> String {
    // In units of a column's fraction of a millisecond, so that column edges are whole numbers.
    let (length, columns) = (length.get().max(1), columns as u64);
    let scaled = |time: Millis| Millis::new(time.get() * columns);
    let [spans, waited] = [&row.spans, &row.waited].map(|spans| {
        spans.iter().map(|span| Span::new(scaled(span.start()), scaled(span.end()))).collect::<Vec<_>>()
    });
    let cell = |column: u64| {
        let bounds = Span::new(Millis::new(column * length), Millis::new((column + 1) * length));
        let fills = |spans: &[Span]| union(spans.iter().map(|span| span.within(bounds))).get() * 2 >= length;
        let starts_here = |span: &Span| (span.start().get() / length).min(columns - 1) == column;
        if fills(&spans) {
            look(if fills(&waited) { Part::Wait } else { row.part }).0
        } else if spans.iter().any(starts_here) {
            BRIEF
        } else {
            " "
        }
    };
    (0..columns).map(cell).collect()
}

//! The waterfall.

use textwrap::core::display_width;
use tooltime_analysis::figures::Cause;
use tooltime_core::format::{duration, tokens};
use tooltime_core::{Millis, Span, union};

use super::{ALERT, DIM, Page, Screen, look, padded};
use crate::Timeline;
use crate::format::{clip, shown_command};
use crate::timeline::{Precision, Row};

const LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const TIME_WIDTH: usize = 8;
/// Stands for a span that fills less than half a column.
const BRIEF: &str = "╵";
/// Stands where time away or a stall is left out of the axis.
const CUT: &str = "┆";

impl Timeline {
    /// The waterfall, as wide as the screen. The command that resumes the session is never wrapped.
    pub fn text(&self, screen: Screen) -> String {
        let mut page = Page::new(screen, &self.title);
        self.about.iter().for_each(|line| page.paragraph(0, line));
        page.paragraph(0, &self.summary);
        page.paragraph(0, &self.shares);
        page.paragraph(0, &self.origin);
        if !self.reasons.is_empty() {
            page.gap();
            page.paragraph(0, &self.reasons);
        }
        self.draw(&mut page);
        page.notes(&[&[self.key()], &self.notes[..]].concat());
        if let Some(table) = &self.table {
            page.grid(table);
        }
        for mark in &self.legend {
            page.gap();
            page.styled(ALERT, 0, &format!("{}  {}", mark.letter, mark.heading));
            page.paragraph(3, &format!("{}\nInstead: {}", mark.happened, mark.instead));
        }
        if !self.resume.is_empty() {
            page.heading("To resume its session");
            self.resume
                .iter()
                .for_each(|command| page.line(format!("  {command}")));
        }
        page.finish()
    }

    fn draw(&self, page: &mut Page) {
        let screen = page.screen;
        let has_commands = self.rows.iter().any(|row| row.is_command);
        let name_room = screen.width * if has_commands { 4 } else { 3 } / 10;
        let names: Vec<String> = self.rows.iter().map(|row| name(row, name_room)).collect();
        let flags: Vec<String> = self.rows.iter().map(flags).collect();
        let widest = |texts: &[String]| {
            texts
                .iter()
                .map(|text| display_width(text))
                .max()
                .unwrap_or(0)
        };
        let (name_width, flag_width) = (widest(&names).min(name_room), widest(&flags).min(6));
        let columns = screen.width - name_width - TIME_WIDTH - flag_width - 4;
        let axis = Axis::new(self.length, &self.gaps, columns);

        page.gap();
        let scale = format!("{:name_width$} 0{:>columns$} ", "", duration(axis.length));
        page.line(screen.paint(DIM, &scale));
        if let Some(largest) = self.context.iter().map(|&(_, size)| size).max() {
            let (edge, name) = (screen.paint(DIM, "│"), padded("context", name_width));
            let (levels, largest) = (axis.levels(&self.context, largest), tokens(largest.into()));
            page.line(format!("{name} {edge}{levels}{edge}{largest:>TIME_WIDTH$}"));
        }
        for ((row, name), flags) in self.rows.iter().zip(&names).zip(&flags) {
            let (edge, bar) = (screen.paint(DIM, "│"), axis.bar(row, screen));
            let time = row.time_in_words();
            let flags = screen.paint(ALERT, padded(flags, flag_width.max(1)).trim_end());
            page.line(format!(
                "{} {edge}{bar}{edge}{time:>TIME_WIDTH$} {flags}",
                padded(name, name_width)
            ));
            if let Some(remark) = &row.remark {
                page.line(format!(
                    "  {}",
                    screen.paint(DIM, &clip(remark, screen.width - 2))
                ));
            }
        }
    }

    fn key(&self) -> String {
        let [model, tool, wait, unclear] =
            [Cause::Model, Cause::Tool, Cause::Approval, Cause::Unclear].map(|it| look(it).0);
        let mut key = format!("{model} model  {tool} ran  {wait} waiting  {BRIEF} brief");
        let is_of_tasks = self.rows.iter().any(|row| row.active.is_some());
        key += &match is_of_tasks {
            true => format!("  {} other", look(Cause::Host).0),
            false => "  ! failed  ~ inferred".into(),
        };
        if self
            .rows
            .iter()
            .any(|row| row.precision == Precision::AtMost)
        {
            key += "  ≤ at most";
        }
        if self
            .rows
            .iter()
            .flat_map(|row| &row.overlays)
            .any(|&(cause, _)| cause == Cause::Unclear)
        {
            key += &format!("\n{unclear} ran or waited for approval, and nothing says which");
        }
        if !self.gaps.is_empty() && !is_of_tasks {
            key += &format!("\n{CUT} time away or a stall, which the axis leaves out");
        }
        key
    }
}

fn name(row: &Row, room: usize) -> String {
    let indent = match row.depth {
        0 => String::new(),
        depth => format!("{}└ ", " ".repeat(depth - 1)),
    };
    if row.is_command {
        let command = shown_command(&row.name, room - display_width(&indent));
        indent + &command
    } else {
        indent + &row.name
    }
}

fn flags(row: &Row) -> String {
    format!("{}{}", if row.failed { "!" } else { "" }, row.letters())
}

/// A task's time without its gaps, so that a night away does not squeeze the work into one column.
struct Axis {
    /// Each gap, with the length of those before it.
    gaps: Vec<(Span, Millis)>,
    length: Millis,
    columns: u64,
}

impl Axis {
    fn new(task_wall: Millis, spans: &[Span], columns: usize) -> Self {
        let (mut gaps, mut left_out) = (Vec::new(), Millis::ZERO);
        for &gap in spans {
            gaps.push((gap, left_out));
            left_out += gap.duration();
        }
        Self {
            gaps,
            length: task_wall - left_out,
            columns: columns as u64,
        }
    }

    /// Where an offset lies, in units of which a column has `length`, so that column edges are whole numbers.
    fn place(&self, offset: Millis) -> Millis {
        let begun = self.gaps.partition_point(|(gap, _)| gap.start() < offset);
        let left_out = match self.gaps[..begun].last() {
            Some(&(gap, before)) => before + (offset.min(gap.end()) - gap.start()),
            None => Millis::ZERO,
        };
        Millis::new((offset - left_out).get() * self.columns)
    }

    fn placed(&self, spans: impl Iterator<Item = Span>) -> Vec<Span> {
        spans
            .map(|span| Span::new(self.place(span.start()), self.place(span.end())))
            .collect()
    }

    fn bar(&self, row: &Row, screen: Screen) -> String {
        // Every kind of wait looks alike.
        let overlay = |cause: Cause| {
            let alike = row
                .overlays
                .iter()
                .filter(|(other, _)| look(*other).0 == look(cause).0);
            (cause, self.placed(alike.map(|&(_, span)| span)))
        };
        let layers = [
            overlay(Cause::Approval),
            overlay(Cause::Unclear),
            overlay(Cause::Model),
            overlay(Cause::Tool),
            (row.cause, self.placed(row.all_spans())),
        ];
        let cells: Vec<_> = (0..self.columns)
            .map(|column| self.cell(column, row.cause, &layers))
            .collect();
        let paint =
            |run: &[(&str, Cause)]| screen.paint(look(run[0].1).1, &run[0].0.repeat(run.len()));
        cells.chunk_by(|a, b| a == b).map(paint).collect()
    }

    /// A column's height is the last size that is known by its end.
    fn levels(&self, sizes: &[(Millis, u32)], largest: u32) -> String {
        let level = |column: u64| {
            let end = Millis::new((column + 1) * self.length.get());
            let known = sizes.partition_point(|&(at, _)| self.place(at) <= end);
            match sizes[..known].last() {
                Some(&(_, size)) => {
                    LEVELS[size as usize * (LEVELS.len() - 1) / largest.max(1) as usize]
                }
                None => ' ',
            }
        };
        (0..self.columns).map(level).collect()
    }

    /// The glyph of the layer that fills most of a column, and the cause that colours it.
    fn cell(
        &self,
        column: u64,
        own: Cause,
        layers: &[(Cause, Vec<Span>)],
    ) -> (&'static str, Cause) {
        let width = self.length.get().max(1);
        let bounds = Span::new(
            Millis::new(column * width),
            Millis::new((column + 1) * width),
        );
        let filled = |spans: &[Span]| union(spans.iter().map(|span| span.within(bounds)));
        let fills: Vec<(Millis, Cause)> = layers
            .iter()
            .map(|(cause, spans)| (filled(spans), *cause))
            .collect();
        let total: Millis = fills.iter().map(|&(fill, _)| fill).sum();
        if let Some(&(_, cause)) = fills.iter().max().filter(|_| total.get() * 2 >= width) {
            return (look(cause).0, cause);
        }
        let starts_here =
            |span: &Span| (span.start().get() / width).min(self.columns - 1) == column;
        if !layers.iter().flat_map(|(_, spans)| spans).any(starts_here) {
            (" ", own)
        } else if Cause::INACTIVE.contains(&own) {
            (CUT, own)
        } else {
            (BRIEF, own)
        }
    }
}

//! The report's tables, in their order. What each holds is in `tooltime_analysis::figures::tables`.

use tooltime_analysis::book::{TableSpec, WrittenTable};
use tooltime_analysis::figures::tables::{
    activity_table, approval_table, call_table, command_table, context_table, estimate_table,
    group_table, hook_table, model_table, overlap_of_findings, purpose_table, task_table,
    tool_table, written_command_table,
};
use tooltime_analysis::figures::{Groups, TaskRow};
use tooltime_analysis::{Options, Report};
use tooltime_core::format::number;

use super::{Block, Outline, Table};
use crate::View;
use crate::format::{short_id, shown_command};

const MAX_COMMAND_WIDTH: usize = 80;

impl<'a> Outline<'a> {
    pub(super) fn table_of(&mut self, report: &Report, spec: &TableSpec) {
        self.written(spec.write(&report.book));
    }

    /// Adds the table and its remarks, if it has a row.
    fn written(&mut self, mut table: WrittenTable) {
        if table.rows.is_empty() {
            return;
        }
        let remarks = std::mem::take(&mut table.remarks);
        self.blocks.push(Block::Table(table.into()));
        self.blocks.extend(remarks.into_iter().map(Block::Remark));
    }

    pub(super) fn activities(&mut self, report: &Report, limit: usize) {
        self.written(first_rows(activity_table().write(&report.book), limit));
    }

    pub(super) fn models_in_full(&mut self, report: &Report) {
        self.all_about_models(report, |_| {});
    }

    /// A model's name is text from a transcript, so each goes by its place.
    pub(super) fn models_without_names(&mut self, report: &Report) {
        let models = model_table().write(&report.book);
        let choice = |table: &WrittenTable, row: &[String]| {
            let has_efforts = table.header.iter().any(|name| name == "Effort");
            let effort = if has_efforts { row[1].as_str() } else { "" };
            format!("{} {effort}", row[0].trim_end_matches(" *"))
        };
        let choices = Vec::from_iter(models.rows.iter().map(|row| choice(&models, row)));
        self.all_about_models(report, |table| {
            for index in 0..table.rows.len() {
                let own = choice(table, &table.rows[index]);
                let place = choices.iter().take_while(|&it| *it != own).count() + 1;
                let name = &mut table.rows[index][0];
                let mark = if name.ends_with(" *") { " *" } else { "" };
                *name = format!("model {place}{mark}");
            }
        });
    }

    fn all_about_models(&mut self, report: &Report, rename: impl Fn(&mut WrittenTable)) {
        for spec in [model_table(), estimate_table(), context_table()] {
            let mut table = spec.write(&report.book);
            rename(&mut table);
            self.written(table);
        }
        self.table_of(report, &purpose_table());
    }

    pub(super) fn tables_in_full(&mut self, report: &'a Report, view: &View) {
        for spec in [
            tool_table(),
            command_table(),
            approval_table(),
            hook_table(),
        ] {
            self.table_of(report, &spec);
        }
        self.findings_in_full(report, true);
        if report.slowest_tasks.len() > 1 {
            let tasks = &report.slowest_tasks;
            let books = Vec::from_iter(tasks.iter().map(|task| task.totals.book()));
            let names = tasks.iter().map(|task| task_name(task, &view.options));
            self.written(task_table().write_each(names.zip(&books)));
        }
        self.slowest_commands(report);
    }

    pub(super) fn findings_in_full(&mut self, report: &'a Report, with_commands: bool) {
        self.blocks.push(Block::Heading(
            "Efficiency Findings (evidence, not proof)".into(),
        ));
        for row in &report.findings {
            self.blocks.push(Block::Finding(
                row,
                if with_commands { &row.commands } else { &[] },
            ));
        }
        let overlap = report.book.say(&overlap_of_findings());
        if !overlap.is_empty() {
            self.remark(overlap);
        }
        if report.findings.is_empty() {
            self.remark("None: no detector saw avoidable work.".into());
        }
    }

    pub(super) fn slowest_commands(&mut self, report: &'a Report) {
        if !report.slowest_commands.is_empty() {
            self.blocks.push(Block::Heading("Slowest commands".into()));
            self.blocks.push(Block::Commands(&report.slowest_commands));
        }
    }

    pub(super) fn breakdown(&mut self, Groups { by, groups }: &Groups) {
        let spec = TableSpec {
            title: by.heading(),
            ..group_table()
        };
        self.written(spec.write_each(groups.iter().map(|it| (it.name.clone(), &it.book))));
    }
}

/// The table cut to its first rows, with a heading that says so.
fn first_rows(mut table: WrittenTable, limit: usize) -> WrittenTable {
    table.header[0] = some_of(&table.header[0], limit, table.rows.len());
    table.rows.truncate(limit);
    table
}

/// A heading that says so if its table shows only the first rows.
pub(crate) fn some_of(heading: &str, shown: usize, all: usize) -> String {
    if all > shown {
        format!("{heading} ({shown} of {})", number(all as u64))
    } else {
        heading.into()
    }
}

pub(crate) fn task_name(task: &TaskRow, options: &Options) -> String {
    format!(
        "{}  {}",
        short_id(&task.task_id),
        options.clock(task.started_at)
    )
}

/// The slowest real commands if they were read, or else the first rows of the table that has every call once.
pub(crate) fn slowest_calls(report: &Report, limit: usize) -> Option<Table> {
    if report.slowest_commands.is_empty() {
        let table = first_rows(call_table().write(&report.book), limit);
        return (!table.rows.is_empty()).then(|| table.into());
    }
    let mut table = written_command_table().write(&report.book);
    table.rows.truncate(report.slowest_commands.len());
    for row in &mut table.rows {
        row[0] = shown_command(&row[0], MAX_COMMAND_WIDTH);
    }
    Some(table.into())
}

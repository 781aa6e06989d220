//! The tables of calls, waits, findings, tasks and breakdowns.

use std::cmp::Reverse;

use tooltime_analysis::figures::{
    Cause, Groups, RealCommand, TaskRow, Usage, mcp_server, server_name,
};
use tooltime_analysis::{Options, Report};
use tooltime_core::Millis;
use tooltime_core::format::{duration, number};

use super::{Block, Outline, Table, or_blank};
use crate::View;
use crate::format::{short_id, shown_command};

const MAX_COMMAND_WIDTH: usize = 80;
const NOTABLE_BACKGROUND: Millis = Millis::new(1_000);

impl<'a> Outline<'a> {
    pub(super) fn tables_in_full(&mut self, report: &'a Report, view: &View) {
        self.usage("Tools", tools_and_servers(report));
        self.usage(
            "Commands",
            report
                .commands
                .iter()
                .map(|row| (row.label.into(), &row.usage))
                .collect(),
        );
        self.approvals(report);
        self.hooks(report);
        self.findings_in_full(report, true);
        if report.slowest_tasks.len() > 1 {
            let rows = report.slowest_tasks.iter().map(|task| {
                let totals = &task.totals;
                let [active, wall, avoidable] =
                    [totals.active_ms, totals.task_wall_ms, totals.avoidable_ms].map(duration);
                [
                    task_name(task, &view.options),
                    active,
                    wall,
                    avoidable,
                    number(totals.call_count),
                ]
            });
            self.table(
                ["Slowest tasks", "Active", "Task Wall", "Avoidable", "Calls"],
                rows,
            );
        }
        self.slowest_commands(report);
    }

    pub(super) fn usage(&mut self, heading: &str, rows: Vec<(String, &Usage)>) {
        let cells = rows
            .iter()
            .map(|(name, usage)| usage_row(name.clone(), usage));
        self.table(usage_header(heading), cells);
        self.background(rows.iter().map(|&(_, usage)| usage));
    }

    /// Says why a command's time can be more than that of the tools, or of its task.
    fn background<'u>(&mut self, rows: impl Iterator<Item = &'u Usage>) {
        let time: Millis = rows.map(|usage| usage.background_ms).sum();
        if time >= NOTABLE_BACKGROUND {
            let time = duration(time);
            self.remark(format!(
                "With {time} in the background, which can outlast a task."
            ));
        }
    }

    fn approvals(&mut self, report: &Report) {
        let rows = report.approvals.iter().map(|row| {
            let [count, refused, inferred] =
                [row.count, row.refusal_count, row.inferred_count].map(number);
            [
                row.name.clone(),
                count,
                refused,
                inferred,
                duration(row.wait_ms),
                duration(row.median_ms),
            ]
        });
        self.table(
            [
                "Approvals",
                "Asked",
                "Refused",
                "Inferred",
                "Wait",
                "Median",
            ],
            rows,
        );
    }

    pub(super) fn hooks(&mut self, report: &Report) {
        let rows = report.hooks.iter().map(|row| {
            [
                row.event.to_string(),
                number(row.count),
                duration(row.hook_ms),
                or_blank(
                    Some(row.overlap_ms).filter(|&it| it > Millis::ZERO),
                    duration,
                ),
                duration(row.median_ms),
            ]
        });
        if !report.hooks.is_empty() {
            let table = Table::new(
                ["Hooks", "Runs", "Total", "Beside other work", "Median"],
                rows,
            );
            self.blocks
                .push(Block::Table(table.without_empty_columns()));
        }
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
        let of_rows: Millis = report
            .findings
            .iter()
            .map(|row| row.total.avoidable_ms)
            .sum();
        if of_rows > report.totals.avoidable_ms {
            self.remark("Some calls are in several findings, so these do not add up.".into());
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
        let rows = groups.iter().map(|group| {
            let totals = &group.totals;
            let [model, tools, approvals] =
                [Cause::Model, Cause::Tool, Cause::Approval].map(|it| totals.share(it));
            let typical = or_blank(group.typical_task, |typical| {
                duration(typical.median_active_ms)
            });
            [
                group.name.clone(),
                number(totals.task_count),
                duration(totals.active_ms),
                typical,
                model,
                tools,
                approvals,
            ]
        });
        let header = [
            by.heading(),
            "Tasks",
            "Active",
            "Typical",
            "Model",
            "Tools",
            "Approvals",
        ];
        self.blocks.push(Block::Table(
            Table::new(header, rows).without_empty_columns(),
        ));
    }
}

/// The tools, with one row for all those of an MCP server.
fn tools_and_servers(report: &Report) -> Vec<(String, &Usage)> {
    let tools = report
        .tools
        .iter()
        .filter(|row| mcp_server(&row.tool_name).is_none());
    let mut rows: Vec<_> = tools
        .map(|row| (row.tool_name.to_string(), &row.usage))
        .collect();
    rows.extend(
        report
            .mcp_servers
            .iter()
            .map(|row| (server_name(&row.server), &row.usage)),
    );
    rows.sort_by_key(|(_, usage)| Reverse(usage.call_ms));
    rows
}

fn usage_header(heading: &str) -> [&str; 6] {
    [heading, "Calls", "Failures", "Total", "Median", "p95"]
}

fn usage_row(name: String, usage: &Usage) -> [String; 6] {
    let [calls, failures] = [usage.call_count, usage.failure_count].map(number);
    [
        name,
        calls,
        failures,
        usage.total(),
        duration(usage.median_ms),
        duration(usage.p95_ms),
    ]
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
    if !report.slowest_commands.is_empty() {
        let row =
            |it: &RealCommand| usage_row(shown_command(&it.command, MAX_COMMAND_WIDTH), &it.usage);
        let rows = report.slowest_commands.iter().map(row);
        return Some(Table::new(usage_header("Slowest commands"), rows));
    }
    let all = &report.commands_and_tools;
    let heading = super::some_of("Commands and tools", limit, all.len());
    let rows = all
        .iter()
        .take(limit)
        .map(|row| usage_row(row.name.clone(), &row.usage));
    (!all.is_empty()).then(|| Table::new(usage_header(&heading), rows))
}

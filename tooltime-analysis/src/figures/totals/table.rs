//! The totals and causes in a book, and what is said of them.

use tooltime_core::Millis;

use super::{TaskSum, Totals};
use crate::book::{
    Book, Column, Field, Figure, Ledger, Phrase, RowName, TableSpec, across, count, counted,
    either, in_row, joined, label, number, percentile, ranked, say, share, sum, time, when,
};
use crate::figures::Cause;

/// It has one row.
const TOTAL: Ledger = Ledger("total");
const TASKS: Field = Field("tasks");
const CALLS: Field = Field("calls");
const FAILURES: Field = Field("failures");
const TASK_WALL: Field = Field("taskWall");
const TOOL_WALL: Field = Field("toolWall");
const TOOL_CALL: Field = Field("toolCall");
const SUSPECTED: Field = Field("suspected");
const AVOIDABLE: Field = Field("avoidable");
const ACTIVE: Field = Field("active");
/// The active time of each task that a prompt began.
const PROMPTED: Field = Field("prompted");

/// A row's labels are its cause's name, subject and key.
pub const CAUSES: Ledger = Ledger("causes");
/// The causes that active time leaves out, with the same labels.
pub const INACTIVE_CAUSES: Ledger = Ledger("inactive");
const TIME: Field = Field("time");

impl Cause {
    /// Its row in a book.
    pub fn row(self) -> RowName {
        let ledger = match Self::INACTIVE.contains(&self) {
            true => INACTIVE_CAUSES,
            false => CAUSES,
        };
        RowName::new(ledger, "cause", self.key())
            .labelled([self.name(), self.subject(), self.key()])
            .in_place(self as usize)
    }

    pub(in crate::figures) fn time(self) -> Figure {
        in_row(&self.row(), cause_time())
    }
}

impl Totals {
    /// A book of only these.
    pub fn book(&self) -> Book {
        let mut book = Book::default();
        book.row(total_row())
            .add(TASKS, self.task_count)
            .add(CALLS, self.call_count)
            .add(FAILURES, self.failure_count)
            .add_time(TASK_WALL, self.task_wall_ms)
            .add_time(TOOL_WALL, self.tool_wall_ms)
            .add_time(TOOL_CALL, self.tool_call_ms)
            .add_time(SUSPECTED, self.suspected_waste_ms)
            .add_time(AVOIDABLE, self.avoidable_ms)
            .add_time(ACTIVE, self.active_ms);
        for cause in Cause::ACTIVE.into_iter().chain(Cause::INACTIVE) {
            let time = cause.of(&self.causes);
            if time > Millis::ZERO {
                book.row(cause.row()).add_time(TIME, time);
            }
        }
        book
    }
}

impl TaskSum {
    pub(in crate::figures) fn book(&self) -> Book {
        let mut book = self.totals.book();
        book.row(total_row())
            .keep_each(PROMPTED, &self.prompted_times);
        book
    }
}

fn total_row() -> RowName {
    RowName::new(TOTAL, "total", "all")
}

fn total(field: Field) -> Figure {
    across(TOTAL, sum(field))
}

pub fn active_time() -> Figure {
    total(ACTIVE)
}

pub(in crate::figures) fn avoidable_time() -> Figure {
    total(AVOIDABLE)
}

/// The time of the cause whose row is at hand.
pub fn cause_time() -> Figure {
    sum(TIME)
}

/// The active time of the tasks that have causes. Every share of a cause is a share of this.
pub fn explained_time() -> Figure {
    across(CAUSES, cause_time())
}

/// Names the largest cause.
pub fn headline() -> Phrase {
    let (its_share, whole) = (
        share(cause_time(), explained_time()),
        time(explained_time()),
    );
    let of_cause = say![
        label(1),
        " took ",
        its_share,
        " of ",
        whole,
        " of active time."
    ];
    // Traces with no split tell only how long tools took.
    let tools_share = share(total(TOOL_WALL), total(TASK_WALL));
    let of_tools = say![
        "Tools took ",
        tools_share,
        " of ",
        time(total(TASK_WALL)),
        "."
    ];
    either(
        (explained_time() * 2).exceeds(active_time()),
        ranked(CAUSES, cause_time(), 0, of_cause),
        of_tools,
    )
}

/// Such as `2 tasks, 9 calls (1 failed)`.
pub fn counts() -> Phrase {
    let (tasks, calls) = (counted(total(TASKS), "task"), counted(total(CALLS), "call"));
    say![
        tasks,
        ", ",
        calls,
        " (",
        number(total(FAILURES)),
        " failed)"
    ]
}

/// What active time leaves out.
pub fn inactive_time() -> Phrase {
    let part = |cause: Cause, words| when(cause.time(), say![time(cause.time()), words]);
    let parts = [
        part(Cause::Away, " away (waits beyond 10 minutes)"),
        part(Cause::Stall, " of inferred stalls"),
    ];
    when(
        across(INACTIVE_CAUSES, cause_time()),
        say!["Not active: ", joined(", ", parts), "."],
    )
}

pub fn typical_task() -> Phrase {
    let at = |percent| time(across(TOTAL, percentile(PROMPTED, percent)));
    when(
        across(TOTAL, count(PROMPTED)).exceeds(1),
        say![
            "A typical task took ",
            at(50),
            ", and one in ten ",
            at(90),
            " or more.",
            when(
                total(TASKS).exceeds(across(TOTAL, count(PROMPTED))),
                " That leaves out wake-ups and subagents in the background."
            )
        ],
    )
}

/// The specification's four times: each one's name, its value and what it means.
pub fn four_times() -> [(&'static str, Phrase, &'static str); 4] {
    [
        ("Task Wall Time", TASK_WALL, "from prompt to answer"),
        (
            "Tool Wall Time",
            TOOL_WALL,
            "a call was open, approvals included",
        ),
        (
            "Tool Call Time",
            TOOL_CALL,
            "parallel calls each count, so it can be more",
        ),
        (
            "Suspected Avoidable Wall Time",
            SUSPECTED,
            "findings' calls, approvals included",
        ),
    ]
    .map(|(name, field, meaning)| (name, time(total(field)), meaning))
}

/// A line for each group of tasks, such as those of one host.
pub fn group_table() -> TableSpec {
    let of_cause = |cause: Cause| Column::share(cause.name(), cause.time(), explained_time());
    TableSpec {
        columns: vec![
            Column::number("Tasks", sum(TASKS)),
            Column::time("Active", sum(ACTIVE)),
            Column::time("Typical", percentile(PROMPTED, 50)).only_if(count(PROMPTED)),
            of_cause(Cause::Model),
            of_cause(Cause::Tool),
            of_cause(Cause::Approval),
        ],
        about: "Typical is the median of the tasks that a prompt began. The last three are shares of active time.",
        ..TableSpec::new(TOTAL, "Groups", sum(ACTIVE))
    }
}

/// A line for each task.
pub fn task_table() -> TableSpec {
    let largest_cause = ranked(CAUSES, cause_time(), 0, label(0));
    let mut failures = Column::number("Failures", sum(FAILURES));
    failures.cell = when(sum(FAILURES), say![failures.cell, " failed"]);
    TableSpec {
        columns: vec![
            Column::time("Active", sum(ACTIVE)),
            Column::text("Mostly", largest_cause).only_in_page(),
            Column::time("Task Wall", sum(TASK_WALL)),
            Column::time("Avoidable", sum(AVOIDABLE)),
            Column::number("Calls", sum(CALLS)),
            failures.only_in_page(),
        ],
        ..TableSpec::new(TOTAL, "Slowest tasks", sum(ACTIVE))
    }
}

//! The list of tasks.

use tooltime_analysis::{ListedTask, TaskList};
use tooltime_core::format::{count, duration, number};
use tooltime_core::{Id, Origin};

use super::session_list::unsearched;
use super::{Page, Screen};
use crate::View;
use crate::outline::{Table, or_blank, some_of, task_name};

/// The list for a terminal.
pub fn task_list_text(list: &TaskList, view: &View, screen: Screen) -> String {
    let mut page = Page::new(screen, &format!("Tooltime tasks: {}", view.scope));
    match (list.searched_count as u64, list.task_count) {
        (0, _) => page.paragraph(0, &format!("No tasks. {}", view.why_empty)),
        (searched, 0) => page.paragraph(0, &format!("No match among {}.", count(searched, "task"))),
        _ => {
            let prompts = Vec::from_iter(list.tasks.iter().map(|task| task.prompt.clone()));
            page.grid_with_remarks(&table(list, view), &prompts);
            page.notes(view.hint.as_slice());
        }
    }
    page.notes(unsearched(list.unsearched_count, "task").as_slice());
    page.finish()
}

fn table(list: &TaskList, view: &View) -> Table {
    let cells = |task: &ListedTask| {
        let row = &task.row;
        let mut name = task_name(row, &view.options);
        let project = task
            .project_name
            .as_deref()
            .or(row.project_key.as_ref().map(Id::as_str));
        if let Some(project) = project.filter(|_| list.has_several_projects) {
            name = format!("{name}  {project}");
        }
        let mostly = or_blank(row.totals.ranked_causes().first(), |(cause, _)| {
            cause.name().to_lowercase()
        });
        let origin = Some(row.origin).filter(|&origin| origin != Origin::Prompt);
        [
            name,
            duration(row.totals.active_ms),
            or_blank(task.matched_ms, duration),
            mostly,
            number(row.totals.call_count),
            or_blank(origin, |origin| origin.to_string()),
        ]
    };
    let heading = some_of("Tasks", list.tasks.len(), list.task_count);
    let header = [&heading, "Active", "Matched", "Mostly", "Calls", "Origin"];
    Table::new(header, list.tasks.iter().map(cells)).without_empty_columns()
}

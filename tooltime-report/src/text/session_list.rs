//! The list of sessions.

use tooltime_analysis::{SessionList, SessionRow};
use tooltime_core::Id;
use tooltime_core::format::{count, duration};

use super::{Page, Screen};
use crate::View;
use crate::outline::{Table, or_blank, some_of};

const WIDTH_FOR_HOSTS: usize = 72;

/// The list for a terminal.
pub fn session_list_text(list: &SessionList, view: &View, screen: Screen) -> String {
    let mut page = Page::new(screen, &format!("Tooltime sessions: {}", view.scope));
    match (list.searched_count as u64, list.session_count) {
        (0, _) => page.paragraph(0, &format!("No tasks. {}", view.why_empty)),
        (searched, 0) => page.paragraph(
            0,
            &format!("No match among {}.", count(searched, "session")),
        ),
        _ => {
            let subjects = Vec::from_iter(list.sessions.iter().map(subject));
            page.grid_with_remarks(&table(list, view, screen), &subjects);
        }
    }
    let hint = view.hint.clone().filter(|_| list.searched_count > 0);
    let notes = unsearched(list.unsearched_count, "session")
        .into_iter()
        .chain(hint);
    page.notes(&Vec::from_iter(notes));
    page.finish()
}

/// On a narrow screen the host goes, and then the project is cut.
fn table(list: &SessionList, view: &View, screen: Screen) -> Table {
    let widest = |text: fn(&SessionRow) -> &str| {
        list.sessions
            .iter()
            .map(|row| text(row).len())
            .max()
            .unwrap_or(0)
    };
    let (id_width, host_width) = (widest(|row| &row.short_id), widest(|row| row.host.as_str()));
    let cells = |row: &SessionRow| {
        let key = row.project_key.as_ref().map(Id::as_str);
        let project = row.project_name.as_deref().or(key).unwrap_or_default();
        let (id, day, host) = (
            &row.short_id,
            view.options.day(row.started_at),
            row.host.as_str(),
        );
        [
            match screen.width >= WIDTH_FOR_HOSTS {
                true => format!("{id:id_width$}  {day}  {host:host_width$}  {project}"),
                false => format!("{id:id_width$}  {day}  {project}"),
            },
            duration(row.totals.active_ms),
            or_blank(row.totals.ranked_causes().first(), |(cause, _)| {
                cause.name().to_lowercase()
            }),
        ]
    };
    let heading = some_of("Sessions", list.sessions.len(), list.session_count);
    Table::new(
        [&heading, "Active", "Mostly"],
        list.sessions.iter().map(cells),
    )
}

/// The branch comes first, since a long prompt is cut at the edge of the screen.
fn subject(row: &SessionRow) -> Option<String> {
    let branch = row.branch.as_ref().map(|name| format!("[{name}]"));
    let title = row.title.clone().or(row.first_prompt.clone());
    let title = title.or(row
        .is_background
        .then(|| "A subagent of another session".into()));
    branch
        .into_iter()
        .chain(title)
        .reduce(|branch, title| format!("{branch} {title}"))
}

pub(super) fn unsearched(number: usize, noun: &str) -> Option<String> {
    let those = count(number as u64, noun);
    (number > 0).then(|| {
        format!("Not searched: {those} with no transcript here. Nothing else has prompts.")
    })
}

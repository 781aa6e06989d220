//! Says why no task was found, and what would find some.

use jiff::tz::TimeZone;
use tooltime_core::Timestamp;
use tooltime_core::format::{choices, local};
use tooltime_library::collect::{Collection, LeftOut, Projects, Query};

const MAX_NAMES: usize = 12;

pub(super) fn why(found: &Collection, query: &Query) -> String {
    let LeftOut {
        tasks, transcripts, ..
    } = found.left_out;
    let mut hosts = found
        .locations
        .iter()
        .flat_map(|location| &location.transcripts)
        .map(|file| file.agent);
    if !found.off.is_empty() {
        "Those that were found were done in Off Mode, or in a project that is off.".into()
    } else if tasks + transcripts > 0 {
        filtered_out(found.left_out, query)
    } else if !query.hosts.is_empty() && hosts.any(|host| !query.hosts.contains(&host)) {
        "--host leaves out the transcripts that were found.".into()
    } else if found
        .locations
        .iter()
        .any(|location| location.is_unreadable)
    {
        "Some of the history could not be read. `tooltime status` says which.".into()
    } else if let Projects::Named(_) = query.projects {
        "No project with a task has that name, path or key. `tooltime --all --by project` lists them. If its transcripts are gone, give its path.".into()
    } else if !query.given_paths().is_empty() {
        "No transcript, Task Trace or envelope there holds one.".into()
    } else if found
        .locations
        .iter()
        .any(|location| location.elsewhere > 0)
    {
        "No agent has worked in this project. Others have history: add --all, or change directory."
            .into()
    } else {
        let agents = choices(tooltime_agents::names());
        format!("No history of {agents} was found. `tooltime status` says where it looked.")
    }
}

/// For standard error, since the names are content and a report gets shared.
pub(super) fn unknown_project(found: &Collection, query: &Query) -> Option<String> {
    let Projects::Named(name) = &query.projects else {
        return None;
    };
    let LeftOut {
        tasks,
        transcripts,
        older_transcripts,
        ..
    } = found.left_out;
    let is_unknown =
        found.task_count as usize + found.off.len() + tasks + transcripts + older_transcripts == 0;
    let mut names = found.known_names.clone();
    if !is_unknown || names.is_empty() || names.iter().any(|known| known.eq_ignore_ascii_case(name))
    {
        return None;
    }
    // The likeliest come first, in case the list is cut.
    names.sort_by_key(|known| !known.to_lowercase().contains(&name.to_lowercase()));
    let more = if names.len() > MAX_NAMES { ", …" } else { "" };
    names.truncate(MAX_NAMES);
    Some(format!(
        "--project {name}: the projects are {}{more}",
        names.join(", ")
    ))
}

fn filtered_out(left_out: LeftOut, query: &Query) -> String {
    // The tasks of a transcript that was not read have not been counted.
    let all = match left_out.transcripts {
        0 => format!("all {} that were found", left_out.tasks),
        _ => "all that was found".into(),
    };
    let has_range = query.since.is_some() || query.until.is_some();
    let dates = left_out
        .period
        .filter(|_| has_range)
        .map(|period| [period.first, period.last].map(local_date));
    match dates {
        Some([first, last]) if first == last => {
            format!("The filters leave out {all}. The history is of {first}.")
        }
        Some([first, last]) => {
            format!("The filters leave out {all}. The history runs from {first} to {last}.")
        }
        None => format!("The filters leave out {all}."),
    }
}

fn local_date(instant: Timestamp) -> jiff::civil::Date {
    local(instant, &TimeZone::system()).date()
}

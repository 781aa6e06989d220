//! `tooltime timeline`.

use anyhow::bail;
use tooltime_analysis::{Report, TaskChoice, TaskChoiceError};
use tooltime_library::collect::Projects;
use tooltime_report::{Timeline, report_text};

use super::Context;
use crate::args::{Paths, SHOW_COMMANDS};
use crate::collect::{Depth, Request};
use crate::output::{screen, text};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    paths: Paths,
    /// Which task: last, slowest, or the start of an id from any project
    #[arg(long, value_name = "ID|last|slowest", default_value = "last")]
    task: String,
    /// Give every call a row of its own, and list the model's turns
    #[arg(long)]
    details: bool,
    #[arg(long, help = SHOW_COMMANDS)]
    show_commands: bool,
}

pub(super) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let choice = TaskChoice::from(args.task.as_str());
    let mut request = Request::new(&args.paths, context, Depth::showing(args.show_commands))?;
    request.view.options.project_names = true;
    request.view.details = args.details;

    let (mut records, mut found) = request.list_quietly();
    // An id that this project lacks is looked for in all.
    let is_missing_id = matches!(choice, TaskChoice::Id(_))
        && choice
            .find(&records)
            .is_err_and(|error| error == TaskChoiceError::Unknown);
    if is_missing_id && request.is_for_this_project() {
        request.query.projects = Projects::All;
        (records, found) = request.list_quietly();
    }
    request.tell(&found);

    let view = &request.view;
    match choice.find(&records) {
        Ok(record) => text(&Timeline::new(record, view).text(screen()))?,
        Err(_) if records.is_empty() => {
            let report = Report::of(&records, &view.options, &request.gaps(&found));
            text(&report_text(&report, view, screen()))?;
        }
        Err(error) => bail!("--task {}: {error}", args.task),
    }
    Ok(())
}

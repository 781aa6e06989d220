//! `tooltime timeline`.

use anyhow::bail;
use tooltime_report::{Report, TaskChoice, Timeline};

use super::Context;
use crate::args::{Paths, SHOW_COMMANDS};
use crate::collect::{Collection, Depth};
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

pub(super) fn run(
    Args {
        paths,
        task,
        details,
        show_commands,
    }: Args,
    context: &Context,
) -> anyhow::Result<()> {
    let Collection {
        entries, options, ..
    } = Collection::read_task(&paths, context, Depth::showing(show_commands), &task)?;
    let options = options.project_names(true).details(details);
    match TaskChoice(&task).find(&entries) {
        Ok(entry) => text(&Timeline::new(entry, &options).text(screen()))?,
        Err(_) if entries.is_empty() => text(&Report::new(&entries, options).text(screen()))?,
        Err(error) => bail!("--task {task}: {error}"),
    }
    Ok(())
}

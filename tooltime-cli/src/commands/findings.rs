//! `tooltime findings`.

use tooltime_report::{Coaching, Report};

use crate::args::{FORMAT, Paths, SHOW_COMMANDS, TextOrJson};
use crate::collect::{Collection, Depth};
use crate::output::{json, screen, text};

use super::Context;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    paths: Paths,
    #[arg(long, value_enum, default_value_t, help = FORMAT)]
    format: TextOrJson,
    #[arg(long, help = SHOW_COMMANDS)]
    show_commands: bool,
}

pub(super) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let Collection {
        entries,
        options,
        config,
        ..
    } = Collection::read(&args.paths, context, Depth::showing(args.show_commands))?;
    let report = Report::new(&entries, options);
    let coaching = Coaching::new(&report, &config.limits());
    match args.format {
        TextOrJson::Json => json(&coaching)?,
        TextOrJson::Text => text(&coaching.text(screen()))?,
    }
    Ok(())
}

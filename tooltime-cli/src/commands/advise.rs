//! `tooltime advise`.

use tooltime_analysis::advice::replay;
use tooltime_report::advice_text;

use super::Context;
use crate::args::{FORMAT, Paths, TextOrJson};
use crate::collect::{Depth, Request};
use crate::output::{json, screen, text};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    paths: Paths,
    #[arg(long, value_enum, default_value_t, help = FORMAT)]
    format: TextOrJson,
    /// Choose changes from the first half of each project's time, and print what they save in the second
    #[arg(long, hide = true)]
    replay: bool,
}

pub(super) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let mut request = Request::new(&args.paths, context, Depth::Traces)?;
    if args.replay {
        let (records, _) = request.list();
        return Ok(json(&replay(&records, &request.view.options))?);
    }
    // JSON gets shared, so it names projects by key.
    request.view.options.project_names = args.format == TextOrJson::Text;
    let (adviser, found) = request.add_up(request.advisers());
    let advice = request.advice(adviser, &found);
    let period = match (&context.filters.since, context.filters.all) {
        (Some(_), _) => "that period",
        (None, true) => "each project's last 30 days of work",
        (None, false) => "the last 30 days of work",
    };
    match args.format {
        TextOrJson::Json => json(&advice)?,
        TextOrJson::Text => text(&advice_text(&advice, period, &request.view, screen()))?,
    }
    Ok(())
}

//! `tooltime prompt`.

use std::io;

use tooltime_report::{Coaching, Report};

use crate::args::Paths;
use crate::collect::{Collection, Depth};
use crate::diagnostics::Diagnostics;
use crate::output::text;

use super::Context;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    paths: Paths,
}

pub(super) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    Ok(prompt(
        Collection::read(&args.paths, context, Depth::Traces)?,
        &context.diagnostics,
    )?)
}

/// Standard output gets only the text to paste.
fn prompt(
    Collection {
        entries,
        options,
        config,
        ..
    }: Collection,
    diagnostics: &Diagnostics,
) -> io::Result<()> {
    // Baseline Guidance must not reach AGENTS.md because of a mistyped path.
    if entries.is_empty() {
        diagnostics
            .note("there is no task to draw rules from; `tooltime status` says where it looked");
        return Ok(());
    }
    let report = Report::new(&entries, options);
    let coaching = Coaching::new(&report, &config.limits());
    let Some(policy) = coaching.policy() else {
        diagnostics.note("no rule is promoted; `tooltime findings` shows how far each is");
        return Ok(());
    };
    let (promoted, baseline) = (
        policy.observed.len(),
        policy.rules.len() - policy.observed.len(),
    );
    diagnostics.note(format_args!(
        "rules promoted by this history: {promoted}; Baseline Guidance: {baseline}"
    ));
    text(&policy.text)
}

//! `tooltime prompt`.

use tooltime_analysis::Coaching;

use super::Context;
use super::findings::report_for_coaching;
use crate::args::Paths;
use crate::collect::{Depth, Request};
use crate::output::text;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    paths: Paths,
}

/// Standard output gets only the text to paste.
pub(super) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let diagnostics = &context.diagnostics;
    let mut request = Request::new(&args.paths, context, Depth::Traces)?;
    let report = report_for_coaching(&mut request, context);
    // Baseline Guidance must not reach a file of instructions because of a mistyped path.
    if report.totals.task_count == 0 {
        diagnostics
            .note("there is no task to draw rules from; `tooltime status` says where it looked");
        return Ok(());
    }

    let coaching = Coaching::new(&report, &request.config.limits());
    let Some(policy) = coaching.policy else {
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
    Ok(text(&policy.text)?)
}

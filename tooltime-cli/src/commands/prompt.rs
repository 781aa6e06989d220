//! `tooltime prompt`.

use tooltime_analysis::Coaching;

use super::Context;
use super::findings::report_for_coaching;
use crate::args::Paths;
use crate::collect::{Depth, Request};
use crate::output::text;

const NOTES_HEADING: &str = "What commands cost in this project:";

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    paths: Paths,
}

/// Standard output gets only the text to paste.
pub(super) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let diagnostics = &context.diagnostics;
    let mut request = Request::new(&args.paths, context, Depth::Traces)?;
    let new_adviser = request.advisers();
    let (report, adviser) = report_for_coaching(&mut request, context, new_adviser);
    // Baseline Guidance must not reach a file of instructions because of a mistyped path.
    if report.totals.task_count == 0 {
        diagnostics
            .note("there is no task to draw rules from; `tooltime status` says where it looked");
        return Ok(());
    }

    let mut parts = Vec::new();
    match Coaching::new(&report, &request.config.limits()).policy {
        Some(policy) => {
            let promoted = policy.observed.len();
            let baseline = policy.rules.len() - promoted;
            diagnostics.note(format_args!(
                "rules promoted by this history: {promoted}; Baseline Guidance: {baseline}"
            ));
            parts.push(policy.text);
        }
        None => diagnostics.note("no rule is promoted; `tooltime findings` shows how far each is"),
    }
    let notes = adviser.measured_notes();
    if !notes.is_empty() {
        diagnostics.note(
            "the measured times are only for your file of instructions; Coach Mode never adds them",
        );
        let lines: Vec<String> = notes.iter().map(|note| format!("- {note}")).collect();
        parts.push(format!("{NOTES_HEADING}\n{}", lines.join("\n")));
    }
    if !parts.is_empty() {
        text(&parts.join("\n\n"))?;
    }
    Ok(())
}

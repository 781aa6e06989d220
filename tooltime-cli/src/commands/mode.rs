//! `tooltime mode`.

use clap::ValueEnum;
use tooltime_core::Mode;
use tooltime_report::printable;

use super::Context;
use crate::collect::environment;
use crate::output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The new mode, for every project [default: show the mode]
    #[arg(value_enum, ignore_case = true)]
    mode: Option<Choice>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Choice {
    /// Store nothing, and add no guidance
    Off,
    /// Store Task Traces
    Analytics,
    /// Store them, and give the model Guidance Rules
    Coach,
}

pub(super) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let environment = environment()?;
    let wanted = args.mode.map(|choice| match choice {
        Choice::Off => Mode::Off,
        Choice::Analytics => Mode::Analytics,
        Choice::Coach => Mode::Coach,
    });
    let file = wanted.map(|mode| crate::hooks::set_mode(mode, &environment)).transpose()?;

    let config = crate::hooks::config(&environment);
    config.warnings().iter().for_each(|warning| context.diagnostics.note(warning));
    let (mode, source) = (config.mode(), config.mode_source());
    if let Some((wanted, file)) = wanted.zip(file).filter(|(wanted, _)| *wanted != mode) {
        context
            .diagnostics
            .note(format_args!("{} now says {wanted}, but {source} overrides it", file.display()));
    }
    output::text(&format!("Mode in Claude Code and Codex: {mode}, from {}", printable(source)))?;
    if wanted.is_some_and(|wanted| wanted == mode) {
        output::text(effect(mode))?;
    }
    Ok(())
}

fn effect(mode: Mode) -> &'static str {
    match mode {
        Mode::Coach => {
            "A session gets Guidance Rules at its next prompt. `tooltime status` says whether the hooks run."
        }
        _ => "It holds from the next prompt. Rules that a conversation already has stay in it.",
    }
}

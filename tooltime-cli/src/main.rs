//! The `tooltime` program. It reads agents' history and the store, and writes only to standard output.

mod args;
mod collect;
mod diagnostics;
mod discover;
mod merge;
mod moment;
mod output;
mod records;
mod status;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use clap::Parser;

use self::args::Cli;
use self::diagnostics::Diagnostics;

fn main() -> ExitCode {
    let (filters, command) = Cli::parse().into_parts();
    let diagnostics = Diagnostics::default();
    if let Err(error) = output::run(command, &filters, &diagnostics) {
        // A reader such as `head` has all that it wants.
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) {
            diagnostics.error(format_args!("{error:#}"));
        }
    }
    diagnostics.exit_code()
}

//! Messages on standard error. An error changes the exit code and does not end the run.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use tooltime_core::format::printable;

#[derive(Default)]
pub(crate) struct Diagnostics {
    failed: AtomicBool,
}

impl Diagnostics {
    pub(crate) fn note(&self, message: impl Display) {
        // A message can hold a file's name, which is anybody's text.
        let _ = writeln!(
            io::stderr(),
            "tooltime: {}",
            printable(&message.to_string())
        );
    }

    pub(crate) fn error(&self, message: impl Display) {
        self.failed.store(true, Ordering::Relaxed);
        self.note(message);
    }

    pub(crate) fn exit_code(&self) -> ExitCode {
        if self.failed.load(Ordering::Relaxed) {
            ExitCode::FAILURE
        } else {
            ExitCode::SUCCESS
        }
    }
}

//! Folded stacks, which speedscope, the Firefox Profiler and `flamegraph.pl` read.

use std::io::{self, Write};

use tooltime_analysis::figures::Frames;

/// Writes a line for each stack, such as `checking;cargo test;Tools 81250`. The figure is in milliseconds.
pub fn write_folded(frames: &Frames, out: &mut impl Write) -> io::Result<()> {
    for (names, time) in frames.stacks() {
        writeln!(out, "{} {}", names.join(";"), time.get())?;
    }
    Ok(())
}

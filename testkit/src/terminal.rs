//! Runs a program whose output is a terminal.

use std::fs::File;
use std::io::Read;
use std::process::Command;

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

/// What the command writes to standard output, with no colour and every run of white space as one space.
pub fn on_a_terminal(mut command: Command) -> String {
    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&screen).unwrap();
    unlockpt(&screen).unwrap();
    let path = ptsname(&screen, Vec::new()).unwrap().into_string().unwrap();
    command.stdout(File::options().write(true).open(path).unwrap());
    let mut child = command.env("NO_COLOR", "1").spawn().unwrap();
    // The reading ends only when nobody has the other side open.
    drop(command);

    let mut bytes = Vec::new();
    // Linux reports that end as an error.
    let _ = File::from(screen).read_to_end(&mut bytes);
    assert!(child.wait().unwrap().success());
    let text = String::from_utf8(bytes).unwrap();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

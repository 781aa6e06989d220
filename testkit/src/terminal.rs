//! Runs a program whose output is a terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Command;

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

/// What the command writes to standard output, with no colour and every run of white space as one space.
pub fn on_a_terminal(mut command: Command) -> String {
    let (screen, terminal) = open_terminal();
    command.stdout(terminal);
    read_to_end(command, screen)
}

/// The same with standard error, for a command that asks. `answers` are typed ahead.
pub fn answering(mut command: Command, answers: &str) -> String {
    let (mut screen, terminal) = open_terminal();
    screen.write_all(answers.as_bytes()).unwrap();
    let same = || terminal.try_clone().unwrap();
    command.stdin(same()).stdout(same()).stderr(terminal);
    read_to_end(command, screen)
}

/// The side that a person would sit at, and the program's side.
fn open_terminal() -> (File, File) {
    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&screen).unwrap();
    unlockpt(&screen).unwrap();
    let path = ptsname(&screen, Vec::new()).unwrap().into_string().unwrap();
    (
        screen.into(),
        File::options().read(true).write(true).open(path).unwrap(),
    )
}

fn read_to_end(mut command: Command, mut screen: File) -> String {
    let mut child = command.env("NO_COLOR", "1").spawn().unwrap();
    // The reading ends only when nobody has the other side open.
    drop(command);

    let mut bytes = Vec::new();
    // Linux reports that end as an error.
    let _ = screen.read_to_end(&mut bytes);
    let text = String::from_utf8(bytes).unwrap();
    assert!(child.wait().unwrap().success(), "{text}");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

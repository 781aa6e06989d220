//! The two processes, and what keeps either from failing or holding up its host.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, panic, thread};

use serde::Serialize;
use serde_json::json;
use tooltime_agents::Hooked;
use tooltime_core::Agent;

use crate::hooks::event::Event;

/// The word after `tooltime hook HOST` with which a hook starts the second process.
pub(crate) const CATCH_UP: &str = "catch-up";

/// Only a hung disk, or input that never ends, takes this long.
pub(super) const ANSWER_PATIENCE: Duration = Duration::from_secs(2);
/// The line after a task is not worth a wait that anyone would notice.
const LINE_PATIENCE: Duration = Duration::from_millis(250);
pub(super) const CATCH_UP_PATIENCE: Duration = Duration::from_secs(600);
/// An event holds a whole prompt or result. A longer one is ignored.
const MAX_EVENT_BYTES: u64 = 64 << 20;

/// Answers the event on standard input. The caller must exit as soon as it returns.
pub(crate) fn answer(agent: Option<Agent>) {
    within(ANSWER_PATIENCE, move || {
        // The input is read even for an unknown host, since Codex counts unread input as an error.
        let input = read_input();
        let (Some(host), Some(event)) = (agent.and_then(Hooked::of), Event::parse(&input)) else {
            return;
        };
        if event.is_foreign_to(host) {
            return;
        }
        let answer = crate::hooks::answer::to(host, &event);
        if let Some(output) = answer.output {
            let _ = writeln!(io::stdout(), "{output}");
        }
        if let Some(job) = answer.job {
            let _ = hand_over(&["hook", host.agent.as_str(), CATCH_UP], &job);
        }
        let line = answer
            .ending
            .and_then(|ending| within(LINE_PATIENCE, move || ending.line())?);
        if let Some(line) = line {
            // Both hosts show this to the user, and neither to the model.
            let _ = writeln!(io::stdout(), "{}", json!({ "systemMessage": line }));
        }
    });
}

/// Does the job that a hook wrote to standard input. The caller must exit as soon as it returns.
pub(crate) fn catch_up(agent: Option<Agent>) {
    within(CATCH_UP_PATIENCE, move || {
        if let (Some(host), Ok(job)) = (
            agent.and_then(Hooked::of),
            serde_json::from_slice(&read_input()),
        ) {
            crate::hooks::catch_up::run(host, &job);
        }
    });
}

/// Gives the result, or `None` as soon as the work has panicked or has run out of time.
pub(super) fn within<T: Send + 'static>(
    patience: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    // A panic's message could quote the input.
    panic::set_hook(Box::new(|_| {}));
    let (sender, receiver) = mpsc::channel();
    let _ = thread::Builder::new().spawn(move || sender.send(work()));
    receiver.recv_timeout(patience).ok()
}

pub(super) fn read_input() -> Vec<u8> {
    let (mut stdin, mut input) = (io::stdin().lock(), Vec::new());
    let _ = stdin.by_ref().take(MAX_EVENT_BYTES).read_to_end(&mut input);
    if input.len() as u64 == MAX_EVENT_BYTES {
        let _ = io::copy(&mut stdin, &mut io::sink());
    }
    input
}

/// Starts the second process. It gets none of the host's pipes, which the host would wait on.
pub(super) fn hand_over(arguments: &[&str], job: &impl Serialize) -> io::Result<Child> {
    let mut command = Command::new(env::current_exe()?);
    command.args(arguments);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    detach(&mut command);
    // Paths go through the pipe, since other users can read a command line.
    let mut child = command.spawn()?;
    if let Some(mut input) = child.stdin.take() {
        input.write_all(&serde_json::to_vec(job)?)?;
    }
    Ok(child)
}

/// In a group of its own, it outlives a Ctrl-C and the host's exit.
#[cfg(unix)]
fn detach(command: &mut Command) {
    std::os::unix::process::CommandExt::process_group(command, 0);
}

#[cfg(windows)]
fn detach(command: &mut Command) {
    const DETACHED_PROCESS: u32 = 0x8;
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    std::os::windows::process::CommandExt::creation_flags(
        command,
        DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP,
    );
}

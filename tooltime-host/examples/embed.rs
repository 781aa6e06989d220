//! A tiny agent host with Tooltime inside. Run it with `cargo run -p tooltime-host --example embed`.

use std::process::Command;

use tooltime_host::{CallEnd, Ending, Event, Input, Outcome, Session, Setup};

fn main() -> std::io::Result<()> {
    let agent_dir = tempfile::tempdir()?;
    let mut session = Session::start(Setup::new(agent_dir.path(), ".", "conversation-1"));
    session
        .startup()
        .wait()
        .warnings
        .iter()
        .for_each(|warning| eprintln!("{warning}"));

    let mut system_prompt = String::from("You are a coding agent.\n");
    system_prompt.extend(session.begin_task("Which Rust is installed?"));

    for (id, command) in [("call-1", "rustc --version"), ("call-2", "cargo --version")] {
        session.record(Event::TurnStart);
        // A real host asks its model here, and gets the command back.
        std::thread::sleep(std::time::Duration::from_millis(50));
        session.record(Event::ResponseEnd);

        session.record(Event::CallStart { id, tool: "bash" });
        session.record(Event::CallInput {
            id,
            input: &Input::command(command),
        });
        let result = Command::new("sh").args(["-c", command]).output()?;
        let ending = if result.status.success() {
            Ending::Succeeded
        } else {
            Ending::Failed
        };
        session.record(
            CallEnd::new(id, ending)
                .output(&String::from_utf8_lossy(&result.stdout))
                .into(),
        );
    }
    session.end_task(Outcome::Completed);

    println!("{}", session.command("report").wait().text);
    session.shutdown().wait();
    Ok(())
}

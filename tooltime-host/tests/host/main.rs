//! A host that embeds Tooltime, with a clock that the tests move.

mod coaching;
mod commands;
mod config;
mod consent;
mod faults;
mod retention;
mod transcripts;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, SystemTime};

use testkit::assert_has;
use testkit::sandbox::Sandbox;
use tooltime_host::*;

#[derive(Default)]
struct TestClock {
    steady: AtomicU64,
    jump: AtomicI64,
    panics: AtomicBool,
}

impl Clock for TestClock {
    fn wall(&self) -> Timestamp {
        let now = Timestamp::from(SystemTime::now()).unix_millis();
        Timestamp::from_unix_millis(now + self.steady.load(SeqCst) as i64 + self.jump.load(SeqCst))
    }

    fn steady(&self) -> Duration {
        assert!(!self.panics.load(SeqCst), "the clock was told to panic");
        Duration::from_millis(self.steady.load(SeqCst))
    }
}

struct Host {
    session: Session,
    clock: Arc<TestClock>,
    /// What the user was told at the start.
    warnings: Vec<String>,
}

fn setup(sandbox: &Sandbox, environment: &[(&str, &str)]) -> Setup {
    let lookup = |name: &str| {
        environment
            .iter()
            .find(|(key, _)| *key == name)
            .map(|(_, value)| value.to_string())
    };
    Setup::new(&sandbox.agent_dir, &sandbox.project, "session")
        .project_config(".pi", true)
        .environment(lookup)
}

impl Host {
    fn new(sandbox: &Sandbox) -> Self {
        Self::start(setup(sandbox, &[]))
    }

    fn start(setup: Setup) -> Self {
        let clock = Arc::<TestClock>::default();
        let mut session = Session::start(setup.clock(clock.clone()));
        let warnings = session.startup().wait().warnings;
        let mut host = Self {
            session,
            clock,
            warnings,
        };
        // Waits for the rest of the start, so that no test depends on the speed of the disk.
        host.text("status");
        host
    }

    fn call(&mut self, command: &str, millis: u64) {
        self.session.record(Event::CallStart {
            id: "call",
            tool: "bash",
        });
        self.session.record(Event::CallInput {
            id: "call",
            input: &Input::command(command),
        });
        self.clock.steady.fetch_add(millis, SeqCst);
        self.session.record(
            CallEnd::new("call", Ending::Succeeded)
                .output(command)
                .into(),
        );
    }

    /// A task that repeats a call of 11 s. Three of them promote `avoid-repeat`. Returns its guidance.
    fn wasteful_task(&mut self) -> Option<String> {
        let guidance = self.session.begin_task("Check it");
        self.call("cargo clippy", 11_000);
        self.call("cargo clippy", 11_000);
        self.session.end_task(Outcome::Completed);
        guidance
    }

    fn text(&mut self, command: &str) -> String {
        let reply = self.session.command(command).wait();
        reply.warnings.concat() + &reply.text
    }

    /// With the lines joined, so that a phrase is found wherever it wraps.
    fn prose(&mut self, command: &str) -> String {
        self.text(command)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn quit(self) -> Reply {
        self.session.shutdown().wait()
    }
}

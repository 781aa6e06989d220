//! A host with commands that time themselves, and the truth that a scene builds up.

use std::time::Duration;

use testkit::hosts::{Conversation, Host, Rig, now};

use super::clock::Clock;
use super::truth::{TrueCall, TrueTask, TrueTurn};

pub(super) struct Stage {
    pub rig: Rig,
    clock: Clock,
    pub truth: Vec<TrueTask>,
}

impl Stage {
    pub(super) fn new(host: Host) -> Self {
        let rig = Rig::new(host);
        let clock = Clock::install(&rig.bin(), &rig.sandbox.project);
        rig.model.take(Duration::ZERO, Duration::from_millis(100));
        Self {
            rig,
            clock,
            truth: Vec::new(),
        }
    }

    /// When a `work` command reached its `start` or `end`. It waits until then.
    pub(super) fn moment(&self, command: &str, edge: &str) -> u64 {
        self.clock.moment(command, edge)
    }

    /// How long a `work` command took.
    pub(super) fn time_of(&self, command: &str) -> u64 {
        self.moment(command, "end") - self.moment(command, "start")
    }

    /// A `work` command that ran to its end, and succeeded.
    pub(super) fn ran(&self, command: &str) -> TrueCall {
        TrueCall::new(command, self.time_of(command))
    }

    /// The task of this prompt, with the model's side filled in from the model's own log.
    pub(super) fn task(&self, prompt: &str, calls: impl IntoIterator<Item = TrueCall>) -> TrueTask {
        let exchanges = self.rig.model.exchanges(prompt);
        let is_codex = self.rig.host == Host::Codex;
        let model = exchanges[0].request["model"].as_str().unwrap();
        let mut task = TrueTask::new(prompt, exchanges[0].received, model);
        task.calls = calls.into_iter().collect();

        let mut retry_ms = 0;
        let mut failing_since = None;
        for exchange in exchanges {
            if exchange.failed {
                failing_since.get_or_insert(exchange.received);
            }
            let Some(answered) = exchange.answered else {
                continue;
            };
            let first_try = failing_since.take().unwrap_or(exchange.received);
            // Codex records no retry, so there a turn runs from its first try.
            let start = if is_codex {
                first_try
            } else {
                exchange.received
            };
            retry_ms += start - first_try;
            task.turns.push(TrueTurn {
                ms: (answered - start).into(),
                thinking_ms: exchange.thought.map(|end| (end - start).into()),
            });
        }
        task.retry_ms = retry_ms.into();
        task
    }
}

/// What the user does at an approval.
#[derive(Clone, Copy)]
pub(super) enum Answer {
    Yes,
    No,
}

/// Waits for the host's question, thinks it over, and answers. Returns how long the question was open.
pub(super) fn answer(conversation: &mut dyn Conversation, after_ms: u64, answer: Answer) -> u64 {
    conversation.wait_for_question();
    let asked = now();
    pause(after_ms);
    match answer {
        Answer::Yes => conversation.approve(),
        Answer::No => conversation.refuse(),
    }
    now() - asked
}

pub(super) fn pause(ms: u64) {
    std::thread::sleep(Duration::from_millis(ms));
}

/// The text between two others.
pub(super) fn between<'a>(text: &'a str, before: &str, after: &str) -> &'a str {
    let (_, rest) = text
        .rsplit_once(before)
        .unwrap_or_else(|| panic!("no `{before}` in the request"));
    rest.split_once(after).unwrap().0
}

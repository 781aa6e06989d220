//! A made-up history: the tasks of `fixtures/tasks.jsonl`, with their times varied by a fixed seed.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use tooltime_core::*;
use tooltime_detect::{Thresholds, detect};

use crate::scenario::{Scenario, Step, key, place};
use crate::{CLAUDE_CODE, CODEX, PI, fixture_lines};

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    /// Between 0 and 1.
    pub fn uniform(&mut self) -> f64 {
        (f64::from(self.0.next_u32()) + 0.5) / 2_f64.powi(32)
    }

    /// Log-normal, with median 1.
    pub fn skewed(&mut self, spread: f64) -> f64 {
        let normal =
            (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos();
        (normal * spread).exp()
    }
}

/// How a made-up user has set up their agent.
#[derive(Clone, Copy)]
struct Setup {
    host: Agent,
    model: &'static str,
    effort: &'static str,
    /// What a request costs before its first token, and each token after it.
    start_ms: f64,
    token_ms: f64,
    /// Whether the host asks before edits and builds, and runs a Stop hook.
    is_careful: bool,
}

/// Sessions take these in turn.
#[rustfmt::skip]
const SETUPS: [Setup; 3] = [
    Setup { host: PI, model: "sample-large", effort: "medium", start_ms: 1_200.0, token_ms: 13.0, is_careful: false },
    Setup { host: CLAUDE_CODE, model: "sample-large", effort: "high", start_ms: 1_200.0, token_ms: 13.0, is_careful: true },
    Setup { host: CODEX, model: "sample-small", effort: "low", start_ms: 600.0, token_ms: 7.0, is_careful: false },
];

/// Tasks in Analytics Mode, four a session, spread over the ten days before `end`.
///
/// The second session of every three has approvals and hooks. The sixth task is the first with a retry,
/// the seventh with a compaction, and the sixteenth is the first wake-up. The 18th leaves an approval open for an hour.
pub fn history(count: usize, end: Timestamp) -> Vec<TaskTrace> {
    let (scenarios, mut dice) = (fixture_lines::<Scenario>("tasks.jsonl"), Dice::new(1));
    let first_start = end - Millis::from_days(10);
    let mut traces = Vec::with_capacity(count);
    for index in 0..count {
        let (scenario, session) = (&scenarios[index % scenarios.len()], index / 4);
        let setup = SETUPS[session % SETUPS.len()];
        let [task_id, session_id] =
            [format!("task {index}"), format!("session {session}")].map(|name| Id::hash(&name));
        let origin = if index % 20 == 15 {
            Origin::WakeUp
        } else {
            Origin::Prompt
        };
        let task = Task::new(task_id, session_id, Mode::Analytics)
            .host(setup.host)
            .origin(origin);
        let offset = Millis::from_days(9).get() as f64 * (index as f64 / count as f64).powf(0.8);
        let now = first_start + Millis::round(offset);
        let recorder = Recorder::start(now, task.prompt(&scenario.prompt), place(), key());
        let is_away = index % 60 == 17;
        traces.push(
            Player {
                recorder,
                now,
                dice: &mut dice,
                setup,
                is_away,
            }
            .play(scenario, index),
        );
    }
    traces
}

/// Plays one task through the real recorder and detectors.
struct Player<'a> {
    recorder: Recorder,
    now: Timestamp,
    dice: &'a mut Dice,
    setup: Setup,
    /// Whether the user leaves the next approval open for an hour.
    is_away: bool,
}

impl Player<'_> {
    fn play(mut self, scenario: &Scenario, index: usize) -> TaskTrace {
        let mode = if self.setup.is_careful {
            PermissionMode::Ask
        } else {
            PermissionMode::Never
        };
        self.note(Event::Permissions(mode));
        if index % 11 == 5 {
            self.note(Event::TurnStart);
            self.pass(4_000);
            self.note(Event::RequestFailed);
        }
        if index % 17 == 6 {
            self.note(Event::CompactionStart);
            self.pass(25_000);
            self.note(Event::CompactionEnd);
        }
        let answer = Vec::new();
        for (turn, steps) in scenario.turns.iter().chain([&answer]).enumerate() {
            self.respond(scenario.model_ms, turn);
            let (start, mut end) = (self.now, self.now);
            for (place, step) in steps.iter().enumerate() {
                self.now = start;
                self.call(None, &format!("{turn}-{place}"), step, steps.len() == 1);
                end = end.max(self.now);
            }
            self.now = end;
        }
        if self.setup.is_careful {
            let duration = self.pass(6_000);
            self.note(Event::HookEnd {
                event: HookEvent::Stop,
                duration,
            });
        }
        let (mut trace, evidence) = self.recorder.finish(self.now, Outcome::Completed);
        detect(&mut trace, &evidence, Thresholds::default());
        trace
    }

    fn respond(&mut self, usual_ms: u64, turn: usize) {
        let Setup {
            model,
            effort,
            start_ms,
            token_ms,
            ..
        } = self.setup;
        let output = usual_ms as f64 / 16.0 * self.dice.skewed(0.5);
        let (fresh, cached) = (
            1_500.0 * self.dice.skewed(0.5),
            14_000.0 + 3_000.0 * turn as f64,
        );
        let time = (start_ms + output * token_ms + cached * 0.01) * self.dice.skewed(0.05);
        let [fresh, cached, output] = [fresh, cached, output].map(|tokens| Some(tokens as u32));
        self.note(Event::TurnStart);
        let details = TurnDetails::default().model(model).effort(effort);
        self.note(
            details
                .tokens(Tokens::new(fresh, cached, output, None))
                .into(),
        );
        // Pi's transcripts do not say when thinking ends.
        if self.setup.host != PI {
            self.recorder
                .record(self.now + Millis::round(time * 0.55), Event::ThinkingEnd);
        }
        self.now = self.now + Millis::round(time);
        self.note(Event::ResponseEnd);
    }

    fn call(&mut self, parent: Option<&str>, id: &str, step: &Step, is_alone: bool) {
        let begin = Event::CallStart {
            id,
            tool: &step.tool_name,
        };
        match parent {
            Some(parent) => self.recorder.record_inside(parent, self.now, begin),
            None => self.note(begin),
        }
        self.note(Event::CallInput {
            id,
            input: &Input::json(&step.input.to_string()),
        });
        let is_build = step.tool_name == "bash" && step.ms > 5_000;
        let is_edit = matches!(step.tool_name.as_str(), "edit" | "write");
        if self.setup.is_careful && is_alone && (is_build || is_edit) {
            self.note(Event::WaitStart);
            let usual_ms = if std::mem::take(&mut self.is_away) {
                3_600_000
            } else {
                14_000
            };
            self.pass(usual_ms);
            self.note(Event::WaitEnd);
        }
        for (index, inner) in step.inner.iter().enumerate() {
            self.call(Some(id), &format!("{id}/{index}"), inner, false);
        }
        self.pass(
            step.ms
                .saturating_sub(step.inner.iter().map(|inner| inner.ms).sum()),
        );
        let ending = if step.is_error {
            Ending::Failed
        } else {
            Ending::Succeeded
        };
        self.note(
            CallEnd::new(id, ending)
                .output(step.text.as_deref().unwrap_or("ok"))
                .into(),
        );
    }

    fn note(&mut self, event: Event<'_>) {
        self.recorder.record(self.now, event);
    }

    /// Lets about this much time pass, and says how much did.
    fn pass(&mut self, usual_ms: u64) -> Millis {
        let time = Millis::round(usual_ms as f64 * self.dice.skewed(0.3));
        self.now = self.now + time;
        time
    }
}

/// The same, at a fixed time.
pub fn fixed_history(count: usize) -> Vec<TaskTrace> {
    history(count, "2026-08-15T09:00:00Z".parse().unwrap())
}

/// The same, up to now, so that retention keeps it.
pub fn recent_history(count: usize) -> Vec<TaskTrace> {
    history(count, std::time::SystemTime::now().into())
}

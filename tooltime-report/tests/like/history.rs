//! Made-up sessions whose true differences are known.

use std::sync::LazyLock;

use testkit::CLAUDE_CODE;
use testkit::scenario::{Scenario, bash};

use super::*;

const TURNS_IN_A_TASK: usize = 8;
const SESSIONS_A_DAY: usize = 3;

/// How some sessions were set up, and what their work was like.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Setup {
    pub host: Agent,
    pub project: &'static str,
    pub model: &'static str,
    pub effort: Option<Effort>,
    /// Empty if it is unknown.
    pub version: &'static str,
    /// The share of turns that edit. They write five times as much as those that read.
    pub edits: f64,
    pub context: u32,
    pub command: &'static str,
    /// These four are factors on the usual.
    pub output: f64,
    pub turn_time: f64,
    pub command_time: f64,
    pub host_time: f64,
    /// By how much the speed wanders from one session to the next, as a random walk.
    pub wander: f64,
}

impl Setup {
    pub(crate) const USUAL: Self = Self {
        host: CLAUDE_CODE,
        project: "shop",
        model: "large",
        effort: Some(Effort::High),
        version: "2.1.9",
        edits: 0.4,
        context: 20_000,
        command: "cargo test",
        output: 1.0,
        turn_time: 1.0,
        command_time: 1.0,
        host_time: 1.0,
        wander: 0.0,
    };

    pub(crate) fn model(model: &'static str) -> Self {
        Self {
            model,
            ..Self::USUAL
        }
    }

    pub(crate) fn version(version: &'static str) -> Self {
        Self {
            version,
            ..Self::USUAL
        }
    }
}

/// So many sessions of each setup, which take turns.
pub(crate) fn in_turn(dice: &mut Dice, each: usize, setups: &[Setup]) -> Vec<TaskRecord> {
    play(dice, &setups.repeat(each))
}

/// So many sessions of one setup, and then of the next.
pub(crate) fn in_runs(dice: &mut Dice, runs: &[(usize, Setup)]) -> Vec<TaskRecord> {
    let sessions = runs.iter().flat_map(|&(count, setup)| vec![setup; count]);
    play(dice, &Vec::from_iter(sessions))
}

fn play(dice: &mut Dice, sessions: &[Setup]) -> Vec<TaskRecord> {
    let first: Timestamp = "2026-08-03T01:00:00Z".parse().unwrap();
    let between = Millis::from_days(1).get() / SESSIONS_A_DAY as u64;
    let (mut records, mut level) = (Vec::new(), 1.0);
    for (index, setup) in sessions.iter().enumerate() {
        level *= dice.skewed(setup.wander);
        // The tasks of one session share its luck.
        let setup = Setup {
            output: setup.output * dice.skewed(0.2),
            turn_time: setup.turn_time * level * dice.skewed(0.12),
            command_time: setup.command_time * dice.skewed(0.3),
            host_time: setup.host_time * dice.skewed(0.3),
            ..*setup
        };
        for _ in 0..(2.5 * dice.skewed(0.7)).ceil() as usize {
            let mut record = task(dice, &setup);
            record.trace.session_id = Id::new(&format!("s{index}")).unwrap();
            record.trace.started_at = first + Millis::new(index as u64 * between);
            records.push(record);
        }
    }
    records
}

fn task(dice: &mut Dice, setup: &Setup) -> TaskRecord {
    static TEMPLATES: LazyLock<[(&str, TaskTrace); 3]> = LazyLock::new(|| {
        ["cargo test", "git status", "sleep 5"]
            .map(|command| (command, Scenario::serial([bash(command, 1)]).trace()))
    });
    let template = TEMPLATES.iter().find(|(it, _)| *it == setup.command);
    let mut trace = template.unwrap().1.clone();
    trace.host = setup.host;
    trace.host_version = setup.version.parse().ok();
    trace.model_turns = (0..TURNS_IN_A_TASK).map(|_| turn(dice, setup)).collect();
    trace.calls[0].duration_ms = Millis::round(4_000.0 * setup.command_time * dice.skewed(0.5));
    trace.causes = Some(Causes {
        host_ms: Millis::round(400.0 * setup.host_time * dice.skewed(0.5)),
        ..Causes::default()
    });
    let mut record = TaskRecord::new(trace, Provenance::Transcript);
    record.project = Id::new(setup.project).ok();
    record
}

fn turn(dice: &mut Dice, setup: &Setup) -> ModelTurn {
    let (purpose, usual_output) = if dice.uniform() < setup.edits {
        (Purpose::Edit, 750.0)
    } else {
        (Purpose::Read, 150.0)
    };
    let output = usual_output * setup.output * dice.skewed(0.7);
    let time = 1_200.0 + 13.0 * output + 0.02 * f64::from(setup.context);
    let time = Millis::round(time * setup.turn_time * dice.skewed(0.25));
    ModelTurn {
        model: setup.model.parse().ok(),
        effort: setup.effort,
        tokens: Tokens::new(Some(0), Some(setup.context), Some(output as u32), None),
        purpose: Some(purpose),
        call_count: 1,
        ..ModelTurn::bare([Millis::ZERO, time].into())
    }
}

//! A made-up history: the tasks of `fixtures/tasks.jsonl`, with their times varied by a fixed seed.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use tooltime_core::*;

use crate::fixture_lines;
use crate::scenario::Scenario;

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
        let normal = (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos();
        (normal * spread).exp()
    }
}

/// Tasks in Analytics Mode, four a session, spread over the ten days before `end`.
pub fn history(count: usize, end: Timestamp) -> Vec<TaskTrace> {
    let (scenarios, mut dice) = (fixture_lines::<Scenario>("tasks.jsonl"), Dice::new(1));
    let start = end - Millis::from_days(10);
    let trace = |index: usize| {
        let mut scenario = scenarios[index % scenarios.len()].clone();
        let mut vary = |millis: &mut u64| *millis = (*millis as f64 * dice.skewed(0.3)) as u64;
        vary(&mut scenario.model_ms);
        scenario
            .turns
            .iter_mut()
            .flatten()
            .filter(|step| step.inner.is_empty())
            .for_each(|step| vary(&mut step.ms));
        let ids = [format!("task {index}"), format!("session {}", index / 4)].map(|name| Id::hash(&name));
        let task = Task::new(ids[0].clone(), ids[1].clone(), Mode::Analytics).host(Agent::Pi);
        let offset = Millis::from_days(9).get() as f64 * (index as f64 / count as f64).powf(0.8);
        scenario.trace_as(task, start + Millis::round(offset))
    };
    (0..count).map(trace).collect()
}

/// The same, at a fixed time.
pub fn fixed_history(count: usize) -> Vec<TaskTrace> {
    history(count, "2026-08-15T09:00:00Z".parse().unwrap())
}

/// The same, up to now, so that retention keeps it.
pub fn recent_history(count: usize) -> Vec<TaskTrace> {
    history(count, std::time::SystemTime::now().into())
}

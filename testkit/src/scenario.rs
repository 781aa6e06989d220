//! Tasks written as data, and played through the real recorder and detectors.

use serde::Deserialize;
use serde_json::{Value, json};
use tooltime_core::*;
use tooltime_detect::{Thresholds, detect};

use crate::PI;

pub const PROJECT: &str = "/home/dev/shop";

pub fn place() -> Place {
    Place::new(PROJECT).home("/home/dev")
}

pub fn key() -> Key {
    Key::new([7; 32])
}

/// A task. Each turn lists the calls that run side by side.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Scenario {
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub prompt: String,
    /// How long the model takes over each turn.
    #[serde(default = "one_second")]
    pub model_ms: u64,
    pub turns: Vec<Vec<Step>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub tool_name: String,
    pub input: Value,
    pub ms: u64,
    #[serde(default)]
    pub is_error: bool,
    pub text: Option<String>,
    /// Calls that this one makes, one after another.
    #[serde(default)]
    pub inner: Vec<Step>,
}

fn one_second() -> u64 {
    1000
}

pub fn call(tool: &str, input: Value, ms: u64) -> Step {
    Step {
        tool_name: tool.into(),
        input,
        ms,
        is_error: false,
        text: None,
        inner: Vec::new(),
    }
}

pub fn bash(command: &str, ms: u64) -> Step {
    call("bash", json!({ "command": command }), ms)
}

impl Step {
    pub fn failing(self, text: &str) -> Self {
        Self {
            is_error: true,
            text: Some(text.into()),
            ..self
        }
    }
}

impl Scenario {
    /// One call a turn.
    pub fn serial(steps: impl IntoIterator<Item = Step>) -> Self {
        let turns = steps.into_iter().map(|step| vec![step]).collect();
        Self {
            name: String::new(),
            prompt: String::new(),
            model_ms: one_second(),
            turns,
        }
    }

    /// Plays it in Analytics Mode at noon on 2026-08-05.
    pub fn trace(&self) -> TaskTrace {
        let task = Task::new(
            Id::new("task-1").unwrap(),
            Id::new("session-1").unwrap(),
            Mode::Analytics,
        );
        self.trace_as(task.host(PI), "2026-08-05T12:00:00Z".parse().unwrap())
    }

    pub fn trace_as(&self, task: Task, start: Timestamp) -> TaskTrace {
        let (mut trace, evidence) = self.record(task, start);
        detect(&mut trace, &evidence, Thresholds::default());
        trace
    }

    pub fn record(&self, task: Task, start: Timestamp) -> (TaskTrace, Evidence) {
        let mut recorder = Recorder::start(start, task.prompt(&self.prompt), place(), key());
        let mut now = start;
        for (turn, steps) in self.turns.iter().chain([&Vec::new()]).enumerate() {
            recorder.record(now, Event::TurnStart);
            now = now + Millis::new(self.model_ms);
            recorder.record(now, Event::ResponseEnd);
            let ends = steps.iter().enumerate().map(|(index, step)| {
                play(&mut recorder, None, &format!("{turn}-{index}"), step, now)
            });
            now = ends.max().unwrap_or(now);
        }
        recorder.finish(now, Outcome::Completed)
    }
}

fn play(
    recorder: &mut Recorder,
    parent: Option<&str>,
    id: &str,
    step: &Step,
    start: Timestamp,
) -> Timestamp {
    let begin = Event::CallStart {
        id,
        tool: &step.tool_name,
    };
    match parent {
        Some(parent) => recorder.record_inside(parent, start, begin),
        None => recorder.record(start, begin),
    }
    recorder.record(
        start,
        Event::CallInput {
            id,
            input: &Input::json(&step.input.to_string()),
        },
    );
    let mut now = start;
    for (index, inner) in step.inner.iter().enumerate() {
        now = play(recorder, Some(id), &format!("{id}/{index}"), inner, now);
    }
    let (end, ending) = (
        start + Millis::new(step.ms),
        if step.is_error {
            Ending::Failed
        } else {
            Ending::Succeeded
        },
    );
    recorder.record(
        end,
        CallEnd::new(id, ending)
            .output(step.text.as_deref().unwrap_or("ok"))
            .into(),
    );
    end
}

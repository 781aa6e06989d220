//! Advice on made-up histories.

mod activities;
mod any_order;
mod other_kinds;
mod permission;
mod ranking;
mod topics;

use std::collections::BTreeMap;

use serde_json::json;
use testkit::CLAUDE_CODE;
use testkit::scenario::{PROJECT, Scenario, Step, bash, call};
use tooltime_analysis::advice::{Action, Advice, Adviser, Change, Facts, Kind, WINDOW};
use tooltime_analysis::{Accumulator, Options};
use tooltime_core::*;

const WAIT: u64 = 20_000;
const RUN: u64 = 1_000;

fn options() -> Options {
    Options {
        agents: tooltime_agents::profiles(),
        ..Options::default()
    }
}

fn advise(records: &[TaskRecord], facts: &Facts) -> Advice {
    let mut adviser = Adviser::new(&options(), Some(WINDOW));
    records.iter().for_each(|record| adviser.add(record));
    adviser.finish(|_, _| facts.clone())
}

/// Tasks of one project, each a session of its own, a day apart.
struct History {
    host: Agent,
    tasks: Vec<(TaskTrace, BTreeMap<u32, String>)>,
    facts: Facts,
}

impl History {
    fn of(host: Agent) -> Self {
        Self {
            host,
            tasks: Vec::new(),
            facts: Facts::default(),
        }
    }

    /// Five sessions, in each of which Claude Code asked about these commands.
    fn approving(commands: &[&str]) -> Self {
        Self::of(CLAUDE_CODE).approved(5, commands)
    }

    fn task(&mut self, steps: impl IntoIterator<Item = Step>) -> &mut TaskTrace {
        let day = self.tasks.len() as u32;
        let id = |name: &str| Id::new(&format!("{name}-{day}")).unwrap();
        let task = Task::new(id("task"), id("session"), Mode::Analytics).host(self.host);
        let start = "2026-03-01T09:00:00Z".parse::<Timestamp>().unwrap() + Millis::from_days(day);
        self.tasks.push((
            Scenario::serial(steps).trace_as(task, start),
            BTreeMap::new(),
        ));
        &mut self.tasks.last_mut().unwrap().0
    }

    /// A task in which each call waits and then runs. Text that starts with `edit ` is the edit of a path.
    fn asked(mut self, calls: &[&str], wait: u64, refused: bool) -> Self {
        let step = |text: &&str| match text.strip_prefix("edit ") {
            Some(path) => call("edit", json!({ "path": path }), wait + RUN),
            None => bash(text, wait + RUN),
        };
        let trace = self.task(calls.iter().map(step));
        for call in &mut trace.calls {
            let mut approval = Approval::new([call.start_offset_ms, Millis::new(wait)].into());
            approval.refused = refused;
            (call.approval, call.run_ms) = (Some(approval), Some(Millis::new(RUN)));
        }
        trace.findings.clear();
        trace.add_up();
        let texts = calls
            .iter()
            .map(|text| text.trim_start_matches("edit ").to_owned());
        self.tasks.last_mut().unwrap().1 = (1..).zip(texts).collect();
        self
    }

    fn approved(self, sessions: usize, calls: &[&str]) -> Self {
        (0..sessions).fold(self, |history, _| history.asked(calls, WAIT, false))
    }

    fn refused(self, call: &str) -> Self {
        self.asked(&[call], WAIT, true)
    }

    fn traces(&mut self) -> impl Iterator<Item = &mut TaskTrace> {
        self.tasks.iter_mut().map(|(trace, _)| trace)
    }

    fn given(&self) -> Vec<TaskRecord> {
        let record = |(trace, asked): &(TaskTrace, BTreeMap<u32, String>)| TaskRecord {
            project: Id::new("key").ok(),
            directory: Some(PROJECT.into()),
            asked: asked.clone(),
            ..testkit::stored(trace.clone())
        };
        self.tasks.iter().map(record).collect()
    }

    fn claude_code(&mut self) -> &mut AgentSettings {
        self.facts.settings.entry(CLAUDE_CODE).or_default()
    }

    fn advice(&self) -> Advice {
        advise(&self.given(), &self.facts)
    }

    fn changes(&self, kind: Kind) -> Vec<Change> {
        self.advice()
            .changes
            .into_iter()
            .filter(|change| change.kind == kind)
            .collect()
    }

    /// Each permission change as its rules and the seconds that it saves, such as `Bash(make test) 100`.
    fn rules(&self) -> Vec<String> {
        let written = |change: Change| match change.action {
            Some(Action::Allow { rules, .. }) => {
                format!(
                    "{} {}",
                    rules.join(" + "),
                    change.saves_ms.unwrap().get() / 1_000
                )
            }
            other => panic!("{other:?}"),
        };
        self.changes(Kind::Permission)
            .into_iter()
            .map(written)
            .collect()
    }
}

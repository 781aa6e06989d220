//! What advice keeps of one project's tasks.

use std::collections::BTreeSet;

use tooltime_core::{Agent, Millis, PermissionMode, TaskRecord, Timestamp};

use super::kinds::{command, guidance, hook, model};
use super::log::{Log, TaskRef};
use super::waits::Waits;
use crate::accumulate::merge_fields;

#[derive(Default)]
pub(crate) struct Work {
    pub names: BTreeSet<String>,
    /// Where its sessions began.
    pub directories: BTreeSet<String>,
    pub tasks: Log<Agent, Basics>,
    pub waits: Log<Agent, Waits>,
    pub findings: guidance::Findings,
    pub hooks: hook::Hooks,
    pub commands: command::Commands,
    pub turns: model::Turns,
    /// How many tasks it has, and how many it had when it last forgot some.
    count: u64,
    count_after_forgetting: u64,
}

merge_fields!(Work {
    names,
    directories,
    tasks,
    waits,
    findings,
    hooks,
    commands,
    turns,
    count,
    count_after_forgetting
});

/// What is kept of every task.
pub(crate) struct Basics {
    pub active: Millis,
    pub permission_mode: Option<PermissionMode>,
    pub was_asked_to_edit: bool,
}

impl Work {
    pub(crate) fn add(&mut self, record: &TaskRecord) {
        let trace = &record.trace;
        let task = TaskRef::of(trace);
        self.names.extend(record.project_name.clone());
        self.directories.extend(record.directory.clone());
        let basics = Basics {
            active: trace.active_time(),
            permission_mode: trace.permission_mode,
            was_asked_to_edit: trace
                .calls
                .iter()
                .any(|call| call.is_edit() && call.approval.is_some()),
        };
        self.tasks.add(trace.host, task, basics);
        if let Some(waits) = Waits::of(record) {
            self.waits.add(trace.host, task, waits);
        }
        guidance::note(&mut self.findings, task, trace);
        hook::note(&mut self.hooks, task, trace);
        command::note(&mut self.commands, task, trace);
        model::note(&mut self.turns, task, trace);
        self.count += 1;
    }

    /// Forgetting looks at every task, so it waits until they are a quarter more.
    pub(crate) fn is_due_to_forget(&self) -> bool {
        4 * self.count > 5 * self.count_after_forgetting
    }

    /// Keeps the tasks within `window` of the last one, or all, and puts them in order of start.
    pub(crate) fn forget_beyond(&mut self, window: Option<Millis>) {
        let last_start = self.tasks.all().map(|(task, _)| task.started_at).max();
        let since = match last_start.zip(window) {
            Some((last_start, window)) => last_start - window,
            None => Timestamp::default(),
        };
        self.tasks.keep_since(since);
        self.waits.keep_since(since);
        self.findings.keep_since(since);
        self.hooks.keep_since(since);
        self.commands.keep_since(since);
        self.turns.keep_since(since);
        self.count = self.tasks.all().count() as u64;
        self.count_after_forgetting = self.count;
    }

    pub(crate) fn task_count(&self) -> u64 {
        self.count
    }
}

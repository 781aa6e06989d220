//! Whether the permission mode of today would still ask what an earlier one asked.

use std::collections::HashMap;

use tooltime_core::{Agent, AskedKind, PermissionMode};

use crate::advice::log::TaskRef;
use crate::advice::project::ProjectCase;

pub(crate) struct Modes {
    asks_for_commands: bool,
    asks_for_edits: bool,
    /// Whether the host reviews calls by itself today.
    pub is_auto: bool,
    /// By task, the mode in which the session's previous task ended.
    at_start: HashMap<TaskRef, PermissionMode>,
}

impl Modes {
    /// A mode is left once the settings start in a freer one, or the latest sessions all used one.
    pub(crate) fn new(project: &ProjectCase, host: Agent) -> Self {
        let latest = project.latest(host);
        let all_ran_in = |modes: &[PermissionMode]| {
            // Planning comes before work in any mode, so it tells nothing.
            let known = latest.iter().filter_map(|(_, task)| task.permission_mode);
            let mut telling = known
                .filter(|&mode| mode != PermissionMode::Plan)
                .peekable();
            telling.peek().is_some() && telling.all(|mode| modes.contains(&mode))
        };
        let default_mode = project.facts.of(host).default_mode;
        let starts_in =
            |modes: &[PermissionMode]| default_mode.is_some_and(|mode| modes.contains(&mode));
        // Whoever switches to accepting edits at the first question is still asked once in each session.
        let was_asked_to_edit = latest.iter().any(|(_, task)| task.was_asked_to_edit);

        let asks_for_commands = !starts_in(UNATTENDED) && !all_ran_in(UNATTENDED);
        let accepts_edits = starts_in(FREE_EDITS) || (all_ran_in(FREE_EDITS) && !was_asked_to_edit);
        Self {
            asks_for_commands,
            asks_for_edits: asks_for_commands && !accepts_edits,
            is_auto: starts_in(&[PermissionMode::Auto]) || all_ran_in(&[PermissionMode::Auto]),
            at_start: at_start(project, host),
        }
    }

    /// Whether the user's mode of today asks about such a call.
    pub(crate) fn asks_about(&self, call: AskedKind) -> bool {
        if call.is_edit {
            self.asks_for_edits
        } else {
            self.asks_for_commands
        }
    }

    /// Whether it was asked about in a mode that lets such calls through, so for a reason that no rule removes.
    pub(super) fn was_exception(
        &self,
        task: TaskRef,
        ended_in: Option<PermissionMode>,
        call: AskedKind,
    ) -> bool {
        let free = if call.is_edit { FREE_EDITS } else { UNATTENDED };
        let ended_free = ended_in.is_some_and(|mode| free.contains(&mode));
        match self.at_start.get(&task) {
            Some(mode) => ended_free && free.contains(mode),
            None => ended_in.is_some_and(|mode| UNATTENDED.contains(&mode)),
        }
    }
}

const UNATTENDED: &[PermissionMode] = &[PermissionMode::Auto, PermissionMode::Never];
const FREE_EDITS: &[PermissionMode] = &[
    PermissionMode::Auto,
    PermissionMode::Never,
    PermissionMode::AcceptEdits,
];

fn at_start(project: &ProjectCase, host: Agent) -> HashMap<TaskRef, PermissionMode> {
    let mut by_session = HashMap::new();
    let mut by_task = HashMap::new();
    for (task, basics) in project.work.tasks.of(&host) {
        let Some(mode) = basics.permission_mode else {
            continue;
        };
        if let Some(earlier) = by_session.insert(task.session, mode) {
            by_task.insert(*task, earlier);
        }
    }
    by_task
}

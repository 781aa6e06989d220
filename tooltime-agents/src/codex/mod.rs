//! Codex.

mod headless;
mod hooks;
mod instructions;
mod levers;
mod places;
mod settings;
mod transcript;

use tooltime_core::{Agent, Approvals, Profile};

use crate::settings::{Form, ProjectFile};
use crate::{Adapter, Worktrees};

const AGENT: Agent = Agent::named("codex");
const NAME: &str = "Codex";

/// No new change goes here. Those that did can be undone.
const RULES: ProjectFile = ProjectFile {
    id: "codex-rules",
    path: ".codex/rules/tooltime.rules",
    form: Form::Retired(
        "A Codex rule runs its command outside the sandbox with any arguments, and can loosen a `forbidden` \
         rule of a subfolder.",
    ),
};

pub(crate) static ADAPTER: Adapter = Adapter {
    profile: Profile {
        agent: AGENT,
        name: NAME,
        resume_command: Some("codex resume"),
        approvals: Some(Approvals {
            are_told_from_runs: true,
            // Nor has a rule an exact form.
            rules: Err("a rule would lift the sandbox"),
        }),
        levers: Some(&levers::BOOK),
        can_be_tried: true,
        has_async_hooks: true,
        has_background_commands: |_| true,
    },
    aliases: &[],
    places: places::PLACES,
    sources: &[&transcript::FORMAT],
    version_is_of: None,
    deletes_after_days: None,
    worktrees: Some(Worktrees {
        folder: ".codex",
        is_in_repository: false,
        levels_before_name: 1,
    }),
    settings: |environment| Box::new(settings::CodexSettings(places::home(environment))),
    project_files: &[RULES],
    levers: Some(&levers::BOOK),
    headless: Some(&headless::HEADLESS),
    hooks: Some(hooks::TRAITS),
    extension_folder: None,
};

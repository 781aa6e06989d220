//! Gemini CLI.

mod instructions;
mod levers;
mod places;
mod transcript;

use tooltime_core::{Agent, Approvals, Profile};

use crate::Adapter;

pub(crate) static ADAPTER: Adapter = Adapter {
    profile: Profile {
        agent: Agent::named("gemini"),
        name: "Gemini CLI",
        resume_command: Some("gemini --resume"),
        approvals: Some(Approvals {
            are_told_from_runs: false,
            rules: Err(
                "`--approval-mode auto_edit` allows edits, and a rule in ~/.gemini/policies allows a command in every project",
            ),
        }),
        levers: Some(&levers::BY_HAND),
        can_be_tried: false,
        has_async_hooks: false,
        has_background_commands: |_| true,
    },
    aliases: &[],
    places: places::PLACES,
    sources: &[&transcript::Document, &transcript::FORMAT],
    version_is_of: None,
    deletes_after_days: Some(30),
    worktrees: None,
    settings: |environment| Box::new(instructions::GeminiSettings(places::home(environment))),
    project_files: &[instructions::OWN_PAGE],
    levers: None,
    headless: None,
    hooks: None,
    extension_folder: None,
};

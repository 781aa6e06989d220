//! Gemini CLI.

mod instructions;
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
            rules: Err("a rule in ~/.gemini/policies holds for every project"),
        }),
        levers: None,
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

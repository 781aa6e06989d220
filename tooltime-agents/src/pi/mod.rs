//! Pi. Tooltime runs inside it as an extension, which is the crate `tooltime-pi`.

mod headless;
mod instructions;
mod levers;
mod models;
mod places;
mod settings;
mod transcript;

use tooltime_core::{Agent, Profile};

use crate::Adapter;

const NAME: &str = "Pi";

pub(crate) static ADAPTER: Adapter = Adapter {
    profile: Profile {
        agent: Agent::named("pi"),
        name: NAME,
        resume_command: Some("pi --session"),
        approvals: None,
        levers: Some(&levers::BOOK),
        can_be_tried: true,
        has_async_hooks: false,
        has_background_commands: |_| true,
    },
    aliases: &[],
    places: places::PLACES,
    sources: &[&transcript::FORMAT],
    version_is_of: Some("session format"),
    deletes_after_days: None,
    worktrees: None,
    settings: |environment| Box::new(settings::PiSettings::new(environment)),
    project_files: &[],
    levers: Some(&levers::BOOK),
    headless: Some(&headless::HEADLESS),
    hooks: None,
    extension_folder: Some(places::agent_dir),
};

//! Claude Code.

mod headless;
mod hooks;
mod instructions;
mod levers;
mod places;
mod rules;
mod self_run;
mod settings;
mod transcript;

use tooltime_core::{Agent, Approvals, Profile};

use crate::{Adapter, Worktrees};

const AGENT: Agent = Agent::named("claude-code");
const NAME: &str = "Claude Code";

pub(crate) static ADAPTER: Adapter = Adapter {
    profile: Profile {
        agent: AGENT,
        name: NAME,
        resume_command: Some("claude --resume"),
        approvals: Some(Approvals {
            are_told_from_runs: false,
            rules: Ok(&rules::Rules),
        }),
        levers: Some(&levers::BOOK),
        can_be_tried: true,
        has_async_hooks: true,
        has_background_commands: |_| true,
    },
    aliases: &["claude"],
    places: places::PLACES,
    sources: &[&transcript::FORMAT],
    version_is_of: None,
    deletes_after_days: Some(30),
    worktrees: Some(Worktrees {
        folder: ".claude",
        is_in_repository: true,
        levels_before_name: 0,
    }),
    settings: |environment| Box::new(settings::ClaudeSettings::new(environment)),
    project_files: &[
        settings::PERSONAL_RULES,
        instructions::ROOT_PAGE,
        instructions::FOLDER_PAGE,
        instructions::OWN_PAGE,
    ],
    levers: Some(&levers::BOOK),
    headless: Some(&headless::HEADLESS),
    hooks: Some(hooks::TRAITS),
    extension_folder: None,
};

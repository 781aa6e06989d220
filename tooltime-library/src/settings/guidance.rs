//! The files of instructions that agents read, and Tooltime's block in them.

use std::path::Path;

use crate::file::read;
use crate::file::{At, Error};
use crate::settings::block::Markers;
use crate::settings::ledger::Target;

pub(crate) const MARKERS: Markers =
    Markers { begin: "<!-- tooltime:begin -->", end: "<!-- tooltime:end -->", bullet: "- " };

const FILES: [Target; 4] = [Target::Agents, Target::AgentsOverride, Target::Claude, Target::ClaudeInFolder];

/// The lines in the project's blocks, each once.
pub(crate) fn lines(project: &Path, warn: &mut dyn FnMut(Error)) -> Vec<String> {
    let mut lines = Vec::new();
    for file in FILES {
        let path = project.join(file.relative_path());
        let text = read::or_warn(read::text(&path), warn).unwrap_or_default();
        let entries = MARKERS.entries(read::split_mark(&text).1).at(&path);
        lines.extend(read::or_warn(entries, warn).into_iter().map(String::from));
    }
    lines.sort();
    lines.dedup();
    lines
}

/// The file that a host reads in this project, or would read if it were there.
///
/// Each host takes the first file that it finds, so a new file must never hide one that it reads today.
pub(crate) fn file_for(host: tooltime_core::Agent, project: &Path) -> Target {
    use tooltime_core::Agent;

    let has = |file: Target| project.join(file.relative_path()).exists();
    let imports_agents = || {
        let text = read::text(&project.join(Target::Claude.relative_path()));
        let text = text.ok().flatten().unwrap_or_default();
        read::split_mark(&text).1.lines().any(|line| matches!(line.trim(), "@AGENTS.md" | "@./AGENTS.md"))
    };
    match host {
        Agent::ClaudeCode if has(Target::Agents) && imports_agents() => Target::Agents,
        Agent::ClaudeCode if has(Target::Claude) => Target::Claude,
        Agent::ClaudeCode if has(Target::ClaudeInFolder) => Target::ClaudeInFolder,
        Agent::ClaudeCode if has(Target::Agents) && !project.join("CLAUDE.local.md").exists() => {
            Target::Agents
        }
        Agent::ClaudeCode => Target::Claude,
        _ if has(Target::AgentsOverride) => Target::AgentsOverride,
        Agent::Pi if has(Target::Claude) && !has(Target::Agents) => Target::Claude,
        _ => Target::Agents,
    }
}

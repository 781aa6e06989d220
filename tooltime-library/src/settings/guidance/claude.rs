//! What Claude Code reads: its own files, and AGENTS.md only while none of those says anything.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value;

use super::{subfolders, text_of};
use crate::file::read::items;
use crate::settings::hosts::claude::Files;
use crate::settings::ledger::Target;

/// One of these, in a session's folder or above it, hides every AGENTS.md.
const OWN_NAMES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
const AGENTS_NAMES: [&str; 2] = ["AGENTS.md", ".claude/AGENTS.md"];
/// The built-in plugin that reads AGENTS.md has two names.
const PLUGIN_IDS: [&str; 2] = ["agents-md@builtin", "cc-plugin-agents-md@builtin"];

#[derive(Clone, Copy, PartialEq)]
enum Reads {
    OwnOrAgents,
    OwnAndAgents,
    OnlyOwn,
    Nothing,
}

pub(super) struct Claude<'a> {
    project: &'a Path,
    starts: &'a [PathBuf],
    /// The user's file for all projects, which hides nothing.
    users_page: PathBuf,
    reads: Reads,
    excludes: Vec<GlobMatcher>,
}

impl<'a> Claude<'a> {
    pub(super) fn new(
        files: &Files,
        claude_folder: &Path,
        project: &'a Path,
        starts: &'a [PathBuf],
    ) -> Self {
        let patterns = files
            .all
            .iter()
            .flat_map(|file| items(&file["claudeMdExcludes"]))
            .filter_map(Value::as_str);
        let globs =
            patterns.flat_map(|pattern| GlobBuilder::new(pattern).literal_separator(true).build());
        let excludes = globs.map(|glob| glob.compile_matcher()).collect();
        Self {
            project,
            starts,
            users_page: claude_folder.join("CLAUDE.md"),
            reads: Reads::of(files),
            excludes,
        }
    }

    /// Whether a block in this page would reach the model.
    pub(super) fn reads(&self, page: Target) -> bool {
        let path = self.project.join(page.relative_path());
        if self.reads == Reads::Nothing || self.excludes.iter().any(|glob| glob.is_match(&path)) {
            return false;
        }
        match page {
            Target::Claude | Target::ClaudeInFolder | Target::OwnPage => true,
            Target::Agents => {
                let mut starts = self
                    .starts
                    .iter()
                    .map(PathBuf::as_path)
                    .chain([self.project]);
                let is_unhidden = self.reads == Reads::OwnOrAgents
                    && starts.all(|start| self.own_files(start).next().is_none());
                is_unhidden || self.reads == Reads::OwnAndAgents || self.imports_agents_page()
            }
            _ => false,
        }
    }

    /// The pages that would do, the best first. `chosen` are getting the block for other hosts.
    pub(super) fn places(&self, chosen: &[Target]) -> impl Iterator<Item = Target> {
        let shared = [Target::Agents, Target::Claude, Target::ClaudeInFolder];
        let in_use = shared
            .into_iter()
            .filter(|page| says_something(&self.project.join(page.relative_path())));
        chosen
            .iter()
            .copied()
            .chain(in_use)
            .chain([Target::OwnPage])
            .filter(|&page| self.reads(page))
    }

    /// Whether this page, if it says anything, is all that hides an AGENTS.md.
    pub(super) fn would_read_more_without(&self, page: Target) -> bool {
        let path = self.project.join(page.relative_path());
        let has_agents_page =
            |folder: PathBuf| AGENTS_NAMES.iter().any(|name| folder.join(name).exists());
        let mut folders = self
            .project
            .ancestors()
            .map(PathBuf::from)
            .chain(subfolders(self.project));
        self.reads == Reads::OwnOrAgents
            && self.own_files(self.project).all(|file| file == path)
            && folders.any(has_agents_page)
    }

    fn own_files(&self, start: &Path) -> impl Iterator<Item = PathBuf> {
        let paths = start
            .ancestors()
            .flat_map(|folder| OWN_NAMES.map(|name| folder.join(name)));
        paths.filter(|path| *path != self.users_page && says_something(path))
    }

    fn imports_agents_page(&self) -> bool {
        let text = text_of(&self.project.join(Target::Claude.relative_path()));
        self.reads(Target::Claude)
            && text
                .lines()
                .any(|line| matches!(line.trim(), "@AGENTS.md" | "@./AGENTS.md"))
    }
}

impl Reads {
    fn of(files: &Files) -> Self {
        let of_plugin =
            |pointer: fn(&str) -> String| PLUGIN_IDS.iter().find_map(|id| files.last(&pointer(id)));
        let choice = of_plugin(|id| format!("/pluginConfigs/{id}/options/instructionFiles"))
            .or_else(|| of_plugin(|id| format!("/pluginConfigs/{id}/options/projectInstructions")));
        if of_plugin(|id| format!("/enabledPlugins/{id}")) == Some(&Value::Bool(false)) {
            return Self::OnlyOwn;
        }
        match choice.and_then(Value::as_str) {
            Some("claude-md-and-agents-md" | "both") => Self::OwnAndAgents,
            Some("claude-md" | "claude") => Self::OnlyOwn,
            Some("managed-only" | "none") => Self::Nothing,
            _ => Self::OwnOrAgents,
        }
    }
}

/// Claude Code passes over a file that has only white space and comments.
pub(super) fn says_something(path: &Path) -> bool {
    let text = text_of(path);
    let mut parts = text.split("<!--");
    let before_first = parts.next();
    let after_each = parts.map(|part| part.split_once("-->").map_or(part, |(_, rest)| rest));
    before_first
        .into_iter()
        .chain(after_each)
        .any(|part| !part.trim().is_empty())
}

//! What Claude Code reads: its own files, and AGENTS.md only while none of those says anything.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value;

use super::NAME;
use super::settings::Files;
use crate::settings::read::{items, text_or_nothing};
use crate::settings::{Instructions, NoPlace, ProjectFile, subfolders};

pub(super) const ROOT_PAGE: ProjectFile = ProjectFile::page("claude", "CLAUDE.md");
pub(super) const FOLDER_PAGE: ProjectFile =
    ProjectFile::page("claude-in-folder", ".claude/CLAUDE.md");
/// Claude Code reads it beside the user's instructions, so it hides none.
pub(super) const OWN_PAGE: ProjectFile = ProjectFile::page("own-page", ".claude/rules/tooltime.md");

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

pub(super) struct ClaudeInstructions<'a> {
    project: &'a Path,
    starts: &'a [PathBuf],
    /// The user's file for all projects, which hides nothing.
    users_page: PathBuf,
    reads: Reads,
    excludes: Vec<GlobMatcher>,
}

impl<'a> ClaudeInstructions<'a> {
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
    fn reads(&self, page: ProjectFile) -> bool {
        let path = self.project.join(page.path);
        if self.reads == Reads::Nothing || self.excludes.iter().any(|glob| glob.is_match(&path)) {
            return false;
        }
        match page {
            ROOT_PAGE | FOLDER_PAGE | OWN_PAGE => true,
            ProjectFile::AGENTS => {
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

    /// Whether this page, if it says anything, is all that hides an AGENTS.md.
    fn would_read_more_without(&self, page: ProjectFile) -> bool {
        let path = self.project.join(page.path);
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
        let text = text_or_nothing(&self.project.join(ROOT_PAGE.path));
        self.reads(ROOT_PAGE)
            && text
                .lines()
                .any(|line| matches!(line.trim(), "@AGENTS.md" | "@./AGENTS.md"))
    }
}

impl Instructions for ClaudeInstructions<'_> {
    fn reads_block(&self, page: ProjectFile, _: usize) -> bool {
        self.reads(page)
    }

    fn places(&self, chosen: &[ProjectFile]) -> Result<Vec<ProjectFile>, NoPlace> {
        let shared = [ProjectFile::AGENTS, ROOT_PAGE, FOLDER_PAGE].into_iter();
        let in_use = shared.filter(|page| says_something(&self.project.join(page.path)));
        let all = chosen.iter().copied().chain(in_use).chain([OWN_PAGE]);
        Ok(all.filter(|&page| self.reads(page)).collect())
    }

    fn has_a_choice(&self) -> bool {
        true
    }

    fn hidden_by(&self, page: ProjectFile) -> Option<String> {
        (page == ROOT_PAGE && self.would_read_more_without(page))
            .then(|| ProjectFile::AGENTS.path.into())
    }

    fn check_hiding(&self, page: ProjectFile) -> Result<(), NoPlace> {
        if says_something(&self.project.join(page.path)) {
            return Ok(());
        }
        match self.hidden_by(page) {
            Some(file) => Err(NoPlace::WouldHide {
                edit: "a block in the empty CLAUDE.md",
                agent: NAME,
                file,
            }),
            None => Ok(()),
        }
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
fn says_something(path: &Path) -> bool {
    let text = text_or_nothing(path);
    let mut parts = text.split("<!--");
    let before_first = parts.next();
    let after_each = parts.map(|part| part.split_once("-->").map_or(part, |(_, rest)| rest));
    before_first
        .into_iter()
        .chain(after_each)
        .any(|part| !part.trim().is_empty())
}

//! The files of instructions that agents read, and where Tooltime's block can go.
//!
//! Each host has its own order of files, and in each a new file can hide one that it reads today. So the block goes
//! where it reaches the model and displaces nothing, or else nowhere.

mod claude;
mod codex;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tooltime_core::Agent;
use walkdir::{DirEntry, WalkDir};

use self::claude::Claude;
use self::codex::Codex;
use crate::file::{At, Error, read};
use crate::settings::Settings;
use crate::settings::block::Markers;
use crate::settings::hosts::claude::Files;
use crate::settings::ledger::Target;

const PAGES: [Target; 5] = [
    Target::Agents,
    Target::AgentsOverride,
    Target::Claude,
    Target::ClaudeInFolder,
    Target::OwnPage,
];
/// Pi reads the first of these that exists.
const PI_NAMES: [&str; 5] = [
    "AGENTS.override.md",
    "AGENTS.md",
    "AGENTS.MD",
    "CLAUDE.md",
    "CLAUDE.MD",
];
/// How far a search for the subfolders' instructions goes.
const MAX_DEPTH: usize = 8;
const MAX_ENTRIES: usize = 200_000;

/// Why a host cannot be given guidance.
#[derive(Debug, thiserror::Error)]
pub(crate) enum NoPlace {
    #[error("{0} reads {1} here, where Tooltime cannot put its block. Add the lines to it by hand")]
    OtherFile(&'static str, String),
    #[error("{0} would keep {1} from reading {2}. Add the lines by hand")]
    WouldHide(&'static str, &'static str, String),
    #[error("{0}'s settings keep it from reading this project's instructions")]
    NotRead(&'static str),
    #[error(
        "Codex reads only {0} bytes of instructions, and the block would not fit. Raise project_doc_max_bytes"
    )]
    TooLong(usize),
}

/// What the hosts read in one project.
pub(crate) struct Instructions<'a> {
    project: &'a Path,
    claude: Claude<'a>,
    codex: Codex<'a>,
    uses_pi: bool,
    uses_codex: bool,
}

impl<'a> Instructions<'a> {
    /// `starts` are the folders, besides the root, in which sessions start.
    pub(crate) fn new(
        settings: &'a Settings,
        project: &'a Path,
        starts: &'a [PathBuf],
        claude: &Files,
        codex: &[Value],
    ) -> Self {
        let is_in_use = |folder: &Path, config: &str| {
            folder.join("sessions").exists() || folder.join(config).exists()
        };
        Self {
            project,
            claude: Claude::new(claude, &settings.claude, project, starts),
            codex: Codex::new(codex, project, starts),
            uses_pi: is_in_use(&settings.pi, "settings.json"),
            uses_codex: is_in_use(&settings.codex, "config.toml"),
        }
    }

    /// The lines of Tooltime's blocks that reach each host's model.
    pub(crate) fn lines(&self, warn: &mut dyn FnMut(Error)) -> BTreeMap<Agent, Vec<String>> {
        let mut lines = BTreeMap::<Agent, Vec<String>>::new();
        for page in PAGES {
            let path = self.project.join(page.relative_path());
            let text = read::or_warn(read::text(&path), warn).unwrap_or_default();
            let entries = read::or_warn(
                Markers::MARKDOWN
                    .entries(read::split_mark(&text).1)
                    .at(&path),
                warn,
            );
            for &host in Agent::ALL
                .iter()
                .filter(|&&host| !entries.is_empty() && self.reaches(host, page, &text))
            {
                lines
                    .entry(host)
                    .or_default()
                    .extend(entries.iter().map(|&entry| entry.into()));
            }
        }
        lines
    }

    /// The page to which `added_bytes` of guidance can go for this host. `chosen` are getting it already.
    pub(crate) fn place(
        &self,
        host: Agent,
        chosen: &[Target],
        added_bytes: usize,
    ) -> Result<Target, NoPlace> {
        let check = |page: Target| {
            self.check_hiding(page)?;
            if self.uses_codex || host == Agent::Codex {
                self.codex.check_room(page, added_bytes)?;
            }
            Ok(page)
        };
        match host {
            Agent::ClaudeCode => {
                let mut pages = self.claude.places(chosen);
                pages
                    .find(|&page| check(page).is_ok())
                    .ok_or(NoPlace::NotRead("Claude Code"))
            }
            Agent::Codex => check(self.codex.place()?),
            _ => check(
                self.pi_reads()
                    .map_or(Ok(Target::Agents), |name| page_named("Pi", name))?,
            ),
        }
    }

    /// Whether Tooltime's block, or a page that holds nothing else, stands in the way of the user's instructions.
    pub(crate) fn hides_others(&self, page: Target) -> bool {
        let hides = || match page {
            Target::Claude => self.claude.would_read_more_without(page),
            Target::Agents => self.hidden_by_agents_page().is_some(),
            _ => false,
        };
        let text = text_of(&self.project.join(page.relative_path()));
        let block = Markers::MARKDOWN.find(&text).ok().flatten();
        let is_all_block = block.is_some_and(|it| {
            text[..it.begin.start].trim().is_empty() && text[it.end.end..].trim().is_empty()
        });
        (is_all_block && hides()) || (self.uses_codex && self.codex.is_cut_after(page))
    }

    fn reaches(&self, host: Agent, page: Target, text: &str) -> bool {
        match host {
            Agent::ClaudeCode => self.claude.reads(page),
            Agent::Codex => self.codex.reads_block(page, text),
            _ => self.pi_reads() == Some(page.relative_path()),
        }
    }

    /// A page that is right for one host may do harm in another.
    fn check_hiding(&self, page: Target) -> Result<(), NoPlace> {
        let path = self.project.join(page.relative_path());
        if page == Target::Agents
            && !path.exists()
            && let Some((host, name)) = self.hidden_by_agents_page()
        {
            return Err(NoPlace::WouldHide("a new AGENTS.md", host, name.into()));
        }
        if page == Target::Claude
            && !claude::says_something(&path)
            && self.claude.would_read_more_without(page)
        {
            return Err(NoPlace::WouldHide(
                "a block in the empty CLAUDE.md",
                "Claude Code",
                "AGENTS.md".into(),
            ));
        }
        Ok(())
    }

    /// The host and the file that it would read if there were no AGENTS.md.
    fn hidden_by_agents_page(&self) -> Option<(&'static str, &str)> {
        let exists = |name: &&str| self.project.join(name).exists();
        let for_pi = PI_NAMES[3..]
            .iter()
            .copied()
            .find(exists)
            .filter(|_| self.uses_pi);
        self.codex
            .fallback()
            .map(|name| ("Codex", name))
            .or(for_pi.map(|name| ("Pi", name)))
    }

    fn pi_reads(&self) -> Option<&'static str> {
        PI_NAMES
            .into_iter()
            .find(|name| self.project.join(name).exists())
    }
}

/// The record of a change holds no file name, so only those that have a [`Target`] can be undone.
fn page_named(host: &'static str, name: &str) -> Result<Target, NoPlace> {
    let page = PAGES.into_iter().find(|page| page.relative_path() == name);
    page.ok_or_else(|| NoPlace::OtherFile(host, name.into()))
}

/// Nothing for a file that is missing or cannot be read.
pub(super) fn text_of(path: &Path) -> String {
    let text = read::text(path).ok().flatten().unwrap_or_default();
    read::split_mark(&text).1.into()
}

/// The folders below the project in which a session may start.
pub(crate) fn subfolders(project: &Path) -> Vec<PathBuf> {
    let is_source = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.file_type().is_dir()
            && !name.starts_with('.')
            && name != "node_modules"
            && name != "target"
    };
    let walk = WalkDir::new(project)
        .min_depth(1)
        .max_depth(MAX_DEPTH)
        .into_iter();
    walk.filter_entry(is_source)
        .take(MAX_ENTRIES)
        .flatten()
        .map(DirEntry::into_path)
        .collect()
}

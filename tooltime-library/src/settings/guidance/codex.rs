//! What Codex reads: the first file of its list in each folder from the project's root down, up to a limit for all.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{NoPlace, page_named};
use crate::file::read::items;
use crate::file::resolve;
use crate::project::checkout_of;
use crate::settings::block::Markers;
use crate::settings::hosts::codex::trust_level;
use crate::settings::ledger::Target;

const NAMES: [&str; 2] = ["AGENTS.override.md", "AGENTS.md"];
const DEFAULT_MAX_BYTES: usize = 32 << 10;

pub(super) struct Codex<'a> {
    project: &'a Path,
    starts: &'a [PathBuf],
    /// The names that the config adds to the list.
    fallbacks: Vec<String>,
    /// 0 if it reads nothing here.
    max_bytes: usize,
}

impl<'a> Codex<'a> {
    /// `configs` are the user's, and then any that overrides it.
    pub(super) fn new(configs: &[Value], project: &'a Path, starts: &'a [PathBuf]) -> Self {
        let last = |key: &str| configs.iter().rev().find_map(|config| config.get(key));
        let names = last("project_doc_fallback_filenames")
            .map(items)
            .unwrap_or_default();
        let limit = last("project_doc_max_bytes").and_then(Value::as_u64);
        let is_untrusted = configs
            .first()
            .and_then(|users| trust_level(users, project))
            == Some("untrusted");
        Self {
            project,
            starts,
            fallbacks: names
                .iter()
                .filter_map(Value::as_str)
                .map(String::from)
                .collect(),
            max_bytes: if is_untrusted {
                0
            } else {
                limit.map_or(DEFAULT_MAX_BYTES, |bytes| bytes as usize)
            },
        }
    }

    pub(super) fn place(&self) -> Result<Target, NoPlace> {
        if self.max_bytes == 0 {
            return Err(NoPlace::NotRead("Codex"));
        }
        self.name_in(self.project)
            .map_or(Ok(Target::Agents), |name| page_named("Codex", name))
    }

    /// Whether the block in the page that has this text reaches the model.
    pub(super) fn reads_block(&self, page: Target, text: &str) -> bool {
        let block = Markers::MARKDOWN.find(text).ok().flatten();
        let fits = block.is_none_or(|block| block.end.start <= self.max_bytes);
        fits && self.reads(page)
    }

    /// The file that it reads in the root if there is no AGENTS.md.
    pub(super) fn fallback(&self) -> Option<&str> {
        self.fallbacks
            .iter()
            .map(String::as_str)
            .find(|name| self.project.join(name).is_file())
    }

    /// Whether the page can grow without pushing anything past the limit, a subfolder's instructions included.
    pub(super) fn check_room(&self, page: Target, added_bytes: usize) -> Result<(), NoPlace> {
        let fits = self.most_bytes() + added_bytes <= self.max_bytes;
        if fits || !self.reads(page) {
            Ok(())
        } else {
            Err(NoPlace::TooLong(self.max_bytes))
        }
    }

    /// Whether instructions that come after the page are cut, though the page itself is read.
    pub(super) fn is_cut_after(&self, page: Target) -> bool {
        let most = self.most_bytes();
        self.reads(page) && most > self.max_bytes && most > self.bytes_in(self.project)
    }

    /// Many repositories link CLAUDE.md to AGENTS.md.
    fn reads(&self, page: Target) -> bool {
        let real = |name: &str| resolve(&self.project.join(name)).ok();
        let name = self
            .name_in(self.project)
            .unwrap_or(Target::Agents.relative_path());
        self.max_bytes > 0 && real(name) == real(page.relative_path())
    }

    /// The size of all the instructions for the session that has the most.
    fn most_bytes(&self) -> usize {
        let read_from = |start: &Path| -> usize {
            let folders = start
                .ancestors()
                .take_while(|folder| folder.starts_with(self.project));
            folders.map(|folder| self.bytes_in(folder)).sum()
        };
        // In a worktree or another checkout inside the project, Codex reads from that one's root down.
        let checkout = checkout_of(self.project);
        self.starts
            .iter()
            .filter(|start| checkout_of(start) == checkout)
            .map(|start| read_from(start))
            .fold(read_from(self.project), usize::max)
    }

    fn name_in(&self, folder: &Path) -> Option<&str> {
        let mut names = NAMES
            .into_iter()
            .chain(self.fallbacks.iter().map(String::as_str));
        names.find(|name| folder.join(name).is_file())
    }

    fn bytes_in(&self, folder: &Path) -> usize {
        let metadata = self
            .name_in(folder)
            .and_then(|name| folder.join(name).metadata().ok());
        metadata.map_or(0, |file| file.len() as usize)
    }
}

//! What Codex reads: the first file of its list in each folder from the project's root down, up to a limit for all.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::NAME;
use super::settings::trust_level;
use crate::checkout_of;
use crate::settings::read::{items, resolve};
use crate::settings::{Instructions, NoPlace, ProjectFile, Workplace, page_named, refuse_new_page};

const NAMES: [&str; 2] = ["AGENTS.override.md", "AGENTS.md"];
const MAX_BYTES_SETTING: &str = "project_doc_max_bytes";
const DEFAULT_MAX_BYTES: usize = 32 << 10;

pub(super) struct CodexInstructions<'a> {
    project: &'a Path,
    starts: &'a [PathBuf],
    /// The names that the config adds to the list.
    fallbacks: Vec<String>,
    /// 0 if it reads nothing here.
    max_bytes: usize,
    is_in_use: bool,
}

impl<'a> CodexInstructions<'a> {
    /// `configs` are the user's, and then any that overrides it.
    pub(super) fn new(configs: &[Value], place: Workplace<'a>, is_in_use: bool) -> Self {
        let Workplace { project, starts } = place;
        let last = |key: &str| configs.iter().rev().find_map(|config| config.get(key));
        let names = last("project_doc_fallback_filenames")
            .map(items)
            .unwrap_or_default();
        let limit = last(MAX_BYTES_SETTING).and_then(Value::as_u64);
        let is_untrusted = configs
            .first()
            .and_then(|users| trust_level(users, project))
            == Some("untrusted");
        Self {
            project,
            starts,
            is_in_use,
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

    /// Many repositories link CLAUDE.md to AGENTS.md.
    fn reads(&self, page: ProjectFile) -> bool {
        let real = |name: &str| resolve(&self.project.join(name)).ok();
        let name = self
            .name_in(self.project)
            .unwrap_or(ProjectFile::AGENTS.path);
        self.max_bytes > 0 && real(name) == real(page.path)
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

impl Instructions for CodexInstructions<'_> {
    fn reads_block(&self, page: ProjectFile, block_end: usize) -> bool {
        block_end <= self.max_bytes && self.reads(page)
    }

    fn places(&self, _: &[ProjectFile]) -> Result<Vec<ProjectFile>, NoPlace> {
        if self.max_bytes == 0 {
            return Err(NoPlace::NotRead { agent: NAME });
        }
        Ok(vec![page_named(NAME, self.name_in(self.project))?])
    }

    fn hidden_by(&self, page: ProjectFile) -> Option<String> {
        let fallback = self
            .fallbacks
            .iter()
            .find(|name| self.project.join(name).is_file());
        fallback.filter(|_| page == ProjectFile::AGENTS).cloned()
    }

    fn check_hiding(&self, page: ProjectFile) -> Result<(), NoPlace> {
        refuse_new_page(self.project, NAME, self.hidden_by(page))
    }

    /// The page must not push anything past the limit, a subfolder's instructions included.
    fn check_room(
        &self,
        page: ProjectFile,
        added_bytes: usize,
        is_for_it: bool,
    ) -> Result<(), NoPlace> {
        let matters = (self.is_in_use || is_for_it) && self.reads(page);
        if matters && self.most_bytes() + added_bytes > self.max_bytes {
            return Err(NoPlace::TooLong {
                agent: NAME,
                max_bytes: self.max_bytes,
                setting: MAX_BYTES_SETTING,
            });
        }
        Ok(())
    }

    fn is_cut_after(&self, page: ProjectFile) -> bool {
        let limit = self.max_bytes.max(self.bytes_in(self.project));
        self.is_in_use && self.reads(page) && self.most_bytes() > limit
    }
}

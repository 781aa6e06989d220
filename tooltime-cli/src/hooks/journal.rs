//! What was in force in one conversation, and since when. A transcript cannot tell the mode or the arm.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tooltime_core::{Arm, Mode, PolicyVersion, RuleId, TaskTrace, Timestamp};

use crate::hooks::event::Start;
use crate::hooks::files;

/// How many milliseconds a hook waits for another hook of the same conversation.
const LOCK_TRIES: u32 = 200;

/// What a task is stored with.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Setting {
    pub mode: Mode,
    pub arm: Option<Arm>,
    /// What the model's context holds. It stays there when Coach Mode ends.
    pub guidance: Option<Guidance>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Guidance {
    pub version: PolicyVersion,
    pub rules: Vec<RuleId>,
}

/// A line of the journal. One is added at each start, and when the setting changes.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Entry {
    pub at: Timestamp,
    pub setting: Setting,
    pub start: Option<Start>,
    /// Whether the plugin's hook wrote it, and not the one that `tooltime setup` adds.
    pub by_plugin: bool,
}

#[derive(Default)]
pub(crate) struct Journal {
    entries: Vec<Entry>,
    file: Option<File>,
}

impl Journal {
    pub(crate) fn read(path: &Path) -> Self {
        let opened = path.exists().then(|| Self::open(path).ok()).flatten();
        Self { file: None, ..opened.unwrap_or_default() }
    }

    /// Opens it to add to. Hooks of one conversation take turns, since two installations run side by side.
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let mut file = files::touch(path)?;
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("a journal is not a regular file"));
        }
        for _ in 0..LOCK_TRIES {
            match fs4::FileExt::try_lock(&file) {
                Err(fs4::TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
                _ => break,
            }
        }
        let mut text = Vec::new();
        file.read_to_end(&mut text)?;
        Ok(Self { entries: parse(&text), file: Some(file) })
    }

    pub(crate) fn add(&mut self, entry: Entry) -> io::Result<()> {
        let file = self.file.as_mut().ok_or(io::ErrorKind::NotFound)?;
        // The first line break ends a line that a full disk has torn.
        file.write_all(format!("\n{}", serde_json::to_string(&entry)?).as_bytes())?;
        self.entries.push(entry);
        Ok(())
    }

    pub(crate) fn latest(&self) -> Option<&Entry> {
        self.entries.last()
    }

    /// What the model's context holds now.
    pub(crate) fn guidance(&self) -> Option<&Guidance> {
        self.latest()?.setting.guidance.as_ref()
    }

    pub(crate) fn is_fork(&self) -> bool {
        self.began_as(Start::Forked)
    }

    /// The setting at the task's first response. `None` if it ran before the hooks knew the conversation.
    ///
    /// A prompt's hooks run after the host has stamped the prompt, and always before the model answers it.
    pub(crate) fn setting_of(&self, task: &TaskTrace) -> Option<&Setting> {
        let first_response =
            task.turns.first().map_or(task.completed_at, |turn| task.started_at + turn.end());
        let in_force = self.entries.iter().rfind(|entry| entry.at <= first_response);
        // Nothing comes before a fresh start, whatever the clocks say.
        let first = self.entries.first().filter(|_| self.began_as(Start::Fresh));
        Some(&in_force.or(first)?.setting)
    }

    fn began_as(&self, start: Start) -> bool {
        self.entries.first().is_some_and(|entry| entry.start == Some(start))
    }
}

fn parse(text: &[u8]) -> Vec<Entry> {
    text.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect()
}

impl Setting {
    /// For a task that ran before the hooks were there.
    pub(crate) const UNCOACHED: Self = Self { mode: Mode::Analytics, arm: None, guidance: None };

    pub(crate) fn mark(&self, task: &mut TaskTrace) {
        task.mode = self.mode;
        task.arm = self.arm;
        if let Some(guidance) = &self.guidance {
            task.policy_version = Some(guidance.version.clone());
            task.injected_rule_ids.clone_from(&guidance.rules);
        }
    }
}

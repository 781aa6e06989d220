//! What was in force in one conversation, and when. A transcript cannot tell the mode, the arm or the consent.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tooltime_core::{Agent, Arm, Mode, PolicyVersion, RuleId, TaskTrace, Timestamp};
use tooltime_guidance::Policy;

/// How many milliseconds a hook waits for another hook of the same conversation.
const LOCK_TRIES: u32 = 200;

/// A line of the journal.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Note {
    /// When it was written.
    pub at: Timestamp,
    /// What was in force.
    pub setting: Setting,
    /// How the session started, if it just did.
    pub start: Option<Start>,
    /// Whether the plugin's hook wrote it, and not the one that `tooltime setup` adds.
    pub by_plugin: bool,
    /// What was happening.
    #[serde(default)]
    pub moment: Moment,
    /// At a start, whether the transcript already had something in it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub had_records: bool,
    /// The conversation's host.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<Agent>,
    /// The config's [revision](crate::config::Config::revision), if it gave consent to Remote Export.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub consent: Option<Timestamp>,
}

/// What a task is stored with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    /// The mode.
    pub mode: Mode,
    /// The session's side of the holdout, if chance alone put it there.
    pub arm: Option<Arm>,
    /// What the model's context holds. It stays there when Coach Mode ends.
    pub guidance: Option<Guidance>,
}

/// The Guidance Rules that a context was given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guidance {
    /// Their Policy Version.
    pub version: PolicyVersion,
    /// Their ids.
    pub rules: Vec<RuleId>,
}

/// What the model's context holds when a session starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Start {
    /// Nothing, and the session has no earlier task.
    Fresh,
    /// A summary, without what hooks had added.
    Compacted,
    /// All that it held before.
    Resumed,
    /// A copy of another session.
    Forked,
}

/// Where in a conversation a note was written.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Moment {
    /// A session, a task or a subagent is about to work.
    #[default]
    Opening,
    /// A task has ended.
    Stop,
    /// The session has ended.
    Exit,
}

/// The notes of one conversation, oldest first. A hook needs only the first and the last, so they are parsed on demand.
#[derive(Default)]
pub struct Journal {
    text: Vec<u8>,
    file: Option<File>,
}

impl Note {
    /// Whether it was written in Off Mode.
    pub fn is_off(&self) -> bool {
        self.setting.mode == Mode::Off
    }

    /// A note of nothing but the mode.
    pub fn of_mode(at: Timestamp, mode: Mode, host: Option<Agent>) -> Self {
        let setting = Setting {
            mode,
            arm: None,
            guidance: None,
        };
        Self {
            at,
            setting,
            start: None,
            by_plugin: false,
            moment: Moment::Opening,
            had_records: false,
            host,
            consent: None,
        }
    }
}

impl Journal {
    /// It is empty if the file is missing or cannot be read.
    pub fn read(path: &Path) -> Self {
        // Reading anything but a regular file might never end.
        let text = if path.is_file() {
            fs::read(path).unwrap_or_default()
        } else {
            Vec::new()
        };
        Self { text, file: None }
    }

    /// Opens it to add to. Hooks of one conversation take turns, since two installations run side by side.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = super::touch(path)?;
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
        Ok(Self {
            text,
            file: Some(file),
        })
    }

    /// Fails unless the journal was [opened](Self::open).
    pub fn add(&mut self, note: &Note) -> io::Result<()> {
        let file = self.file.as_mut().ok_or(io::ErrorKind::NotFound)?;
        // The first line break ends a line that a full disk has torn.
        let line = format!("\n{}", serde_json::to_string(note)?);
        file.write_all(line.as_bytes())?;
        self.text.extend(line.as_bytes());
        Ok(())
    }

    /// Every note that is whole.
    pub fn notes(&self) -> impl DoubleEndedIterator<Item = Note> {
        self.text
            .split(|&byte| byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
    }

    /// The note that was in force at this instant, and all later ones.
    pub fn notes_from(&self, at: Timestamp) -> Vec<Note> {
        let mut notes = Vec::new();
        for note in self.notes().rev() {
            let was_in_force = note.at <= at;
            notes.push(note);
            if was_in_force {
                break;
            }
        }
        notes.reverse();
        notes
    }

    /// The last note.
    pub fn latest(&self) -> Option<Note> {
        self.notes().next_back()
    }

    /// Whether the last note is of Off Mode.
    pub fn ends_off(&self) -> bool {
        self.latest().is_some_and(|note| note.is_off())
    }

    /// What the model's context holds now.
    pub fn guidance(&self) -> Option<Guidance> {
        self.latest()?.setting.guidance
    }

    /// Whether the conversation began as a copy of another.
    pub fn is_fork(&self) -> bool {
        self.notes()
            .next()
            .is_some_and(|note| note.start == Some(Start::Forked))
    }

    /// False if no note is of Off Mode. It parses nothing.
    pub(crate) fn may_say_off(&self) -> bool {
        memchr::memmem::find(&self.text, br#""off""#).is_some()
    }

    /// Which of a journal's notes was in force for the task. `None` if the task ran before the first.
    pub fn in_force(notes: &[Note], task: &TaskTrace) -> Option<usize> {
        let answered = first_response(task);
        // A task that is interrupted has its Stop before any response.
        let limit = |note: &Note| {
            if note.moment == Moment::Opening {
                answered
            } else {
                task.started_at
            }
        };
        let latest = notes.iter().rposition(|note| note.at <= limit(note));
        // Nothing comes before a fresh start with an empty transcript, whatever the clocks say.
        let began_fresh = notes
            .first()
            .is_some_and(|note| note.start == Some(Start::Fresh) && !note.had_records);
        latest.or(began_fresh.then_some(0))
    }
}

/// Whether a task began in Off Mode, or was given a further prompt in it. `notes` start with the one in force.
pub fn was_off(notes: &[Note], task: &TaskTrace) -> bool {
    let mut during = notes.iter().take_while(|note| note.at < task.completed_at);
    notes.first().is_some_and(Note::is_off)
        || during.any(|note| note.moment == Moment::Opening && note.is_off())
}

/// A prompt's hooks may run after the host has stamped the prompt, and always run before this.
pub fn first_response(task: &TaskTrace) -> Timestamp {
    task.turn_spans()
        .first()
        .map_or(task.completed_at, |turn| task.started_at + turn.end())
}

impl From<&Policy> for Guidance {
    fn from(policy: &Policy) -> Self {
        Self {
            version: policy.version.clone(),
            rules: policy.rules.clone(),
        }
    }
}

impl Setting {
    /// Gives a transcript's task what only the journal knows.
    pub fn mark(&self, task: &mut TaskTrace) {
        task.mode = Some(self.mode);
        task.arm = self.arm;
        if let Some(guidance) = &self.guidance {
            task.policy_version = Some(guidance.version.clone());
            task.injected_rule_ids.clone_from(&guidance.rules);
        }
    }
}

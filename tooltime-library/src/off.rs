//! Which of a transcript's tasks are known to have been done in Off Mode.
//!
//! A host writes its transcript whatever Tooltime's mode is. These tell that the mode was off:
//!
//! - the journal of the task's session, or of the session that it was forked or started from;
//! - Tooltime's own file, over the times that have been noted;
//! - the file of an agent's extension, since it was last written;
//! - a project's file, for all time. Git gives it a new date at each checkout, so its date tells nothing.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::FxHashMap;
use tooltime_agents::extension_folders;
use tooltime_core::{Agent, Id, Millis, Mode, TaskTrace, Timestamp};

use crate::config::{ConfigFile, files_around};
use crate::notes::{self, Journal, Moment, Note, Notes, first_response};
use crate::{Environment, Home};

/// How long before a task's first record its opening may have been noted.
const NOTED_EARLY: Millis = Millis::new(2_000);

/// When Off Mode is known to have held.
pub struct OffTimes {
    /// The notes of each session that was ever off.
    by_session: FxHashMap<Id, Vec<Note>>,
    /// When something opened in Off Mode, and in which host, in order of time.
    openings: Vec<(Timestamp, Agent)>,
    /// What Tooltime's own file has said, in order of time.
    own_modes: Vec<Note>,
    /// The agents whose extension's own file says off, and since when.
    extensions_off: Vec<(Agent, Timestamp)>,
    /// For each directory that was asked about, whether a project's file says off.
    projects: FxHashMap<PathBuf, bool>,
    user_home: PathBuf,
}

impl OffTimes {
    pub(crate) fn read(environment: &Environment) -> Self {
        let notes = Notes::new(&Home::find(environment));
        Self::with_sessions(environment, sessions_ever_off(&notes))
    }

    /// For the tasks of one session, without reading the other sessions' journals.
    pub fn of_session(environment: &Environment, session: &Id) -> Self {
        let journal = Journal::read(&Notes::new(&Home::find(environment)).journal(session));
        let notes = journal
            .may_say_off()
            .then(|| (session.clone(), journal.notes().collect()));
        Self::with_sessions(environment, FxHashMap::from_iter(notes))
    }

    fn with_sessions(environment: &Environment, by_session: FxHashMap<Id, Vec<Note>>) -> Self {
        let home = Home::find(environment);
        let mut openings = Vec::new();
        for note in by_session.values().flatten() {
            if let (Mode::Off, Moment::Opening, Some(host)) =
                (note.setting.mode, note.moment, note.host)
            {
                openings.push((note.at, host));
            }
        }
        openings.sort_unstable();

        let mut own_modes: Vec<Note> = Journal::read(&Notes::new(&home).own_modes())
            .notes()
            .collect();
        let present = present_own_mode(&home, own_modes.last());
        own_modes.push(present);
        Self {
            by_session,
            openings,
            own_modes,
            extensions_off: extension_folders(environment)
                .filter_map(off_since)
                .collect(),
            projects: FxHashMap::default(),
            user_home: environment.home().into(),
        }
    }

    /// `directories` are the task's own and its project's root. `ran_here` is false for a task that may be anybody's.
    pub fn was_off(&mut self, task: &TaskTrace, directories: &[&Path], ran_here: bool) -> bool {
        let noted = self.by_session.get(&task.session_id).and_then(|notes| {
            Journal::in_force(notes, task).map(|index| notes::was_off(&notes[index..], task))
        });
        let by_its_time = || ran_here && self.opened_with(task);
        if task.mode == Some(Mode::Off) || noted.unwrap_or_else(by_its_time) {
            return true;
        }
        ran_here
            && (self.was_configured(task)
                || directories
                    .iter()
                    .any(|directory| self.is_project_off(directory)))
    }

    /// A fork's copy of a task, and some subagents, have a session id of their own and keep their time.
    fn opened_with(&self, task: &TaskTrace) -> bool {
        let first = self
            .openings
            .partition_point(|&(at, _)| at + NOTED_EARLY < task.started_at);
        let answered = first_response(task);
        let mut near = self.openings[first..]
            .iter()
            .take_while(|&&(at, _)| at <= answered);
        near.any(|&(_, host)| host == task.host)
    }

    /// Whether one of the user's files said off when the task began.
    fn was_configured(&self, task: &TaskTrace) -> bool {
        let own_mode = self
            .own_modes
            .iter()
            .rfind(|note| note.at <= task.started_at);
        own_mode.is_some_and(Note::is_off)
            || self
                .extensions_off
                .iter()
                .any(|&(agent, since)| agent == task.host && since <= task.started_at)
    }

    fn is_project_off(&mut self, directory: &Path) -> bool {
        // A path of another system is relative here.
        let read = || {
            directory.is_absolute()
                && files_around(&[directory.into()], &self.user_home, None)
                    .iter()
                    .any(ConfigFile::says_off)
        };
        *self.projects.entry(directory.into()).or_insert_with(read)
    }
}

fn off_since((agent, folder): (Agent, PathBuf)) -> Option<(Agent, Timestamp)> {
    let file = ConfigFile::in_folder(&folder).filter(ConfigFile::says_off)?;
    Some((agent, file.modified?))
}

/// Notes when Tooltime's own file began or ceased to say off, if that is news. A failure costs only the note.
///
/// The file's date tells that only until its next edit, so every front end calls this when it starts.
pub fn note_own_mode(home: &Home) {
    let path = Notes::new(home).own_modes();
    let latest = Journal::read(&path).latest();
    let present = present_own_mode(home, latest.as_ref());
    if present.is_off() != latest.as_ref().is_some_and(Note::is_off) {
        let _ = Journal::open(&path).and_then(|mut journal| journal.add(&present));
    }
}

/// The mode of Tooltime's own file, since it was last written or deleted.
fn present_own_mode(home: &Home, latest: Option<&Note>) -> Note {
    let file = ConfigFile::in_folder(home.config_dir());
    let mode = file
        .as_ref()
        .and_then(ConfigFile::mode)
        .unwrap_or(Mode::Analytics);
    let since = file
        .and_then(|file| file.modified)
        .or_else(|| notes::modified(home.config_dir()));
    // A file that is put back from a copy keeps its old date. Then an off is known to be over only now.
    let is_undated_end =
        mode != Mode::Off && latest.is_some_and(|note| note.is_off() && since <= Some(note.at));
    let since = if is_undated_end {
        Some(SystemTime::now().into())
    } else {
        since
    };
    let since = since.max(latest.map(|note| note.at));
    match since {
        Some(since) => Note::of_mode(since, mode, None),
        None => Note::of_mode(Timestamp::default(), Mode::Analytics, None),
    }
}

fn sessions_ever_off(notes: &Notes) -> FxHashMap<Id, Vec<Note>> {
    let mut sessions = FxHashMap::default();
    for entry in fs::read_dir(notes.sessions())
        .into_iter()
        .flatten()
        .flatten()
    {
        let name = entry.file_name();
        let session = name
            .to_str()
            .and_then(|name| Id::new(name.strip_suffix(".journal")?).ok());
        let Some(session) = session else { continue };
        let journal = Journal::read(&entry.path());
        if journal.may_say_off() {
            sessions.insert(session, journal.notes().collect());
        }
    }
    sessions
}

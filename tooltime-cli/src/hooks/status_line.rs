//! `tooltime statusline`: one line for a host to show under its prompt. Whatever goes wrong, it prints nothing.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tooltime_core::{Id, Mode, Timestamp};
use tooltime_library::notes::{self, Journal, Moment, Start};
use tooltime_library::{OffTimes, note_own_mode};

use crate::hooks::context::{HookContext, now};
use crate::hooks::event::parse;
use crate::hooks::process::{
    ANSWER_PATIENCE, CATCH_UP, CATCH_UP_PATIENCE, hand_over, read_input, within,
};
use crate::hooks::tally::Tally;

pub(crate) const COMMAND: &str = "statusline";
/// So much is read within a few milliseconds. More is left to a second process.
const MAX_BYTES_AT_ONCE: u64 = 4 << 20;

/// The few fields of the host's input that are read. It has no `Debug`, since it holds paths.
#[derive(Serialize, Deserialize)]
struct Input {
    session_id: Option<String>,
    transcript_path: PathBuf,
    cwd: Option<PathBuf>,
    #[serde(default)]
    workspace: Workspace,
}

#[derive(Default, Serialize, Deserialize)]
struct Workspace {
    project_dir: Option<PathBuf>,
    current_dir: Option<PathBuf>,
}

struct Session {
    input: Input,
    length: u64,
    tally_file: PathBuf,
    id: Id,
    context: HookContext,
}

/// Prints the line for the input on standard input. The caller must exit as soon as it returns.
pub(crate) fn print() {
    let line = within(ANSWER_PATIENCE, || {
        let session = Session::of_input()?;
        let mut tally = session.tally();
        if tally.bookmark.bytes_left(session.length) <= MAX_BYTES_AT_ONCE {
            session.update(&mut tally);
        } else if tally.length != session.length {
            let mut reader = hand_over(&[COMMAND, CATCH_UP], &session.input).ok()?;
            // With nothing to show yet, it waits. If the host gives up first, the reader still goes on.
            if tally.length == 0 {
                reader.wait().ok()?;
                tally = session.tally();
            }
        }
        tally.line(session.length, session.cut_off_at(), now())
    });
    if let Some(line) = line.flatten() {
        let _ = writeln!(io::stdout(), "{line}");
    }
}

/// The second process.
pub(crate) fn catch_up() {
    within(CATCH_UP_PATIENCE, || {
        let mut session = Session::of_input()?;
        let _turn = notes::lock(&session.tally_file.with_extension("tally-lock")).ok()?;
        // Another may have done the work while this one waited.
        session.length = length_of(&session.input.transcript_path)?;
        let mut tally = session.tally();
        (tally.length != session.length).then(|| session.update(&mut tally))
    });
}

impl Session {
    /// `None` in Off Mode too.
    fn of_input() -> Option<Self> {
        let input: Input = parse(&read_input())?;
        let Workspace {
            project_dir,
            current_dir,
        } = &input.workspace;
        let named = [project_dir, current_dir, &input.cwd].into_iter().flatten();
        let mut directories = Vec::from_iter(named.filter(|it| it.is_absolute()).cloned());
        directories.dedup();
        if directories.is_empty() {
            directories.extend(std::env::current_dir());
        }
        let context = HookContext::in_directories(&directories)?;
        // Without hooks, nothing else may see a mode that was set by hand.
        note_own_mode(&context.home);
        if context.mode() == Mode::Off {
            return None;
        }
        // A session's id can change within a transcript, and a bookmark is of one file.
        let file = Id::hash(&input.transcript_path.to_string_lossy());
        let session = input
            .session_id
            .as_deref()
            .map_or(file.clone(), Id::or_hash);
        Some(Self {
            length: length_of(&input.transcript_path)?,
            tally_file: context.notes.of_session(&file, "tally"),
            id: session,
            context,
            input,
        })
    }

    fn cut_off_at(&self) -> Option<Timestamp> {
        let note = Journal::read(&self.context.notes.journal(&self.id)).latest()?;
        (note.start == Some(Start::Resumed) || note.moment == Moment::Exit).then_some(note.at)
    }

    fn tally(&self) -> Tally {
        notes::read(&self.tally_file).unwrap_or_default()
    }

    fn update(&self, tally: &mut Tally) {
        let has_grown = tally.length != self.length;
        tally.update(
            &self.input.transcript_path,
            self.length,
            OffTimes::of_session(&self.context.environment, &self.id),
        );
        if has_grown {
            // Without the note, the next line only takes longer.
            let _ = notes::replace(&self.tally_file, tally);
        }
    }
}

/// Reading anything but a regular file might never end.
fn length_of(transcript: &Path) -> Option<u64> {
    Some(transcript.metadata().ok().filter(|it| it.is_file())?.len())
}

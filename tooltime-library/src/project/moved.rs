//! Finds a project that was moved, from the name of the folder that its transcripts were moved to.
//!
//! Pi and Claude Code list a directory's sessions from a folder named after its path. People who move a
//! project rename that folder to keep their sessions, and the records in it still name the old directory.

use std::path::{Path, PathBuf};

/// A folder's name fits few paths. This only ends the search on a disk where links make it fit endlessly many.
const MAX_FOLDERS_LISTED: usize = 200;

/// The directory that a transcript's folder is named after, if that exists and is not `recorded`.
pub(super) fn destination(transcript: &Path, recorded: &str) -> Option<PathBuf> {
    let name = transcript.parent()?.file_name()?.to_str()?;
    // The name of an absolute path begins with a dash, or with a drive's letter and two.
    let (start, rest) = match name.as_bytes() {
        [b'-', b'-', letter, b'-', b'-', ..] if cfg!(windows) => (drive_root(*letter), &name[5..]),
        [letter, b'-', b'-', ..] if cfg!(windows) => (drive_root(*letter), &name[3..]),
        [b'-', ..] => (PathBuf::from("/"), name),
        _ => return None,
    };
    if words(name) == words(recorded) || words(rest).is_empty() {
        return None;
    }
    let mut candidates = vec![(start, words(rest))];
    for _ in 0..MAX_FOLDERS_LISTED {
        let (folder, rest) = candidates.pop()?;
        if rest.is_empty() {
            return Some(folder);
        }
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let own = words(&entry.file_name().to_string_lossy());
            if let Some(rest) = rest
                .strip_prefix(&own)
                .filter(|_| !own.is_empty() && entry.path().is_dir())
            {
                candidates.push((entry.path(), rest.into()));
            }
        }
    }
    None
}

fn drive_root(letter: u8) -> PathBuf {
    format!(r"{}:\", char::from(letter)).into()
}

/// What every host keeps of a path: its runs of letters and digits, here each with a dash after it.
fn words(text: &str) -> String {
    let runs = text
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|run| !run.is_empty());
    runs.flat_map(|run| [run, "-"]).collect()
}

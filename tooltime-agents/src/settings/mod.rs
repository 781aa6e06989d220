//! What the agents' settings have in common. Everything here only reads: `tooltime-library` makes the edits.

mod by_hand;
mod error;
pub mod hooks;
mod instructions;
pub(crate) mod levers;
mod project_file;
pub mod read;
mod setting;
pub mod status_line;
mod user_file;

use std::path::{Path, PathBuf};

use tooltime_core::AgentSettings;

pub(crate) use self::by_hand::ByHand;
pub use self::error::{FileError, FileFault};
pub use self::hooks::{HookTraits, Hooks};
pub use self::instructions::{Instructions, NoPlace, subfolders};
pub(crate) use self::instructions::{best_first, page_named, refuse_new_page};
pub use self::levers::{LeverBook, NotWritten, Writing};
pub use self::project_file::{Form, ProjectFile};
pub use self::setting::{Literal, Segment, Setting, Step, locate, value_at};
pub use self::user_file::{Syntax, UserFile};

/// Hears of each file that cannot be read. Such a file adds nothing.
pub type Warn<'a> = &'a mut dyn FnMut(FileError);

/// A project, as an agent's settings see it.
#[derive(Clone, Copy)]
pub struct Workplace<'a> {
    /// Its root.
    pub project: &'a Path,
    /// The folders, besides the root, in which sessions start.
    pub starts: &'a [PathBuf],
}

/// One user's settings for one agent.
pub trait UserSettings: Send + Sync {
    /// What they say where no project has a say.
    fn in_general(&self, _warn: Warn<'_>) -> AgentSettings {
        AgentSettings::default()
    }

    /// What they say in a project, together with the project's own.
    fn in_project(&self, _place: Workplace<'_>, warn: Warn<'_>) -> AgentSettings {
        self.in_general(warn)
    }

    /// Which files of instructions the agent reads there.
    fn instructions<'a>(&self, place: Workplace<'a>, warn: Warn<'_>) -> Box<dyn Instructions + 'a>;

    /// Whether the file with this real path holds for every project, or for everyone in one.
    fn is_shared(&self, _real: &Path) -> bool {
        false
    }
}

/// Whether `real` is one of these files, or lies directly in one of these folders, once links are followed.
pub(crate) fn is_among(real: &Path, files: &[PathBuf], folders: &[PathBuf]) -> bool {
    let leads_to = |path: &PathBuf, place: &Path| read::resolve(path).is_ok_and(|it| it == place);
    files.iter().any(|file| leads_to(file, real))
        || real
            .parent()
            .is_some_and(|parent| folders.iter().any(|folder| leads_to(folder, parent)))
}

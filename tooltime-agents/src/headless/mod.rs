//! Running an agent for one prompt with nobody at the terminal, as a trial does. Nothing here starts a process.

mod line;
mod output;
mod prompt;

use std::path::{Path, PathBuf};

use serde_json::Value;
use tooltime_core::{AgentSettings, Lever};

pub use self::line::{BadLine, CommandLine};
pub(crate) use self::line::{has_flag, take_flag, take_value, value_of};
pub use self::output::{Heard, Trouble};
pub use self::prompt::FirstPrompt;
use crate::Environment;
use crate::lines::json::Json;
use crate::settings::{FileError, NotWritten, Segment, Workplace, locate, read};

/// How one agent is run so. It reads the prompt from standard input, and writes JSON Lines.
pub struct Headless {
    /// The name of its program.
    pub program: &'static str,
    /// Its files and folders of settings and instructions in a project.
    pub own_files: &'static [&'static str],
    /// Arguments with which a run would not start afresh in the clone, or leave no transcript. Spaces part them.
    pub(crate) unfit: &'static str,
    /// Those with which it reads no file of instructions.
    pub(crate) skips_instructions: &'static str,
    pub(crate) launch: fn(&Assignment<'_>) -> Result<Launch, CannotLaunch>,
    /// Notes what a line of its output or of its transcript says about a run.
    pub(crate) hear: fn(Json<'_>, &mut Heard),
    /// Notes what a record of a transcript says about the session's first prompt.
    pub(crate) first_prompt: fn(Json<'_>, &mut FirstPrompt),
}

/// What one run is to be.
pub struct Assignment<'a> {
    /// The user's command line.
    pub line: &'a CommandLine,
    /// The user's environment, with that line's variables.
    pub environment: &'a Environment,
    /// The root of the user's project, under which the agent has noted its trust.
    pub project: &'a Path,
    /// That of the checkout that is cloned, which may be a linked worktree of it.
    pub checkout: &'a Path,
    /// The root of the clone.
    pub clone: &'a Path,
    /// The folder of the clone in which the agent starts.
    pub start: &'a Path,
    /// Gives a text with the clone's path in place of the checkout's.
    pub moved: &'a dyn Fn(&str) -> String,
    /// The levers that any variant of the trial moves.
    pub tried: &'a [Lever],
    /// The one that this run moves.
    pub lever: Option<&'a Lever>,
    /// Text to add to the agent's own instructions.
    pub rules: Option<&'a str>,
}

/// How to start one run.
#[derive(Default)]
pub struct Launch {
    /// All that follows the program's name.
    pub arguments: Vec<String>,
    /// Files to write first, by their paths in the clone.
    pub files: Vec<(PathBuf, String)>,
}

/// Why a run cannot be set up.
#[derive(Debug, thiserror::Error)]
pub enum CannotLaunch {
    /// A file of settings cannot be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// The user's settings already have the lever's value.
    #[error("your settings already have this change, so there is nothing to set it against")]
    AlreadySet,
    /// It names the flag.
    #[error("with that `{0}`, the clone would not get all your settings for the project")]
    SettingsLost(&'static str),
    /// With what to do instead.
    #[error("this change cannot be made for one run. {0}")]
    NotForOneRun(String),
}

/// The keys that lead to a setting, and its value.
pub(crate) type Override = (Vec<String>, Value);

impl Assignment<'_> {
    /// The arguments and files of this run.
    pub fn launch(&self) -> Result<Launch, CannotLaunch> {
        (self.line.headless.launch)(self)
    }

    /// The user's own settings, without those of any project.
    pub(crate) fn settings(&self) -> AgentSettings {
        (self.line.adapter.settings)(self.environment).in_general(&mut drop)
    }

    /// The folder of the user's checkout that stands for the one in which the agent starts.
    pub(crate) fn original_start(&self) -> PathBuf {
        let inside = self.start.strip_prefix(self.clone).unwrap_or("".as_ref());
        self.checkout
            .components()
            .chain(inside.components())
            .collect()
    }

    /// The user's settings, with those that hold in the checkout.
    pub(crate) fn settings_in_checkout(&self) -> AgentSettings {
        let place = Workplace {
            project: self.checkout,
            starts: &[],
        };
        (self.line.adapter.settings)(self.environment).in_project(place, &mut drop)
    }

    /// What `apply` would write to the agent's main file for this run's lever.
    pub(crate) fn overrides(&self) -> Result<Vec<Override>, CannotLaunch> {
        let Some((lever, book)) = self.lever.zip(self.line.adapter.levers) else {
            return Ok(Vec::new());
        };
        let settings = self.settings();
        let writing = book.writing(lever, &settings).map_err(|why| match why {
            NotWritten::AlreadySet => CannotLaunch::AlreadySet,
            NotWritten::ByHand(how) => CannotLaunch::NotForOneRun(how),
            NotWritten::NoSuchSetting => only_by_applying(),
        })?;
        if writing.file.id != book.main_file().id {
            return Err(only_by_applying());
        }
        let content = writing.file.content(&settings);
        let key = |segment| match segment {
            Segment::Key(key) => Some(key.to_owned()),
            // A stronger file adds to a list, and cannot change what is in it.
            Segment::Index(_) => None,
        };
        let mut overrides = Vec::new();
        for setting in &writing.settings {
            let path = locate(content, &setting.path).ok_or_else(only_by_applying)?;
            let keys: Option<Vec<String>> = path.into_iter().map(key).collect();
            overrides.push((keys.ok_or_else(only_by_applying)?, setting.value.clone()));
        }
        Ok(overrides)
    }
}

pub(crate) fn only_by_applying() -> CannotLaunch {
    CannotLaunch::NotForOneRun("Apply it, and let `tooltime compare` say what it won back.".into())
}

/// A JSON file of the clone, as it is with these values.
pub(crate) fn file_with(
    path: PathBuf,
    overrides: Vec<Override>,
) -> Result<(PathBuf, String), CannotLaunch> {
    let mut content = read::json(&path)?;
    for (keys, value) in overrides {
        let mut place = &mut content;
        for key in keys {
            if !place.is_object() {
                *place = Value::Null;
            }
            place = &mut place[key];
        }
        *place = value;
    }
    Ok((path, format!("{content:#}\n")))
}

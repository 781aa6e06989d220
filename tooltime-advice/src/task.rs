//! A task, as advice is given it.

use std::collections::BTreeMap;
use std::fmt;

use tooltime_core::{Call, TaskTrace};

/// A Task Trace, with what is known beside it.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub(crate) trace: &'a TaskTrace,
    pub(crate) project: Option<&'a str>,
    pub(crate) name: Option<&'a str>,
    pub(crate) directory: Option<&'a str>,
    commands: Option<&'a BTreeMap<u32, String>>,
}

impl<'a> Task<'a> {
    /// A task of no known project.
    pub fn new(trace: &'a TaskTrace) -> Self {
        Self {
            trace,
            project: None,
            name: None,
            directory: None,
            commands: None,
        }
    }

    /// Its project's key. Without one, no change can be applied.
    pub fn project(self, key: Option<&'a str>) -> Self {
        Self {
            project: key,
            ..self
        }
    }

    /// What to call its project. A name is part of a path, so give one only where that may be shown.
    pub fn name(self, name: Option<&'a str>) -> Self {
        Self { name, ..self }
    }

    /// The folder that its session ran in, which tells a `cd` inside the project. It is never shown.
    pub fn directory(self, directory: Option<&'a str>) -> Self {
        Self { directory, ..self }
    }

    /// For its calls that had an approval, the command or the edited path. They are matched, and never shown.
    pub fn commands(self, commands: Option<&'a BTreeMap<u32, String>>) -> Self {
        Self { commands, ..self }
    }

    pub(crate) fn command(&self, call: &Call) -> Option<&'a str> {
        self.commands?.get(&call.sequence).map(String::as_str)
    }
}

// Names and commands are content, so they stay out of logs and panic messages.
impl fmt::Debug for Task<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task")
            .field("id", &self.trace.task_id)
            .field("command_count", &self.commands.map_or(0, BTreeMap::len))
            .finish_non_exhaustive()
    }
}

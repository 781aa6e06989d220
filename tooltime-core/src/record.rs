//! One task, as it passes from where it was found to where it is shown.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::format::printable;
use crate::{
    About, DecodeError, Id, Label, Name, Named, NamedThing, ProjectName, Span, TaskTrace,
    Timestamp, line,
};

const MAX_TAG_LENGTH: usize = 64;
/// That of a folder's name.
const MAX_NAME_BYTES: usize = 1_024;

/// A Task Trace, and beside it what a trace has no room for.
#[derive(Clone, PartialEq)]
pub struct TaskRecord {
    /// The trace.
    pub trace: TaskTrace,
    /// Where it came from.
    pub provenance: Provenance,
    /// Its project's key, which every output may show.
    pub project: Option<Id>,
    /// The key of the clone that it was done in. For a project that is no clone, that is the project's key.
    pub checkout_key: Option<Id>,
    /// What people call its project. That is content, so it is shown only on request.
    pub project_name: Option<ProjectName>,
    /// The directory in which its session began.
    pub directory: Option<String>,
    /// The checkout that this directory is a worktree of, if its transcript says.
    pub checkout: Option<String>,
    /// The person or machine that it was exported for.
    pub tag: Option<String>,
    /// Each shell call's command, by sequence number. Every output shows these, so they are read only on request.
    pub commands: BTreeMap<u32, String>,
    /// For each approval that a permission rule might spare, the command or the edited path. No output shows these.
    pub asked: BTreeMap<u32, String>,
    /// What its hooks, scripts and subagents are called, in order of start. Only a transcript says.
    pub names: Vec<Named>,
    /// Its prompts, branch and title. They are read only on request, and shown only on a second one.
    pub about: Option<Box<About>>,
    /// False if its transcript stops before its end.
    pub is_over: bool,
    /// The commands that had no result yet when its transcript was read, each with when it began to run.
    pub running: Vec<(Label, Timestamp)>,
}

/// Where a task came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// The store of a host that runs Tooltime in its own process.
    Live,
    /// The store that the hooks write.
    Hook,
    /// A host's own transcript, and nothing else.
    Transcript,
    /// A file of Task Traces.
    Export,
    /// A body of Remote Export, which has no ids and no causes.
    Envelope,
}

impl TaskRecord {
    /// A task of which nothing else is known.
    pub fn new(trace: TaskTrace, provenance: Provenance) -> Self {
        Self {
            trace,
            provenance,
            project: None,
            checkout_key: None,
            project_name: None,
            directory: None,
            checkout: None,
            tag: None,
            commands: BTreeMap::new(),
            asked: BTreeMap::new(),
            names: Vec::new(),
            about: None,
            is_over: true,
            running: Vec::new(),
        }
    }

    /// The key under which changes are applied where it was done.
    pub fn place_key(&self) -> Option<&Id> {
        self.checkout_key.as_ref().or(self.project.as_ref())
    }

    /// The name of the script or subagent that went on in this span.
    pub fn name_of(&self, thing: NamedThing, span: Span) -> Option<&Name> {
        let first = self.names.partition_point(|named| named.span < span);
        let alike = self.names[first..].iter();
        let mut alike = alike.take_while(|named| named.span == span);
        Some(&alike.find(|named| named.thing == thing)?.name)
    }

    /// Whether it will still be known once its transcript is gone. Only such a task says whether it was guided.
    pub fn is_stored(&self) -> bool {
        matches!(
            self.provenance,
            Provenance::Live | Provenance::Hook | Provenance::Export
        )
    }

    /// Writes a line of an export: the trace, and what lets a pool of exports be grouped again.
    pub fn write_line(&self, out: impl Write) -> io::Result<()> {
        self.write_named_line(None, out)
    }

    /// The same, with a name for its project.
    pub fn write_named_line(
        &self,
        name: Option<&ProjectName>,
        mut out: impl Write,
    ) -> io::Result<()> {
        let line = ExportedLine {
            project_key: self.project.as_ref(),
            checkout_key: self.checkout_key.as_ref(),
            project_name: name.map(|it| it.name.as_str()),
            project_parent: name.and_then(|it| it.parent.as_deref()),
            tag: self.tag.as_deref(),
            trace: &self.trace,
        };
        serde_json::to_writer(&mut out, &line)?;
        out.write_all(b"\n")
    }

    /// Reads such a line. A label that no export could have written is left out, since every output shows it.
    pub fn from_line(json: &[u8]) -> Result<Self, DecodeError> {
        let trace = TaskTrace::from_json(json)?;
        let labels: Labels = line::decode(json).unwrap_or_default();
        let key = |label: &Value| Id::new(label.as_str()?).ok();
        let name = |label: &Value| {
            let fits = |name: &&str| (1..=MAX_NAME_BYTES).contains(&name.len());
            label.as_str().filter(fits).map(printable)
        };
        Ok(Self {
            project: key(&labels.project_key),
            checkout_key: key(&labels.checkout_key),
            project_name: name(&labels.project_name).map(|own| ProjectName {
                name: own,
                parent: name(&labels.project_parent),
            }),
            tag: labels
                .tag
                .as_str()
                .filter(|tag| is_tag(tag))
                .map(String::from),
            ..Self::new(trace, Provenance::Export)
        })
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ExportedLine<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    project_key: Option<&'a Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    checkout_key: Option<&'a Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    project_name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    project_parent: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tag: Option<&'a str>,
    #[serde(flatten)]
    trace: &'a TaskTrace,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Labels {
    project_key: Value,
    checkout_key: Value,
    project_name: Value,
    project_parent: Value,
    tag: Value,
}

// Commands, names and paths must not reach a log or a panic's message.
impl fmt::Debug for TaskRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TaskRecord")
            .field("trace", &self.trace)
            .field("provenance", &self.provenance)
            .finish_non_exhaustive()
    }
}

/// Whether this can be a [`TaskRecord::tag`]: 1 to 64 letters, digits and `._-@`.
pub fn is_tag(text: &str) -> bool {
    let is_allowed = |c: char| c.is_alphanumeric() || "._-@".contains(c);
    (1..=MAX_TAG_LENGTH).contains(&text.chars().count()) && text.chars().all(is_allowed)
}

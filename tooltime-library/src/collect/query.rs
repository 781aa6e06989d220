//! Which tasks a caller wants.

use std::path::PathBuf;

use tooltime_agents::{Period, adapter};
use tooltime_analysis::figures::main_model;
use tooltime_core::{Agent, Id, Key, Millis, TaskRecord, TaskTrace, Timestamp};
use tooltime_detect::Thresholds;
use tooltime_store::ProjectFolder;

use crate::process_key;

/// What to collect.
#[derive(Clone)]
pub struct Query {
    /// Where to look.
    pub places: Places,
    /// Files of tasks that `apply` kept, to read as well.
    pub baselines: Vec<PathBuf>,
    /// Whose tasks.
    pub projects: Projects,
    /// Only these hosts, unless it is empty. `other` stands for all that this release does not know.
    pub hosts: Vec<Agent>,
    /// Only the session whose id starts with this.
    pub session: Option<String>,
    /// Whether to read no other session's transcript, so that the tasks which a fork shares with one count as its own.
    pub reads_session_alone: bool,
    /// Only tasks whose main model has this text in its name, in any letter case.
    pub model: Option<String>,
    /// Only tasks that started from then on.
    pub since: Option<Timestamp>,
    /// Only tasks that started before then.
    pub until: Option<Timestamp>,
    /// How much to read.
    pub depth: Depth,
    /// Whether to read each task's prompts, branch and title.
    pub keeps_prompts: bool,
    /// For the detectors, in the tasks of transcripts.
    pub thresholds: Thresholds,
    /// The session that asks, if a host runs Tooltime in its own process.
    pub live: Option<LiveSession>,
    /// Reads only the newest transcripts of each host, up to about this many bytes of them.
    pub newest_bytes: Option<u64>,
    /// How many threads read. 0 stands for one a core.
    pub threads: usize,
    /// Makes the Local Fingerprints of the calls in transcripts.
    pub key: Key,
}

/// Where to look for tasks.
#[derive(Clone)]
pub enum Places {
    /// The stores, and each agent's folders.
    Usual,
    /// These files and folders.
    Given(Vec<PathBuf>),
    /// One folder of a store, whichever project it is of.
    StoreFolder(ProjectFolder),
}

/// A session that records its own tasks.
#[derive(Clone)]
pub struct LiveSession {
    /// Its id.
    pub id: Id,
    /// When it began to record. What its transcript has beyond that is still running, or was not to be recorded.
    pub began: Timestamp,
    /// Its tasks that are still on their way to the store.
    pub unsaved: Vec<TaskRecord>,
}

/// Whose tasks to collect.
#[derive(Clone, PartialEq, Eq)]
pub enum Projects {
    /// The working directory's project, or all that given paths hold.
    This,
    /// Every project.
    All,
    /// Those with this folder name, this path, or a key that starts so.
    Named(String),
}

/// How much a caller needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Stores, exports and envelopes, and no transcript.
    StoredOnly,
    /// Transcripts too, but not what only advice needs of them: names, and what was asked about.
    Figures,
    /// Transcripts too.
    Traces,
    /// With the text of their commands.
    Commands,
}

impl Depth {
    /// Transcripts, with or without their commands.
    pub fn showing(commands: bool) -> Self {
        if commands {
            Self::Commands
        } else {
            Self::Traces
        }
    }
}

/// Every task of the working directory's project, without commands or Local Fingerprints.
impl Default for Query {
    fn default() -> Self {
        Self {
            places: Places::Usual,
            baselines: Vec::new(),
            projects: Projects::This,
            hosts: Vec::new(),
            session: None,
            reads_session_alone: false,
            model: None,
            since: None,
            until: None,
            depth: Depth::Traces,
            keeps_prompts: false,
            thresholds: Thresholds::default(),
            live: None,
            newest_bytes: None,
            threads: 0,
            key: process_key().without_fingerprints(),
        }
    }
}

impl Query {
    /// The files and folders that it names.
    pub fn given_paths(&self) -> &[PathBuf] {
        match &self.places {
            Places::Given(paths) => paths,
            Places::Usual | Places::StoreFolder(_) => &[],
        }
    }

    pub(crate) fn allows_host(&self, host: Agent) -> bool {
        let known = adapter(host).map_or(Agent::OTHER, |_| host);
        self.hosts.is_empty() || self.hosts.contains(&known)
    }

    /// A task wholly outside this period is outside the range, and no copy of one inside it either.
    pub(crate) fn surroundings(&self) -> Period {
        // A suspend can part the halves of a task by days.
        const MARGIN: Millis = Millis::from_days(7);
        Period {
            first: self.since.unwrap_or_default() - MARGIN,
            last: self.until.unwrap_or(Timestamp::from_unix_millis(i64::MAX)) + MARGIN,
        }
    }

    pub(crate) fn allows(&self, trace: &TaskTrace) -> bool {
        self.allows_host(trace.host)
            && self
                .session
                .as_ref()
                .is_none_or(|id| trace.session_id.as_str().starts_with(id))
            && self.since.is_none_or(|since| trace.started_at >= since)
            && self.until.is_none_or(|until| trace.started_at < until)
            && self.model.as_ref().is_none_or(|text| {
                let name = main_model(trace).map(|name| name.as_str().to_lowercase());
                name.is_some_and(|name| name.contains(&text.to_lowercase()))
            })
    }
}

//! Which tasks a caller wants.

use std::path::PathBuf;

use tooltime_core::{Agent, Key, Millis, TaskTrace, Timestamp};
use tooltime_detect::Thresholds;
use tooltime_history::{Options, Period};

/// What to collect.
#[derive(Clone)]
pub struct Query {
    /// Files and folders to read in place of the usual ones.
    pub paths: Vec<PathBuf>,
    /// Files of tasks that `apply` kept, to read as well.
    pub baselines: Vec<PathBuf>,
    /// Whose tasks.
    pub projects: Projects,
    /// Only these hosts, unless it is empty.
    pub hosts: Vec<Agent>,
    /// Only the session whose id starts with this.
    pub session: Option<String>,
    /// Only tasks that started from then on.
    pub since: Option<Timestamp>,
    /// Only tasks that started before then.
    pub until: Option<Timestamp>,
    /// How much to read.
    pub depth: Depth,
    /// For the detectors, in the tasks of transcripts.
    pub thresholds: Thresholds,
    /// How many calls of a transcript's task are kept. Later ones count only in its totals.
    pub max_calls: usize,
    /// A store's folder that the caller reads itself. See [`not_among`](crate::collect::not_among).
    pub skip_store_folder: Option<PathBuf>,
    /// Reads only the newest transcripts of each host, up to about this many bytes of them.
    pub newest_bytes: Option<u64>,
    /// How many threads read. 0 stands for one a core.
    pub threads: usize,
    /// Makes the Local Fingerprints of the calls in transcripts.
    pub key: Key,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Stores, exports and envelopes, and no transcript.
    StoredOnly,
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

impl Query {
    /// Every task of the working directory's project, without commands.
    pub fn new(key: Key) -> Self {
        Self {
            paths: Vec::new(),
            baselines: Vec::new(),
            projects: Projects::This,
            hosts: Vec::new(),
            session: None,
            since: None,
            until: None,
            depth: Depth::Traces,
            thresholds: Thresholds::default(),
            max_calls: Options::MAX_CALLS,
            skip_store_folder: None,
            newest_bytes: None,
            threads: 0,
            key,
        }
    }

    pub(crate) fn allows_host(&self, host: Agent) -> bool {
        self.hosts.is_empty() || self.hosts.contains(&host)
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
    }
}

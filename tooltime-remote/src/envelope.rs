//! The body of a request.

use serde::Serialize;
use serde_json::json;
use tooltime_core::{Agent, Id, TaskTrace, Timestamp};

use crate::RemoteTrace;
use crate::protocol::SCHEMA_VERSION;

pub(crate) const TYPE: &str = "pi-tooltime.task-trace";

/// The body of one Remote Export request: a Remote Trace, and when it was sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Envelope {
    #[cfg_attr(feature = "schema", schemars(extend("const" = SCHEMA_VERSION)))]
    schema_version: u8,
    #[cfg_attr(feature = "schema", schemars(extend("const" = TYPE)))]
    r#type: &'static str,
    #[cfg_attr(feature = "schema", schemars(with = "crate::forms::Timestamp"))]
    sent_at: Timestamp,
    trace: RemoteTrace,
}

impl Envelope {
    /// The largest body that [`Envelope::decode`] reads: 8 MiB.
    pub const MAX_BYTES: usize = 8 << 20;

    /// Takes from the trace what may leave the machine. Calls beyond the first 5,000 count as dropped.
    pub fn new(trace: &TaskTrace, sent_at: Timestamp) -> Self {
        Self::around(RemoteTrace::new(trace), sent_at)
    }

    pub(crate) fn around(trace: RemoteTrace, sent_at: Timestamp) -> Self {
        Self {
            schema_version: SCHEMA_VERSION,
            r#type: TYPE,
            sent_at,
            trace,
        }
    }

    /// Its Remote Trace.
    pub fn trace(&self) -> &RemoteTrace {
        &self.trace
    }

    /// A Task Trace for reports.
    ///
    /// An envelope has no ids, so the task and its session are both named by a hash of the Remote Trace.
    /// A trace that was delivered twice gets the same ids, whenever it was sent.
    pub fn to_task_trace(&self) -> TaskTrace {
        let id = Id::hash(&self.trace.canonical_json());
        let mut line = json!(self.trace);
        line["taskId"] = json!(id);
        line["sessionId"] = json!(id);
        // A stored line with no host is Pi's, but any host can send an envelope.
        line["host"] = json!(Agent::OTHER);
        TaskTrace::from_json(line.to_string().as_bytes())
            .expect("a Remote Trace with ids is a stored line")
    }
}

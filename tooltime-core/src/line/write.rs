//! Writes a line.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{SCHEMA_VERSION, UNKNOWN};
use crate::{Mode, Origin, Outcome, TaskTrace, Timing};

impl Serialize for TaskTrace {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut line = Fields(serializer.serialize_map(None)?);
        line.always("schemaVersion", &SCHEMA_VERSION)?;
        line.always("taskId", &self.task_id)?;
        line.always("sessionId", &self.session_id)?;
        line.always("startedAt", &self.started_at)?;
        line.always("completedAt", &self.completed_at)?;
        line.always("outcome", &self.outcome_word())?;
        line.always("mode", &self.mode_word())?;
        line.unless_empty("intent", &self.intent)?;
        line.unless_empty("policyVersion", &self.policy_version)?;
        line.always("injectedRuleIds", &self.injected_rule_ids)?;
        line.always("taskWallMs", &self.task_wall_ms)?;
        line.always("toolWallMs", &self.tool_wall_ms)?;
        line.always("toolCallMs", &self.tool_call_ms)?;
        line.always("suspectedWasteMs", &self.suspected_waste_ms)?;
        line.always("calls", &self.calls)?;
        line.always("findings", &self.findings)?;
        line.always("droppedCallCount", &self.dropped_call_count)?;
        line.unless_empty("droppedFailureCount", &self.dropped_failure_count)?;
        line.unless_empty("split", &self.causes.map(|causes| causes.split()))?;
        line.unless_empty("arm", &self.arm)?;
        line.always("host", &self.host)?;
        line.unless_empty("hostVersion", &self.host_version)?;
        line.unless_empty("turns", &self.turn_spans())?;
        line.unless_empty("waits", &self.waits())?;
        line.unless_empty("causes", &self.causes)?;
        if self.origin != Origin::Prompt {
            line.always("origin", &self.origin)?;
        }
        line.unless_empty("permissionMode", &self.permission_mode)?;
        line.unless_empty("modelTurns", &self.model_turns)?;
        line.unless_empty("otherTokens", &self.other_tokens)?;
        line.unless_empty("pauses", &self.pauses)?;
        line.unless_empty("subagents", &self.subagents)?;
        line.unless_empty("unfinishedCallCount", &self.unfinished_call_count)?;
        line.unless_empty("reviewMs", &self.causes.unwrap_or_default().review_ms)?;
        line.unless_empty("clockStepped", &self.clock_stepped)?;
        line.unless_empty("boundedTurns", &self.bounded_turns)?;
        line.0.end()
    }
}

impl TaskTrace {
    /// Its outcome as it is stored and shown.
    pub fn outcome_word(&self) -> &'static str {
        self.outcome.map_or(UNKNOWN, Outcome::as_str)
    }

    /// Its mode as it is stored and shown.
    pub fn mode_word(&self) -> &'static str {
        self.mode.map_or(UNKNOWN, Mode::as_str)
    }
}

/// The keys of a call that say how its time is known.
pub(crate) fn write_timing<S: Serializer>(
    timing: &Timing,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut keys = Fields(serializer.serialize_map(None)?);
    if *timing != Timing::Measured {
        keys.always("inferred", &true)?;
        keys.always("timing", timing)?;
    }
    keys.0.end()
}

struct Fields<M>(M);

impl<M: SerializeMap> Fields<M> {
    fn always(&mut self, key: &str, value: &impl Serialize) -> Result<(), M::Error> {
        self.0.serialize_entry(key, value)
    }

    fn unless_empty<T: Serialize + Default + PartialEq>(
        &mut self,
        key: &str,
        value: &T,
    ) -> Result<(), M::Error> {
        if *value == T::default() {
            return Ok(());
        }
        self.always(key, value)
    }
}

//! What is known of a task's calls beyond the recorder's events, and goes into its record when it ends.

use rustc_hash::FxHashMap;
use tooltime_core::{
    About, Evidence, Millis, ModelName, Named, NamedThing, Origin, Span, TaskRecord, script_of,
};

use super::subagent::SubagentWords;
use crate::ReadOptions;

/// A quicker script is never worth a change, so its name is not looked for.
const SHORTEST_NAMED_RUN: Millis = Millis::new(1_000);

#[derive(Default)]
pub(crate) struct Beside {
    /// Each call's command, or the path that it edits, by its order of arrival.
    pub subjects: FxHashMap<usize, Box<str>>,
    /// The subagents that ran inside calls, by the same.
    pub subagents: FxHashMap<usize, SubagentWords>,
    /// The subagent whose work the whole task is, if it is a background one.
    pub own_subagent: SubagentWords,
    pub hooks: Vec<Named>,
    pub about: About,
}

impl Beside {
    pub(super) fn add_to(
        mut self,
        record: &mut TaskRecord,
        evidence: &Evidence,
        options: &ReadOptions,
    ) {
        record.names = std::mem::take(&mut self.hooks);
        if options.keep_prompts {
            record.about = Some(std::mem::take(&mut self.about).into());
        }
        self.add_subagents(record, evidence);
        for (call, seen) in record.trace.calls.iter().zip(&evidence.calls) {
            let Some(subject) = self.subjects.remove(&seen.arrival) else {
                continue;
            };
            let may_matter = call.run_time() >= SHORTEST_NAMED_RUN || call.process_ms.is_some();
            if let Some(label) = call.label.filter(|&label| label.is_shared())
                && options.is_for_advice
                && may_matter
                && let Some(name) = script_of(&subject, label, &options.key)
            {
                record.names.push(Named {
                    thing: NamedThing::Script,
                    span: call.span(),
                    name,
                });
            }
            if options.is_for_advice && call.approval.is_some() {
                record.asked.insert(call.sequence, subject.to_string());
            }
            if options.keep_commands && call.label.is_some() {
                record.commands.insert(call.sequence, subject.into());
            }
        }
        record.trace.subagents.sort_by_key(|subagent| subagent.span);
        record.names.sort_by_key(|named| named.span);
    }

    fn add_subagents(&self, record: &mut TaskRecord, evidence: &Evidence) {
        let is_background = record.trace.origin == Origin::Background;
        if !is_background && self.subagents.is_empty() {
            return;
        }
        // The first model that answered inside each call, and outside any.
        let mut models = FxHashMap::<Option<u32>, ModelName>::default();
        for turn in record.trace.model_turns.iter().rev() {
            models.extend(turn.model.clone().map(|model| (turn.parent, model)));
        }
        if is_background {
            let whole = Span::new(Millis::ZERO, record.trace.task_wall_ms);
            self.own_subagent.note(whole, models.remove(&None), record);
        }
        for (index, seen) in evidence.calls.iter().enumerate() {
            let call = &record.trace.calls[index];
            if let Some(words) = self.subagents.get(&seen.arrival)
                && call.run_time() > Millis::ZERO
            {
                let model = models.remove(&Some(call.sequence));
                words.note(call.run_span(), model, record);
            }
        }
    }
}

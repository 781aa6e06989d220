//! What a host says of a subagent, beside its work.

use compact_str::CompactString;
use tooltime_core::{ModelName, Named, NamedThing, Span, Subagent, SubagentType, TaskRecord};

/// The host's own words. Each is empty where it has none.
#[derive(Clone, Default)]
pub(crate) struct SubagentWords {
    pub r#type: CompactString,
    pub model: CompactString,
}

impl SubagentWords {
    /// Notes its run in a task. `model` is that of its turns, if those are recorded.
    pub(crate) fn note(&self, span: Span, model: Option<ModelName>, record: &mut TaskRecord) {
        let r#type = SubagentType::of(&self.r#type);
        if r#type == Some(SubagentType::Custom) {
            record.names.push(Named {
                thing: NamedThing::Subagent,
                span,
                name: self.r#type.as_str().into(),
            });
        }
        record.trace.subagents.push(Subagent {
            span,
            r#type,
            model: model.or_else(|| ModelName::of(&self.model)),
        });
    }
}

//! Efficiency Findings, as a trace holds them.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::{Confidence, FindingCode, Millis};

/// Efficiency Finding: evidence, and never proof, that some calls were avoidable.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// What was seen.
    pub code: FindingCode,
    /// How much weight it carries.
    pub confidence: Confidence,
    /// The calls that it refers to.
    pub call_sequences: Vec<u32>,
    /// The union of their Tool Spans.
    pub suspected_waste_ms: Millis,
    /// Model time of the turns that made only these calls. It is never added to the suspected time.
    pub round_trip_ms: Option<Millis>,
}

impl Finding {
    /// A finding with no round-trip time.
    pub fn new(
        code: FindingCode,
        confidence: Confidence,
        call_sequences: Vec<u32>,
        suspected: Millis,
    ) -> Self {
        Self {
            code,
            confidence,
            call_sequences,
            suspected_waste_ms: suspected,
            round_trip_ms: None,
        }
    }
}

// `signature` and `guidanceId` follow from the code, so no stored line can make them disagree with it.
impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer
            .serialize_struct("Finding", 6 + usize::from(self.round_trip_ms.is_some()))?;
        fields.serialize_field("code", &self.code)?;
        fields.serialize_field("signature", &self.code)?;
        fields.serialize_field("confidence", &self.confidence)?;
        fields.serialize_field("callSequences", &self.call_sequences)?;
        fields.serialize_field("suspectedWasteMs", &self.suspected_waste_ms)?;
        fields.serialize_field("guidanceId", &self.code.rule())?;
        if let Some(round_trip) = &self.round_trip_ms {
            fields.serialize_field("roundTripMs", round_trip)?;
        }
        fields.end()
    }
}

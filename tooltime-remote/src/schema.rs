//! The envelope's JSON Schema.

use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::Envelope;

/// The JSON Schema (draft 2020-12) of what [`Envelope::decode`] accepts.
///
/// The decoder also limits the size, and refuses a repeated key, a day that its month does not have, and a
/// time after the start of 9999.
pub fn envelope_schema() -> Value {
    SchemaSettings::draft2020_12()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<Envelope>()
        .into()
}

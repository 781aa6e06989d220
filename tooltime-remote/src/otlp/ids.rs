//! Trace and span ids that are hashes, so that exporting a task again gives the same ones.

use sha2::{Digest, Sha256};

use super::wire::Ids;

/// The task's own span. The others are numbered from 1.
pub(super) const TASK: u64 = 0;

pub(super) struct IdSource([u8; 32]);

impl IdSource {
    pub(super) fn new(identity: &str) -> Self {
        Self(Sha256::digest(identity).into())
    }

    pub(super) fn task(&self) -> Ids {
        Ids {
            parent_span_id: None,
            ..self.child(TASK, TASK)
        }
    }

    pub(super) fn child(&self, parent: u64, number: u64) -> Ids {
        Ids {
            trace_id: const_hex::encode(&self.0[..16]),
            span_id: self.span_id(number),
            parent_span_id: Some(self.span_id(parent)),
        }
    }

    fn span_id(&self, number: u64) -> String {
        const_hex::encode(
            &Sha256::new_with_prefix(self.0)
                .chain_update(number.to_be_bytes())
                .finalize()[..8],
        )
    }
}

//! Codex. It adds a hook's text again even where the context holds it, so forks need care.

use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use tooltime_core::{Agent, Id};

use super::Host;

/// How much of a transcript a hook may read while Codex waits.
const HEAD_BYTES: usize = 1 << 20;

pub(super) const HOST: Host = Host {
    agent: Agent::Codex,
    // One unknown key voids the whole output.
    keeps_own_keys: false,
    project_variable: None,
    forked_from: |transcript| forked_from(&head(transcript)),
    has_inherited,
    if_never_run: "Codex skips hooks, without a word, until you trust them. Start `codex` and review them when \
                   it asks, or in its /hooks.",
};

/// A subagent may be given all of its parent's turns, the last few or none. Its transcript starts with the copy.
fn has_inherited(transcript: &Path, text: &str) -> bool {
    let head = head(transcript);
    let in_json = serde_json::to_string(text).unwrap_or_default();
    let may_hold_it =
        head.len() == HEAD_BYTES || memchr::memmem::find(&head, in_json.as_bytes()).is_some();
    may_hold_it && forked_from(&head).is_some()
}

fn forked_from(head: &[u8]) -> Option<Id> {
    #[derive(Deserialize)]
    struct FirstRecord {
        payload: SessionMeta,
    }
    #[derive(Deserialize)]
    struct SessionMeta {
        forked_from_id: Id,
    }
    let first = serde_json::Deserializer::from_slice(head)
        .into_iter::<FirstRecord>()
        .next()?;
    Some(first.ok()?.payload.forked_from_id)
}

fn head(transcript: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    if let Ok(text) = tooltime_history::open_text(transcript) {
        let _ = text.take(HEAD_BYTES as u64).read_to_end(&mut head);
    }
    head
}

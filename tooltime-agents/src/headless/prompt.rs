//! A past session's first prompt. It is content, and is read only to be given to an agent again.

use std::io;
use std::ops::ControlFlow::{Break, Continue};

use tooltime_core::Timestamp;

use crate::lines::content::texts;
use crate::lines::json::Json;
use crate::lines::records;
use crate::{Transcript, adapter};

/// What a session began with.
#[derive(Default)]
pub struct FirstPrompt {
    /// When it was sent. `None` until one is found.
    pub at: Option<Timestamp>,
    /// Its words.
    pub text: String,
    /// Whether it also had an image or another attachment.
    pub has_attachment: bool,
    /// The commit that was checked out, if the agent notes that.
    pub commit: Option<String>,
}

impl FirstPrompt {
    /// Takes a message's content as the prompt, without the blocks that the host has added.
    pub(crate) fn take(&mut self, record: Json<'_>, content: Json<'_>, added: &[&str]) {
        let mut blocks: Vec<_> = texts(content).filter_map(Json::text).collect();
        blocks.retain(|block| {
            !added
                .iter()
                .any(|start| block.trim_start().starts_with(start))
        });
        self.text = blocks.join("\n");
        self.has_attachment |= content.items().any(|block| !block.get("text").exists());
        self.at = Some(record.get("timestamp").instant().unwrap_or_default());
    }
}

impl Transcript {
    /// What its session began with, if somebody typed anything.
    pub fn first_prompt(&self) -> io::Result<Option<FirstPrompt>> {
        let Some(headless) = adapter(self.agent).and_then(|adapter| adapter.headless) else {
            return Ok(None);
        };
        let (mut records, mut prompt) = (records::open(&self.path)?, FirstPrompt::default());
        let mut visit = |record: Json<'_>| {
            (headless.first_prompt)(record, &mut prompt);
            if prompt.at.is_some() {
                Break(())
            } else {
                Continue(())
            }
        };
        while records.next_line(&mut visit)?.is_continue() {}
        Ok(prompt.at.is_some().then_some(prompt))
    }
}

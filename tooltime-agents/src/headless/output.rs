//! What an agent says about a run, beyond what its tasks hold.

use std::ops::ControlFlow::Continue;
use std::path::Path;

use super::Headless;
use crate::lines::records;

/// What an agent's output and transcripts say about one run.
#[derive(Default)]
pub struct Heard {
    /// How many calls the host refused.
    pub refused_count: u64,
    /// Whether its last step was to answer. Its process may live on for a command in the background.
    pub has_answered: bool,
    /// The error that the run ended with, and the agent's words for it, which are content.
    pub error: Option<(Trouble, String)>,
}

/// What kind of error a run ended with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// The provider takes no more requests for now.
    UsageLimit,
    /// It does not know the user.
    SignIn,
    /// Anything else.
    Other,
}

impl Headless {
    /// Adds what one file says. One that cannot be read says nothing.
    pub fn listen(&self, file: &Path, heard: &mut Heard) {
        let Ok(mut records) = records::open(file) else {
            return;
        };
        while let Ok(Continue(())) = records.next_line::<()>(|record| {
            (self.hear)(record, heard);
            Continue(())
        }) {}
    }
}

impl Heard {
    /// Providers agree on the status codes, and on little else.
    pub(crate) fn fail(&mut self, message: &str) {
        let lower = message.to_lowercase();
        let has_status = |status| {
            lower
                .split(|it: char| !it.is_alphanumeric())
                .any(|word| word == status)
        };
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        let trouble = if has_status("429")
            || says(&["usage limit", "rate limit", "quota", "credit balance"])
        {
            Trouble::UsageLimit
        } else if has_status("401") || says(&["not logged in", "api key"]) {
            Trouble::SignIn
        } else {
            Trouble::Other
        };
        self.error = Some((trouble, message.into()));
    }
}

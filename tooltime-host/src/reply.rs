//! Answers that arrive from another thread.

use tooltime_core::Mode;

/// What the host should show, save or send.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// Text for the user. It may be empty.
    pub text: String,
    /// Warnings for the user, each to be shown by itself.
    pub warnings: Vec<String>,
    /// A mode to save with the conversation, and to give back to [`Setup::saved_mode`](crate::Setup::saved_mode).
    pub save_mode: Option<Mode>,
    /// A prompt to send to the model as a task of its own. That task is neither traced nor coached.
    pub model_prompt: Option<String>,
}

impl Reply {
    pub(crate) fn text(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    pub(crate) fn warning(warning: impl Into<String>) -> Self {
        Self {
            warnings: vec![warning.into()],
            ..Self::default()
        }
    }
}

/// Work that has started in the background. Send it to a thread that may block, and wait there.
#[must_use = "the reply comes from `wait`"]
pub struct Pending(Box<dyn FnOnce() -> Reply + Send>);

impl Pending {
    pub(crate) fn new(wait: impl FnOnce() -> Reply + Send + 'static) -> Self {
        Self(Box::new(wait))
    }

    /// Blocks until the work is done. If the disk hangs, it gives up with a warning.
    pub fn wait(self) -> Reply {
        self.0()
    }
}

impl From<Reply> for Pending {
    fn from(reply: Reply) -> Self {
        Self::new(|| reply)
    }
}

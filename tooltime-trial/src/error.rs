//! Why a trial cannot begin or go on.

use std::io;
use std::process::ExitStatus;

use tooltime_agents::headless::{CannotLaunch, Trouble};

/// Why a trial cannot begin or go on. No message holds a prompt, or anything that an agent or a command wrote.
#[derive(thiserror::Error, Debug)]
#[allow(missing_docs, reason = "each message says what its variant means")]
pub enum Error {
    #[error("this folder is in no Git repository. A trial runs in clones of one")]
    NoRepository,
    #[error("a trial needs `git`, which cannot be run: {0}")]
    NoGit(io::Error),
    #[error("`git {command}` failed: {message}")]
    Git { command: String, message: String },
    #[error("the repository has no commit `{0}`")]
    NoCommit(String),
    #[error("the commit lacks the folder that the agent is to start in")]
    NoStart,
    #[error("the temporary folder lies inside your checkout. Set TMPDIR to another")]
    SiteInCheckout,
    #[error(
        "the project's settings name your checkout, and the clone's path would have a space. Set TMPDIR to a folder with none"
    )]
    SpaceInSite,
    #[error("the trial's copy cannot be written: {0}")]
    Io(io::Error),
    #[error(
        "a file of settings or instructions is a link that leads out of the clone, so a trial cannot change it"
    )]
    LinkOutOfClone,
    #[error("`{0}` was not found. Install it, or give its path in --agent")]
    NoProgram(String),
    #[error("{0} is given `{1}`, so it would not read the guidance")]
    SkipsInstructions(&'static str, &'static str),
    #[error(transparent)]
    CannotLaunch(#[from] CannotLaunch),
    #[error(transparent)]
    Guidance(#[from] tooltime_library::settings::Error),

    #[error("its transcript is gone, and Tooltime stores no prompt")]
    NoTranscript,
    #[error(
        "it is not its session's first prompt, and so leans on what was said before. Write it out for --prompt-file"
    )]
    NotFirst,
    #[error(
        "a trial cannot run {agent}. To try the task in another agent, write it out for --prompt-file"
    )]
    OtherHost { agent: &'static str },
    #[error("its prompt has an image or another attachment, which a trial cannot send")]
    Attachment,

    #[error("--prepare failed ({status})")]
    Prepare { status: ExitStatus, said: Said },
    #[error(
        "--check names a command that cannot be run. If the agent is to make it, begin with `test -x FILE &&`"
    )]
    CheckCannotRun { said: Said },
    #[error("{agent} ended before it did any work{}", cause(*trouble))]
    NoWork {
        agent: &'static str,
        trouble: Trouble,
        said: Said,
    },
    #[error("the provider's usage limit is reached")]
    UsageLimit { said: Said },
    #[error("the trial was interrupted")]
    Interrupted,
}

/// The last words of an agent or a command. They are content, so `Debug` hides them.
pub struct Said(pub(crate) String);

impl Said {
    /// The words. Show them only on a terminal.
    pub fn reveal(&self) -> &str {
        self.0.trim()
    }
}

// With `#[from]` it would also be the source, and be printed twice.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl std::fmt::Debug for Said {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Said(..)")
    }
}

impl Error {
    /// What the agent or the command said last. Show it only on a terminal.
    pub fn last_words(&self) -> Option<&str> {
        match self {
            Self::Prepare { said, .. }
            | Self::CheckCannotRun { said }
            | Self::NoWork { said, .. }
            | Self::UsageLimit { said } => Some(said.reveal()),
            _ => None,
        }
    }
}

fn cause(trouble: Trouble) -> &'static str {
    match trouble {
        Trouble::SignIn => ", since it is not signed in",
        Trouble::UsageLimit | Trouble::Other => {
            ". Check its flags. On a terminal, its own words are shown"
        }
    }
}

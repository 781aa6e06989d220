//! What detectors need beyond a Task Trace. It lives only until the task closes, and cannot be serialised.

use crate::{Digest, Ending, Millis};

/// The evidence of one task.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// One entry for each of the trace's calls, in the same order.
    pub calls: Vec<CallEvidence>,
    /// The model time of each turn, those of subagents included.
    pub turns: Vec<Millis>,
    /// When the user spoke during the task, and so may have changed anything.
    pub user_input: Vec<Millis>,
}

/// The evidence of one call. Equal digests mean equal content, and an absent one equals nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct CallEvidence {
    /// The whole call.
    pub identity: Option<Digest>,
    /// The command without its output filters.
    pub unfiltered: Option<Digest>,
    /// For a full test suite, its runner and directory.
    pub suite: Option<Digest>,
    /// For a call that only reads one file, that file.
    pub file: Option<Digest>,
    /// For a wait, what it waits on, whatever the delay.
    pub wait: Option<Digest>,
    /// Whether it is a script that sleeps between its steps.
    pub sleeps: bool,
    /// Whether it failed with words that say that an edit did not fit its file.
    pub missed_its_text: bool,
    /// Whether all that it changes is build output.
    pub build: bool,
    /// Whether a change could only come from a program whose work is unknown, such as the project's own script.
    pub opaque: bool,
    /// Whether it makes a commit, or pushes one.
    pub commits: bool,
    /// Whether it has several steps that could each take long, so that its time and its failure may be any one's.
    pub chained: bool,
    /// Whether it only shows files or text, as `cat` and `ls` do. A long time is then not its own.
    pub instant: bool,
    /// The command has a loop.
    pub loops: bool,
    /// Whether its output goes through a filter, such as `| grep`.
    pub filtered: bool,
    /// The lines that it keeps, if its only filter is a plain `head` or `tail`.
    pub excerpt: Option<Excerpt>,
    /// For a search, how much it walks through.
    pub reach: Reach,
    /// Whether it writes in the temporary directory, which is no mutation.
    pub writes_scratch: bool,
    /// Whether it runs in the temporary directory or names a path there, so that such a write may alter it.
    pub uses_scratch: bool,
    /// The turn that asked for it, as an index into [`Evidence::turns`].
    pub turn: Option<usize>,
    /// How it ended.
    pub ending: Ending,
    /// Whether only an upper bound of its time is known.
    pub bounded_only: bool,
    /// How many calls the recorder had been told of before this one.
    pub arrival: usize,
}

/// A number of lines from one end of a command's output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excerpt {
    /// The first lines.
    Head(u32),
    /// The last lines.
    Tail(u32),
}

/// How much a search walks through, judged from the text of its paths. The widest comes last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Only the files that it names.
    #[default]
    Files,
    /// The first few levels of a folder.
    Shallow,
    /// One folder that somebody chose.
    Folder,
    /// A folder that holds the project, a neighbour of such a folder or of the project, or one near the disk's top.
    Wide,
}

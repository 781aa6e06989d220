//! What a task was about, in the user's own words.

/// Content that is read from a transcript on request, and never stored. So it has no `Debug` and no `Serialize`.
#[derive(Clone, Default, PartialEq)]
pub struct About {
    /// What the user typed: the prompt that began the task, and those that steered it.
    pub prompts: Vec<String>,
    /// The branch that was checked out.
    pub branch: Option<String>,
    /// The title of its session.
    pub title: Option<String>,
}

impl About {
    /// All its texts.
    pub fn texts(&self) -> impl Iterator<Item = &String> {
        self.names().chain(&self.prompts)
    }

    /// The title and the branch.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.title.iter().chain(&self.branch)
    }
}

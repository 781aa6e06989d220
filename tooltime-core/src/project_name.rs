//! What people call a project.

/// A project's name. It has no `Debug`, since it is part of a path or of an address.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProjectName {
    /// That of its repository, or of its folder.
    pub name: String,
    /// The repository's owner, or the folder above. It tells two projects of one name apart.
    pub parent: Option<String>,
}

impl ProjectName {
    /// Such as `acme/cli`.
    pub fn in_full(&self) -> String {
        match &self.parent {
            Some(parent) => format!("{parent}/{}", self.name),
            None => self.name.clone(),
        }
    }

    /// Whether the word is this name, short or in full, in any letter case.
    pub fn answers_to(&self, word: &str) -> bool {
        [self.name.to_lowercase(), self.in_full().to_lowercase()].contains(&word.to_lowercase())
    }
}

impl From<&str> for ProjectName {
    fn from(name: &str) -> Self {
        Self {
            name: name.into(),
            parent: None,
        }
    }
}

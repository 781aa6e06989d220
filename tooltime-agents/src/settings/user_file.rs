//! The user's own files, which hold for every project. A lever is written to one of them.

use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;
use tooltime_core::AgentSettings;

use crate::{ADAPTERS, Environment};

/// One such file. The record of a change holds its `id`, and no path.
#[derive(Clone, Copy)]
pub struct UserFile {
    pub(crate) id: &'static str,
    /// Its name in the agent's folder.
    pub name: &'static str,
    pub(crate) folder: fn(&Environment) -> PathBuf,
    /// How it is written.
    pub syntax: Syntax,
}

/// How a file of settings is written.
#[derive(Clone, Copy)]
pub enum Syntax {
    /// Strict JSON.
    Json,
    /// TOML.
    Toml,
}

impl UserFile {
    /// Where this user has it.
    pub fn path(self, environment: &Environment) -> PathBuf {
        (self.folder)(environment).join(self.name)
    }

    /// What it holds. A file that is missing holds null.
    pub(crate) fn content(self, settings: &AgentSettings) -> &Value {
        settings.own.get(self.id).unwrap_or(&Value::Null)
    }
}

impl Serialize for UserFile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id)
    }
}

impl<'de> Deserialize<'de> for UserFile {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = String::deserialize(deserializer)?;
        let books = ADAPTERS.iter().filter_map(|adapter| adapter.levers);
        let found = books.flat_map(|book| book.files).find(|file| file.id == id);
        found
            .copied()
            .ok_or_else(|| de::Error::custom("expected the id of a user's file"))
    }
}

//! One value in a file of settings, and the way to it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tooltime_core::{Id, ModelName};

use super::hooks::command_line;
use super::read::items;

/// A value, and where it goes.
pub struct Setting {
    /// From the top of the file. It ends in a key.
    pub path: Vec<Step>,
    /// A number, a boolean or a short text.
    pub value: Value,
}

/// One step of the way to a setting. It goes on record, so of the user's text it holds at most a provider's or model's name.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    /// A fixed key, or a model's name. It is made if it is missing.
    Key(String),
    /// A key that the user chose, such as a server's name, by its digest.
    Named(Id),
    /// Among an event's hooks, the one whose command has this digest. Its position may change.
    Hook(Id),
}

/// One step from a container to what it holds, in a file as it is now.
#[derive(Clone, Copy)]
pub enum Segment<'a> {
    /// Into an object or a table.
    Key(&'a str),
    /// Into a list.
    Index(usize),
}

impl Step {
    pub(crate) fn keys(keys: &[&str]) -> Vec<Self> {
        keys.iter().map(|&key| Self::Key(key.into())).collect()
    }
}

/// Where the steps lead in this file. `None` if a server or a hook on the way is gone.
pub fn locate<'a>(file: &'a Value, steps: &'a [Step]) -> Option<Vec<Segment<'a>>> {
    let mut path = Vec::new();
    for step in steps {
        let here = value_at(file, &path);
        match step {
            Step::Key(key) => path.push(Segment::Key(key)),
            Step::Named(digest) => {
                let mut keys = here?.as_object()?.keys();
                path.push(Segment::Key(keys.find(|key| Id::hash(key) == *digest)?));
            }
            Step::Hook(digest) => path.extend(locate_hook(here?, digest)?),
        }
    }
    Some(path)
}

fn locate_hook(groups: &Value, digest: &Id) -> Option<[Segment<'static>; 3]> {
    let is_wanted = |handler: &Value| Id::hash(&command_line(handler)) == *digest;
    items(groups)
        .iter()
        .enumerate()
        .find_map(|(number, group)| {
            let index = items(&group["hooks"]).iter().position(is_wanted)?;
            Some([
                Segment::Index(number),
                Segment::Key("hooks"),
                Segment::Index(index),
            ])
        })
}

/// What a file has at the end of a path.
pub fn value_at<'a>(file: &'a Value, path: &[Segment<'_>]) -> Option<&'a Value> {
    path.iter().try_fold(file, |value, segment| match segment {
        Segment::Key(key) => value.get(key),
        Segment::Index(index) => value.get(index),
    })
}

/// A value as a file spelled it, which may go on record: a number, a boolean, or one word such as a model's name.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Literal(String);

impl Literal {
    /// The text, with its quotes.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Literal {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let unquoted = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote);
        let word = unquoted('"').or_else(|| unquoted('\'')).unwrap_or(&text);
        if ModelName::new(word).is_ok() || text == r#""""# {
            Ok(Self(text))
        } else {
            Err("expected a number, a boolean or one word")
        }
    }
}

//! The little that the recorder needs of prompts, inputs and results, which are most of a transcript.

use std::borrow::Cow;
use std::hash::BuildHasher;

use compact_str::{CompactString, ToCompactString};
use rustc_hash::FxBuildHasher;
use tooltime_core::Input;

use crate::lines::json::Json;
use crate::tasks::draft::Mark;

/// Room for the 4,096 characters that Source Intent examines, with their escapes.
const PROMPT_BYTES: usize = 8 << 10;
/// Room for any phrase that means "nothing", and for a status line.
pub(crate) const STATUS_BYTES: usize = 256;
/// The recorder takes no larger input to be identical to another.
pub(crate) const MAX_COMPARED_BYTES: usize = 16 << 10;
/// Stands for a result that is plainly not empty, so that it need not be decoded.
pub(crate) const SOMETHING: &str = "…";

/// The strings in a message's content, which is a string or a list of blocks.
pub(crate) fn texts(content: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    let blocks = content.items().map(|block| block.get("text"));
    [content]
        .into_iter()
        .chain(blocks)
        .filter(|text| text.raw().starts_with(b"\""))
}

pub(crate) fn prompt(content: Json<'_>) -> Cow<'_, str> {
    texts(content)
        .next()
        .and_then(|text| text.head(PROMPT_BYTES))
        .unwrap_or_default()
}

/// As much of a result as the recorder needs: all of a short one, and the end of a failure.
pub(crate) fn output(content: Json<'_>, failed: bool) -> Cow<'_, str> {
    let last = texts(content).last();
    match last {
        Some(text) if failed => text.tail(STATUS_BYTES).unwrap_or_default(),
        Some(text) if text.raw().len() <= STATUS_BYTES && content.items().nth(1).is_none() => {
            text.text().unwrap_or_default()
        }
        None if content.items().next().is_none() => "".into(),
        _ => SOMETHING.into(),
    }
}

/// The first file that a patch of the `apply_patch` kind changes.
pub(crate) fn patched_file(patch: &str) -> Option<&str> {
    let mut headings = patch.lines().filter_map(|line| line.strip_prefix("*** "));
    headings.find_map(|heading| Some(heading.split_once(" File: ")?.1))
}

/// What the recorder needs of a call's input.
pub(crate) enum Arguments<'a> {
    Whole(Json<'a>),
    /// The new text of a file only tells one edit from another, so a sum stands for it.
    Edit {
        /// As JSON text.
        path: Cow<'a, str>,
        sum: CompactString,
    },
}

impl<'a> Arguments<'a> {
    pub(crate) fn new(tool: &str, arguments: Json<'a>, call: Mark) -> Self {
        let path = || arguments.get("path").or(arguments.get("file_path"));
        if matches!(tool, "edit" | "write") && path().exists() {
            Self::edit(path().literal().into(), arguments, call)
        } else {
            Self::Whole(arguments)
        }
    }

    /// Those of an edit of the file at `path`, which is JSON text.
    pub(crate) fn edit(path: Cow<'a, str>, arguments: Json<'a>, call: Mark) -> Self {
        let whole = arguments.raw();
        let sum = if whole.len() <= MAX_COMPARED_BYTES {
            FxBuildHasher.hash_one(whole)
        } else {
            call
        };
        let sum = sum.to_compact_string();
        Self::Edit { path, sum }
    }

    pub(crate) fn input(&self) -> Input<'_> {
        match self {
            Self::Whole(object) if object.raw().starts_with(b"{") => {
                Input::members(object.members())
            }
            Self::Whole(_) => Input::default().incomplete(),
            Self::Edit { path, sum } => Input::members([(r#""path""#, &**path), (r#""sum""#, sum)]),
        }
    }
}

//! Puts a host's tools in our terms, where a table is enough for that.

use compact_str::CompactString;
use serde_json::Value;
use tooltime_core::Timestamp;

use super::content::{Arguments, patched_file};
use super::json::Json;
use super::snake_case;
use crate::tasks::draft::{CallRef, Mark, NewCall};
use crate::tasks::sink::Sink;
use crate::tasks::timing::CallFacts;

/// One host's words.
pub(crate) struct ToolTable {
    /// Theirs and ours. Any other name becomes snake case.
    pub names: &'static [(&'static str, &'static str)],
    /// The keys of an input that the classifier reads, theirs and ours.
    pub keys: &'static [(&'static str, &'static str)],
    /// The key that says where a command runs.
    pub directory_key: &'static str,
    /// The key of a patch, unless the input is the patch itself.
    pub patch_key: &'static str,
}

/// A call as its host wrote it, with the tool under our name.
pub(crate) struct WrittenCall<'a> {
    pub at: Timestamp,
    pub mark: Mark,
    pub tool: &'a str,
    pub arguments: Json<'a>,
    pub facts: CallFacts,
}

impl ToolTable {
    pub(crate) fn name(&self, theirs: &str) -> CompactString {
        match self.names.iter().find(|(name, _)| *name == theirs) {
            Some(&(_, ours)) => ours.into(),
            None => snake_case(theirs),
        }
    }

    /// Gives `None` for a call that is counted already.
    pub(crate) fn start(&self, call: &WrittenCall<'_>, sink: &mut Sink<'_>) -> Option<CallRef> {
        let arguments = self.needed_of(call);
        let mut input = arguments.input();
        let directory = call.arguments.get(self.directory_key).text();
        match &directory {
            Some(directory) if is_shell(call.tool) => input = input.in_directory(directory),
            _ => {
                for (theirs, ours) in self.keys {
                    input = input.rename(theirs, ours);
                }
            }
        }
        let new = NewCall {
            mark: call.mark,
            tool: call.tool,
            input: &input,
            parent: None,
            facts: call.facts,
        };
        sink.start_call(call.at, &new)
    }

    fn needed_of<'a>(&self, call: &WrittenCall<'a>) -> Arguments<'a> {
        let arguments = call.arguments;
        if !matches!(call.tool, "edit" | "write") {
            return Arguments::Whole(arguments);
        }
        let path_keys = self.keys.iter().filter(|(_, ours)| *ours == "path");
        let path = path_keys.fold(arguments.get("path"), |path, (key, _)| {
            path.or(arguments.get(key))
        });
        if path.exists() {
            return Arguments::edit(path.literal().into(), arguments, call.mark);
        }
        let patch = arguments.get(self.patch_key).or(arguments).text();
        match patch.as_deref().and_then(patched_file) {
            Some(path) => {
                Arguments::edit(Value::from(path).to_string().into(), arguments, call.mark)
            }
            None => Arguments::Whole(arguments),
        }
    }
}

pub(crate) fn is_shell(tool: &str) -> bool {
    matches!(tool, "bash" | "powershell")
}

/// For a host whose one tool for commands runs PowerShell on Windows, which a drive letter shows.
pub(crate) fn default_shell(directory: Option<&str>) -> &'static str {
    let is_windows = directory.is_some_and(|path| path.as_bytes().get(1) == Some(&b':'));
    if is_windows { "powershell" } else { "bash" }
}

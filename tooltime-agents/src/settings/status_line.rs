//! Tooltime as the command of an agent's status line.

use std::path::PathBuf;

use serde_json::{Value, json};

/// The key in the agent's settings.
pub const KEY: &str = "statusLine";
const TAIL: &str = " statusline";
/// An agent asks for a new line only when its conversation changes, and a command that hangs changes nothing.
const REFRESH_SECONDS: u32 = 5;

/// The command that runs this program. A plain path stays bare, since PowerShell takes a quoted one for text.
fn command(program: &str) -> String {
    if program.chars().all(is_plain) {
        format!("{program}{TAIL}")
    } else {
        format!("'{}'{TAIL}", program.replace('\'', r"'\''"))
    }
}

/// The value of [`KEY`] that runs this program.
pub fn value(program: &str) -> Value {
    json!({ "type": "command", "command": command(program), "refreshInterval": REFRESH_SECONDS })
}

/// Whether this value of [`KEY`] is as `setup` writes it. One that the user has added to is theirs.
pub fn is_ours(value: &Value) -> bool {
    program_of(value).is_some_and(|program| *value == self::value(&program.to_string_lossy()))
}

/// The program that it runs, if that is Tooltime and nothing else.
pub(crate) fn program_of(value: &Value) -> Option<PathBuf> {
    let whole = value["command"].as_str()?;
    let word = whole.strip_suffix(TAIL)?;
    let quoted = word.strip_prefix('\'').and_then(|it| it.strip_suffix('\''));
    let program = quoted.unwrap_or(word).replace(r"'\''", "'");
    // `setup` writes a whole path, so a bare name is the user's own doing.
    let (_, name) = program.rsplit_once('/')?;
    (name.starts_with("tooltime") && command(&program) == whole).then(|| program.into())
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || "/._-:".contains(c)
}

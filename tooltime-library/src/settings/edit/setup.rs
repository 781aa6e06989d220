//! Adding Tooltime's hooks to the user's settings, and taking them out.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use super::json::{Document, Step};
use super::{Direction, Plan};
use crate::file::read::items;
use crate::file::{At, Error, File, Problem};
use crate::settings::{Host, Settings, hooks};

#[derive(Serialize)]
struct Group<'a> {
    hooks: [&'a Handler; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Handler {
    r#type: &'static str,
    command: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    args: Option<[&'static str; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    command_windows: Option<String>,
    timeout: u32,
}

impl Handler {
    fn for_posix(host: Host, program: &str, timeout: u32) -> Self {
        let command = format!(
            "'{}'{}",
            program.replace('\'', r"'\''"),
            hooks::command_tail(host)
        );
        Self {
            r#type: "command",
            command,
            args: None,
            command_windows: None,
            timeout,
        }
    }

    fn for_windows(host: Host, program: &str, timeout: u32) -> Self {
        let program = program.replace('\\', "/");
        let posix = Self::for_posix(host, &program, timeout);
        match host {
            // Its shell is Git Bash or PowerShell, whichever is there. With `args` it uses none.
            Host::ClaudeCode => Self {
                command: program,
                args: Some(hooks::arguments(host)),
                ..posix
            },
            Host::Codex => {
                let run = format!("& '{}' hook codex 2>$null", program.replace('\'', "''"));
                let in_powershell =
                    format!("try {{ {run} }} catch {{ $null = @($input) }}; exit 0");
                Self {
                    command_windows: Some(in_powershell),
                    ..posix
                }
            }
        }
    }
}

impl Settings {
    /// Plans running `program` at each of the host's events. Hooks of an earlier setup that run the program
    /// from another place are replaced.
    pub fn plan_setup(&self, host: Host, program: &Path) -> Result<Plan, Error> {
        let program = program
            .to_str()
            .ok_or_else(|| Problem::NameNotUtf8.at(program))?;
        let handler = if cfg!(windows) {
            Handler::for_windows
        } else {
            Handler::for_posix
        };
        let events = host.events().iter();
        let wanted: Vec<_> = events
            .map(|&(event, limit)| (event, handler(host, program, limit)))
            .collect();
        let file = File::open(&self.hooks_file(host))?.private();
        if host == Host::Codex && file.text().is_some_and(|text| text.starts_with('\u{feff}')) {
            return Err(Problem::MarkStopsCodex.at(file.path()));
        }
        let mut plan = Plan::new(self, Direction::Add)?;
        plan.set_hooks(file, host, &wanted)?;
        Ok(plan)
    }

    /// Plans taking out every hook that `plan_setup` added.
    pub fn plan_remove_setup(&self, host: Host) -> Result<Plan, Error> {
        let file = File::open(&self.hooks_file(host))?;
        let digest = file.digest();
        // The hooks are known by their command, so no fault of the record may keep them in.
        let recorded = Plan::new(self, Direction::Remove)
            .and_then(|plan| plan.check_ledger_writable().map(|()| plan));
        let mut plan = recorded.unwrap_or_else(|error| {
            let note = format!(
                "Empty lists may stay behind, since Tooltime's record is of no use: {error}."
            );
            Plan {
                notes: vec![note],
                ..Plan::unrecorded(self, Direction::Remove)
            }
        });
        plan.set_hooks(file, host, &[])?;
        plan.ledger.scaffolds.remove(&digest);
        Ok(plan)
    }
}

impl Plan {
    /// Makes our hooks in the file exactly those that are wanted.
    fn set_hooks(
        &mut self,
        file: File,
        host: Host,
        wanted: &[(&str, Handler)],
    ) -> Result<(), Error> {
        let mut document = self.document(&file)?;
        let before = document.value().at(file.path())?;
        let mut missing: Vec<&(&str, Handler)> = wanted.iter().collect();
        let mut shown = vec![json!("hooks"), json!(wanted)];
        let mut moves_others = false;

        // From the end, so that no removal moves a hook that is still to come.
        for hook in hooks::ours(&before, host).iter().rev() {
            // A time limit that the user has changed is theirs to keep.
            let is_this = |(event, handler): &&(&str, Handler)| {
                *event == hook.event && hook.handler["command"] == handler.command
            };
            if let Some(index) = missing.iter().position(is_this) {
                missing.remove(index);
                continue;
            }
            moves_others |= remove_hook(&mut document, hook).at(file.path())?;
            shown.push(json!([
                hook.event,
                "type",
                "command",
                hook.handler["command"],
                "timeout",
                3,
                5
            ]));
            shown.push(json!(["args", hooks::arguments(host)]));
        }
        for (event, handler) in missing {
            document
                .push(&["hooks", event], &Group { hooks: [handler] })
                .at(file.path())?;
        }

        if moves_others && host == Host::Codex {
            let note = "Codex trusts a hook by its position, so it will ask about yours that came after ours.";
            self.notes.push(note.into());
        }
        self.push_json(file, document, "hooks", &shown)
    }
}

/// Takes out a handler, with its group unless the user has added to that. Says whether other hooks move up.
fn remove_hook(document: &mut Document, hook: &hooks::Position) -> Result<bool, Problem> {
    let value: Value = document.value()?;
    let groups = items(&value["hooks"][hook.event]);
    let handlers = items(&groups[hook.group]["hooks"]);
    let event = [Step::Key("hooks"), Step::Key(hook.event)];
    if handlers.len() == 1 {
        document.remove(&event, hook.group)?;
        Ok(hook.group + 1 < groups.len())
    } else {
        document.remove(
            &[
                event[0],
                event[1],
                Step::Index(hook.group),
                Step::Key("hooks"),
            ],
            hook.index,
        )?;
        Ok(hook.index + 1 < handlers.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_windows_claude_codes_hook_needs_no_shell_and_is_known_again() {
        let handler = json!(Handler::for_windows(
            Host::ClaudeCode,
            r"C:\Users\O'Neil B\tooltime.exe",
            5
        ));
        let path = "C:/Users/O'Neil B/tooltime.exe";
        let expected = json!({ "type": "command", "command": path, "args": ["hook", "claude-code"], "timeout": 5 });
        assert_eq!(handler, expected);
        assert_eq!(
            hooks::program_of(&handler, Host::ClaudeCode),
            Some(path.into())
        );
    }
}

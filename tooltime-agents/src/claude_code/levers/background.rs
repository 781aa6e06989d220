//! Has one of the user's hooks run in the background, if Claude Code loses nothing by not waiting for it.

use serde_json::Value;
use tooltime_core::{AgentSettings, HookEvent, Id};

use super::harmless::{is_sealed, only_notifies};
use crate::claude_code::settings::{OF_USER, SETTINGS};
use crate::settings::hooks::command_line;
use crate::settings::levers::{Decision, already_set_if, by_hand};
use crate::settings::read::items;
use crate::settings::{Step, Writing};

const CHOICE: &str = "If it need not stop the agent, tell it anything or finish before the next step, add \"async\": \
                      true to it. Otherwise make it faster, or run it less often.";

/// A hook as a file defines it.
struct Hook<'a> {
    matcher: &'a str,
    handler: &'a Value,
}

pub(super) fn decide(event: HookEvent, digest: &Id, settings: &AgentSettings) -> Decision {
    let by_hand_in = |place: &str| by_hand(format!("The hook is in {place}. {CHOICE}"));
    for (place, file) in settings.above.iter().rev() {
        if !find(file, event, digest).iter().all(Hook::is_in_background) {
            return by_hand_in(place);
        }
    }
    let own = find(SETTINGS.content(settings), event, digest);
    let mut above = settings.above.iter().map(|(_, file)| file);
    if own.is_empty() && above.all(|file| find(file, event, digest).is_empty()) {
        return by_hand(format!(
            "The hook is in no settings file that Tooltime read, so it may be a plugin's or a skill's: /hooks says whose. {CHOICE}"
        ));
    }
    already_set_if(own.iter().all(Hook::is_in_background))?;

    match &own[..] {
        [hook] if hook.is_harmless(event) && is_only_one(hook, event, settings) => {
            let path = vec![
                Step::Key("hooks".into()),
                Step::Key(event.as_str().into()),
                Step::Hook(Id::hash(&command_line(hook.handler))),
                Step::Key("async".into()),
            ];
            Ok(Writing::to(SETTINGS)
                .set_at(path, true)
                .note("`claude -p` does not wait for it before it exits."))
        }
        _ => by_hand_in(OF_USER),
    }
}

/// An undo finds a hook again by its command, so no other of the event may have that.
fn is_only_one(hook: &Hook<'_>, event: HookEvent, settings: &AgentSettings) -> bool {
    let command = command_line(hook.handler);
    let all = of_event(SETTINGS.content(settings), event).into_iter();
    all.filter(|it| command_line(it.handler) == command).count() == 1
}

/// A transcript calls a hook by its status message if it has one, and else by its command.
fn find<'a>(file: &'a Value, event: HookEvent, digest: &Id) -> Vec<Hook<'a>> {
    let mut hooks = of_event(file, event);
    hooks.retain(|hook| {
        let message = hook.handler["statusMessage"].as_str().map(String::from);
        Id::hash(&message.unwrap_or_else(|| command_line(hook.handler))) == *digest
    });
    hooks
}

fn of_event(file: &Value, event: HookEvent) -> Vec<Hook<'_>> {
    let mut hooks = Vec::new();
    for (name, groups) in file["hooks"].as_object().into_iter().flatten() {
        if name.parse().unwrap_or(HookEvent::Other) != event {
            continue;
        }
        for group in items(groups) {
            let matcher = group["matcher"].as_str().unwrap_or_default();
            hooks.extend(
                items(&group["hooks"])
                    .iter()
                    .map(|handler| Hook { matcher, handler }),
            );
        }
    }
    hooks
}

impl Hook<'_> {
    fn is_in_background(&self) -> bool {
        self.handler["async"] == true || self.handler["asyncRewake"] == true
    }

    fn is_harmless(&self, event: HookEvent) -> bool {
        let is_posix = self.handler["shell"].as_str().is_none_or(|it| it == "bash");
        if self.handler["type"] != "command" || !is_posix || event == HookEvent::Other {
            return false;
        }
        // With `args` there is no shell, so a redirection is only one more argument.
        let line = self.handler["command"]
            .as_str()
            .filter(|_| self.handler.get("args").is_none());
        only_notifies(self.handler) || (line.is_some_and(is_sealed) && !self.prepares(event))
    }

    /// Whether the agent's next step may count on its work, as the next edit does on a formatter's.
    fn prepares(&self, event: HookEvent) -> bool {
        match event {
            HookEvent::Stop => false,
            HookEvent::PostToolUse | HookEvent::PostToolUseFailure => {
                // Anything but a list of plain names is a pattern, which may match an edit.
                let is_no_edit = |tool: &str| {
                    let is_plain = !tool.is_empty()
                        && tool
                            .bytes()
                            .all(|it| it.is_ascii_alphanumeric() || it == b'_');
                    is_plain && !tool.contains("Edit") && !tool.contains("Write")
                };
                !self.matcher.split('|').all(is_no_edit)
            }
            _ => true,
        }
    }
}

//! Adding Tooltime's hooks to the user's settings, and taking them out.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};
use tooltime_agents::Hooked;
use tooltime_agents::settings::Segment;
use tooltime_agents::settings::hooks::{self, Handler};
use tooltime_agents::settings::read::items;

use super::json::Document;
use super::values::Values;
use super::{Direction, Plan};
use crate::file::{At, Error, File, Problem};
use crate::settings::Settings;

#[derive(Serialize)]
struct Group<'a> {
    hooks: [&'a Handler; 1],
}

impl Settings {
    /// Plans running `program` at each of the host's events. Hooks of an earlier setup that run the program
    /// from another place are replaced.
    pub fn plan_setup(&self, host: Hooked, program: &Path) -> Result<Plan, Error> {
        let program = program
            .to_str()
            .ok_or_else(|| Problem::NameNotUtf8.at(program))?;
        let handler = |limit| {
            if cfg!(windows) {
                let program = program.replace('\\', "/");
                (host.hooks.for_windows)(Handler::new(host.agent, &program, limit), &program)
            } else {
                Handler::new(host.agent, program, limit)
            }
        };
        let events = host.hooks.events.iter();
        let wanted: Vec<_> = events
            .map(|&(event, limit)| (event, handler(limit)))
            .collect();
        let file = File::open(&(host.hooks.file)(&self.environment))?.private();
        if !host.hooks.takes_byte_order_mark
            && file.text().is_some_and(|text| text.starts_with('\u{feff}'))
        {
            return Err(Problem::MarkStops(host.name).at(file.path()));
        }
        let mut plan = Plan::new(self, Direction::Add)?;
        plan.set_hooks(file, host, &wanted)?;
        Ok(plan)
    }

    /// Plans taking out every hook that `plan_setup` added.
    pub fn plan_remove_setup(&self, host: Hooked) -> Result<Plan, Error> {
        let file = File::open(&(host.hooks.file)(&self.environment))?;
        let (digest, name) = (file.digest(), file.name_digest());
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
        if !plan.ledger.has_setting_in(&name) {
            plan.ledger.scaffolds.remove(&digest);
        }
        Ok(plan)
    }
}

impl Plan {
    /// Makes our hooks in the file exactly those that are wanted.
    fn set_hooks(
        &mut self,
        file: File,
        host: Hooked,
        wanted: &[(&str, Handler)],
    ) -> Result<(), Error> {
        let mut document = self.document(&file)?;
        let before = document.value().at(file.path())?;
        let mut missing: Vec<&(&str, Handler)> = wanted.iter().collect();
        let mut shown = vec![json!("hooks"), json!(wanted)];
        let mut moves_others = false;

        // From the end, so that no removal moves a hook that is still to come.
        for hook in hooks::ours(&before, host.agent).iter().rev() {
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
            shown.push(json!(["args", hooks::arguments(host.agent)]));
        }
        for (event, handler) in missing {
            document
                .push(&["hooks", event], &Group { hooks: [handler] })
                .at(file.path())?;
        }

        if let Some(trust) = host.hooks.trust.as_ref().filter(|_| moves_others) {
            self.notes.push(trust.if_others_move.into());
        }
        self.push_json(file, document, "hooks", &shown)
    }
}

/// Takes out a handler, with its group unless the user has added to that. Says whether other hooks move up.
fn remove_hook(document: &mut Document, hook: &hooks::Position) -> Result<bool, Problem> {
    let value: Value = document.value()?;
    let groups = items(&value["hooks"][hook.event]);
    let handlers = items(&groups[hook.group]["hooks"]);
    let event = [Segment::Key("hooks"), Segment::Key(hook.event)];
    if handlers.len() == 1 {
        document.remove(&event, hook.group)?;
        Ok(hook.group + 1 < groups.len())
    } else {
        document.remove(
            &[
                event[0],
                event[1],
                Segment::Index(hook.group),
                Segment::Key("hooks"),
            ],
            hook.index,
        )?;
        Ok(hook.index + 1 < handlers.len())
    }
}

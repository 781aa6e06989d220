//! Whether the hooks have really run, and what last went wrong. Hooks print nothing, so this is where it shows.

use std::fs;
use std::path::PathBuf;

use tooltime_core::{Agent, Timestamp};
use tooltime_library::Environment;
use tooltime_library::settings::Settings;

use crate::hooks::context::{Context, now};
use crate::hooks::files;
use crate::hooks::hosts::{self, Host};

/// What can go wrong out of the host's sight.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    Store,
    Export,
}

pub(crate) fn note_run(context: &Context, host: &Host) {
    let _ = files::touch(&context.files.of_host(host.agent, "ran"));
}

/// Keeps a step's error until the step next succeeds. The error must name no path.
pub(crate) fn note(context: &Context, host: &Host, step: Step, result: Result<(), String>) {
    let file = step.error_file(context, host);
    let _ = match result {
        Ok(()) => fs::remove_file(file),
        Err(error) => files::replace(&file, &error),
    };
}

/// The lines of `tooltime status` about one host's hooks: how they stand, and then anything to do or know.
///
/// It is empty for a host that has no hooks. The lines can quote a file's name, which is anybody's text.
pub(crate) fn status(agent: Agent, environment: &Environment) -> Vec<String> {
    let (Some(host), Some(in_settings)) = (hosts::find(agent), tooltime_library::settings::Host::of(agent))
    else {
        return Vec::new();
    };
    let context = Context::new(environment.clone());
    let last_run = files::modified(&context.files.of_host(agent, "ran"));
    let ran = last_run.map_or("never run".into(), |time| format!("last ran {}", ago(time)));
    let settings =
        Settings::new(|variable, name| environment.folder_or(variable, name), context.home.state_dir());
    let hooks = match settings.hooks(in_settings) {
        Ok(hooks) => hooks,
        Err(error) => return vec![ran, error.to_string()],
    };

    let mut lines = match (hooks.is_installed(), last_run) {
        (false, None) => return vec![format!("not set up; `tooltime setup {agent}` adds them")],
        (false, Some(_)) => vec![format!("not in your user settings; {ran}")],
        (true, _) => vec![format!("set up; {ran}")],
    };
    let mode = context.config.mode();
    if last_run.is_some() {
        lines[0] += &format!("; mode {mode}");
    }
    if hooks.disabled {
        lines.push(format!("{}'s settings turn all hooks off.", in_settings.name()));
    } else if hooks.is_installed() && (last_run.is_none() || hooks.untrusted) {
        lines.push(host.if_never_run.into());
    }
    if hooks.plugin && !hooks.set_up && last_run.is_none() {
        lines.push("The plugin needs `tooltime` on the PATH.".into());
    }
    lines.extend(problems(&context, host));
    lines
}

fn problems(context: &Context, host: &Host) -> Vec<String> {
    let mut lines = context.config.warnings().to_vec();
    match context.config.receiver() {
        Some(Ok(origin)) => lines.push(format!("Remote Export is on, to {origin}")),
        Some(Err(cause)) => lines.push(format!("Remote Export cannot start: {cause}")),
        None => {}
    }
    for (step, what) in [(Step::Store, "Storing a task"), (Step::Export, "Remote Export")] {
        let file = step.error_file(context, host);
        if let (Some(error), Some(time)) = (files::read::<String>(&file), files::modified(&file)) {
            lines.push(format!("{what} failed {}: {error}", ago(time)));
        }
    }
    lines
}

impl Step {
    fn error_file(self, context: &Context, host: &Host) -> PathBuf {
        let extension = match self {
            Self::Store => "store-error",
            Self::Export => "export-error",
        };
        context.files.of_host(host.agent, extension)
    }
}

fn ago(time: Timestamp) -> String {
    match now().since(time).get() / 60_000 {
        0 => "just now".into(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes @ ..2_880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1_440),
    }
}

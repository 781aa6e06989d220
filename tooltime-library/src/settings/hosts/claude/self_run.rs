//! The commands that Claude Code runs by itself, with no question: hooks, helpers, the status line and servers.
//!
//! They run in the project, so `npm run lint` reaches its files as surely as `./lint.sh` does. A command counts as
//! safe only if every part of it is known to run nothing else.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tooltime_advice::is_inert;
use tooltime_core::plain_commands;

use super::{Files, MANAGED_FOLDER};
use crate::file::read::{self, items};
use crate::file::resolve;
use crate::settings::{Host, Settings, hooks};

/// Keys whose value is a command line, at any depth.
#[rustfmt::skip]
const COMMAND_KEYS: &[&str] = &[
    "command", "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper",
    "processWrapper", "headersHelper",
];
/// Where a plugin names what it runs.
const PLUGIN_FILES: [&str; 3] = ["hooks/hooks.json", ".mcp.json", ".lsp.json"];
const PLUGIN_KEYS: [&str; 3] = ["hooks", "mcpServers", "lspServers"];
/// The user's state holds their history too, and can be far larger than a settings file.
const MAX_STATE_BYTES: u64 = 64 << 20;
/// How many scripts deep a command is followed.
const MAX_DEPTH: u8 = 2;

pub(super) fn may_run_project_files(files: &Files, settings: &Settings, project: &Path) -> bool {
    let Some(servers) = servers(settings, project) else { return true };
    let judge = Judge { home: &settings.home, project: resolve(project).unwrap_or_else(|_| project.into()) };
    !files.all.iter().chain(&servers).all(|value| judge.is_all_safe(value))
        || has_running_plugin(files, settings)
}

/// The MCP servers of the project, the user and the organisation. `None` if a file cannot be read.
fn servers(settings: &Settings, project: &Path) -> Option<Vec<Value>> {
    let text = read::text_up_to(MAX_STATE_BYTES, &settings.claude_state).ok()?.unwrap_or_default();
    let mut state = read::parse_json(read::split_mark(&text).1).ok()?;
    let mut servers = vec![
        read::json(&project.join(".mcp.json")).ok()?,
        read::json(&Path::new(MANAGED_FOLDER).join("managed-mcp.json")).ok()?,
    ];
    servers.extend(state.get_mut("mcpServers").map(Value::take));
    let projects = state["projects"].as_object().into_iter().flatten();
    let here = projects.filter(|(path, _)| Path::new(path).starts_with(project));
    servers.extend(here.map(|(_, entry)| entry["mcpServers"].clone()));
    Some(servers)
}

fn has_running_plugin(files: &Files, settings: &Settings) -> bool {
    let Ok(installed) = read::json(&settings.claude.join("plugins/installed_plugins.json")) else {
        return true;
    };
    let is_enabled = |id: &str| {
        let mut said = files.all.iter().rev().filter_map(|file| file["enabledPlugins"].get(id));
        said.next().is_some_and(|enabled| enabled != false)
    };
    let runs_something = |folder: &Path| {
        let manifest = read::json(&folder.join(".claude-plugin/plugin.json")).unwrap_or_default();
        PLUGIN_FILES.iter().any(|name| folder.join(name).exists())
            || PLUGIN_KEYS.iter().any(|key| manifest.get(key).is_some())
    };
    let plugins = installed["plugins"].as_object().into_iter().flatten();
    let others = plugins.filter(|(id, _)| !id.starts_with(hooks::PLUGIN) && is_enabled(id));
    let mut folders =
        others.flat_map(|(_, copies)| items(copies)).filter_map(|copy| copy["installPath"].as_str());
    folders.any(|folder| runs_something(Path::new(folder)))
}

struct Judge<'a> {
    home: &'a Path,
    project: PathBuf,
}

impl Judge<'_> {
    fn is_all_safe(&self, value: &Value) -> bool {
        if let Some(program) = hooks::program_of(value, Host::ClaudeCode) {
            return self.is_outside(&program);
        }
        let Value::Object(fields) = value else {
            return items(value).iter().all(|item| self.is_all_safe(item));
        };
        fields.iter().all(|(key, field)| match field.as_str() {
            Some(program) if key == "command" && fields.contains_key("args") => {
                let arguments = items(&fields["args"]).iter().filter_map(Value::as_str);
                self.is_safe_command(&Vec::from_iter([program].into_iter().chain(arguments)), 0)
            }
            Some(line) if COMMAND_KEYS.contains(&key.as_str()) => self.is_safe_script(line, 0),
            _ => self.is_all_safe(field),
        })
    }

    fn is_safe_script(&self, script: &str, depth: u8) -> bool {
        // Any other variable makes the script unclear.
        let script = script.replace("${HOME}", "~").replace("$HOME", "~");
        let Some(commands) = plain_commands(&script) else { return false };
        commands.iter().all(|command| {
            self.is_safe_command(&Vec::from_iter(command.words.iter().map(String::as_str)), depth)
        })
    }

    fn is_safe_command(&self, words: &[&str], depth: u8) -> bool {
        match words {
            [] => true,
            _ if is_inert(&words.join(" ")) => true,
            ["sh" | "bash" | "zsh", file, ..] | [file, ..] => {
                depth < MAX_DEPTH && self.is_safe_file(file, depth)
            }
        }
    }

    /// A shell script of the user's own, which does only safe things. The agent cannot make one that is missing.
    fn is_safe_file(&self, name: &str, depth: u8) -> bool {
        let path = name.strip_prefix("~/").map_or_else(|| name.into(), |rest| self.home.join(rest));
        let is_safe = |text: Option<String>| self.is_safe_script(&text.unwrap_or_default(), depth + 1);
        self.is_outside(&path) && read::text(&path).is_ok_and(is_safe)
    }

    fn is_outside(&self, path: &Path) -> bool {
        path.is_absolute() && resolve(path).is_ok_and(|real| !real.starts_with(&self.project))
    }
}

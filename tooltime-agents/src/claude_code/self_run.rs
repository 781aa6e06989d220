//! The commands that Claude Code runs by itself, with no question: hooks, helpers, the status line and servers.
//!
//! They run in the project, so `npm run lint` reaches its files as surely as `./lint.sh` does. A command counts as
//! safe only if every part of it is known to run nothing else.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use tooltime_core::plain_commands;
use walkdir::WalkDir;

use super::AGENT;
use super::rules::is_inert;
use super::settings::{ClaudeSettings, Files, MANAGED_FOLDER};
use crate::settings::hooks;
use crate::settings::read::{self, items, resolve};
use crate::settings::status_line;

/// Keys whose value is a command line, at any depth.
#[rustfmt::skip]
const COMMAND_KEYS: &[&str] = &[
    "command", "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper",
    "processWrapper", "headersHelper",
];
/// Where a plugin names what it runs.
const PLUGIN_MANIFEST: &str = ".claude-plugin/plugin.json";
const PLUGIN_FILES: [&str; 4] = [
    PLUGIN_MANIFEST,
    "hooks/hooks.json",
    ".mcp.json",
    ".lsp.json",
];
/// In a manifest, these may name further files.
const PLUGIN_KEYS: [&str; 3] = ["hooks", "mcpServers", "lspServers"];
/// The user's state holds their history too, and can be far larger than a settings file.
pub(super) const MAX_STATE_BYTES: u64 = 64 << 20;
/// How many scripts deep a command is followed.
const MAX_DEPTH: u8 = 2;

/// The MCP servers in Claude Code's file of state.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct UsersServers {
    mcp_servers: Value,
    projects: BTreeMap<PathBuf, Self>,
}

impl UsersServers {
    /// `None` if the file cannot be read.
    fn read(path: &Path) -> Option<Self> {
        let Some(text) = read::text_up_to(MAX_STATE_BYTES, path).ok()? else {
            return Some(Self::default());
        };
        serde_json::from_str(read::split_mark(&text).1).ok()
    }
}

/// The first thing that may, in words for the user.
pub(super) fn what_may_run_project_files(
    files: &Files,
    settings: &ClaudeSettings,
    project: &Path,
) -> Option<&'static str> {
    let inside =
        [project, &files.start].map(|folder| resolve(folder).unwrap_or_else(|_| folder.into()));
    let judge = Judge {
        home: &settings.user_home,
        inside,
    };
    let own_folders = [
        settings.folder.clone(),
        project.join(".claude"),
        files.start.join(".claude"),
    ];
    if !files.all.iter().all(|file| judge.is_all_safe(file)) {
        Some("a hook, status line or helper in your settings")
    } else if !are_servers_safe(&judge, settings, &files.start) {
        Some("an MCP server")
    } else if own_folders.iter().any(|folder| has_page_with_hooks(folder)) {
        Some("a hook of a skill or subagent")
    } else if !enabled_plugins(files, settings)
        .is_some_and(|all| all.iter().all(|it| is_plugin_safe(&judge, it)))
    {
        Some("a plugin")
    } else {
        None
    }
}

fn are_servers_safe(judge: &Judge<'_>, settings: &ClaudeSettings, start: &Path) -> bool {
    let Some(users) = settings
        .users_servers
        .get_or_init(|| UsersServers::read(&settings.state_file))
    else {
        return false;
    };
    let of_project = users
        .projects
        .iter()
        .filter(|(path, _)| !judge.is_outside(path))
        .map(|(_, servers)| servers);
    let mut files = start.ancestors().map(|folder| folder.join(".mcp.json"));
    of_project
        .chain([users])
        .all(|servers| judge.is_all_safe(&servers.mcp_servers))
        && files.all(|file| judge.is_safe_json(&file))
        && judge.is_safe_json(&Path::new(MANAGED_FOLDER).join("managed-mcp.json"))
}

/// Skills, subagents and commands can have hooks in their front matter.
fn has_page_with_hooks(folder: &Path) -> bool {
    let has_hooks = |text: String| {
        let mut lines = read::split_mark(&text).1.lines().map(str::trim_end);
        lines.next() == Some("---")
            && lines
                .take_while(|&line| line != "---")
                .any(|line| line.starts_with("hooks:"))
    };
    let walk = |name: &str| {
        WalkDir::new(folder.join(name))
            .max_depth(3)
            .follow_links(true)
            .into_iter()
            .flatten()
    };
    let files = ["skills", "agents", "commands"].into_iter().flat_map(walk);
    let mut pages = files.filter(|file| {
        file.path()
            .extension()
            .is_some_and(|extension| extension == "md")
    });
    pages.any(|page| {
        read::text(page.path())
            .ok()
            .flatten()
            .is_some_and(has_hooks)
    })
}

/// The folders of all but Tooltime's own. `None` if their list cannot be read.
fn enabled_plugins(files: &Files, settings: &ClaudeSettings) -> Option<Vec<PathBuf>> {
    let installed = read::json(&settings.folder.join("plugins/installed_plugins.json")).ok()?;
    let is_enabled = |id: &str| {
        let mut said = files
            .all
            .iter()
            .rev()
            .filter_map(|file| file["enabledPlugins"].get(id));
        said.next().is_some_and(|enabled| enabled != false)
    };
    let plugins = installed["plugins"].as_object().into_iter().flatten();
    let others = plugins.filter(|(id, _)| !id.starts_with(hooks::PLUGIN) && is_enabled(id));
    let copies = others.flat_map(|(_, copies)| items(copies));
    Some(
        copies
            .filter_map(|copy| copy["installPath"].as_str())
            .map(PathBuf::from)
            .collect(),
    )
}

fn is_plugin_safe(judge: &Judge<'_>, folder: &Path) -> bool {
    let manifest = read::json(&folder.join(PLUGIN_MANIFEST)).unwrap_or_default();
    PLUGIN_KEYS
        .iter()
        .all(|key| manifest.get(key).is_none_or(Value::is_object))
        && PLUGIN_FILES
            .iter()
            .all(|name| judge.is_safe_json(&folder.join(name)))
        && !has_page_with_hooks(folder)
}

struct Judge<'a> {
    home: &'a Path,
    /// The project's root, and the folder where the session starts.
    inside: [PathBuf; 2],
}

impl Judge<'_> {
    fn is_safe_json(&self, file: &Path) -> bool {
        read::json(file).is_ok_and(|value| self.is_all_safe(&value))
    }

    fn is_all_safe(&self, value: &Value) -> bool {
        if let Some(program) =
            hooks::program_of(value, AGENT).or_else(|| status_line::program_of(value))
        {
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
        let Some(commands) = plain_commands(&script) else {
            return false;
        };
        commands.iter().all(|command| {
            self.is_safe_command(
                &Vec::from_iter(command.words.iter().map(String::as_str)),
                depth,
            )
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
        let path = name
            .strip_prefix("~/")
            .map_or_else(|| name.into(), |rest| self.home.join(rest));
        let is_safe =
            |text: Option<String>| self.is_safe_script(&text.unwrap_or_default(), depth + 1);
        self.is_outside(&path) && read::text(&path).is_ok_and(is_safe)
    }

    fn is_outside(&self, path: &Path) -> bool {
        path.is_absolute()
            && resolve(path)
                .is_ok_and(|real| self.inside.iter().all(|folder| !real.starts_with(folder)))
    }
}

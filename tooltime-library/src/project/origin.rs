//! What a checkout was cloned from.

use std::path::{Path, PathBuf};

use super::git::{self, read};
use super::real;
use super::remote::Remote;

/// Clones of clones on one disk are followed so far.
const MAX_LOCAL_CLONES: usize = 4;

pub(super) enum Origin {
    Remote(Remote),
    /// A repository on this disk that has no remote: the checkout itself, or the one that it was cloned from.
    Folder(PathBuf),
}

impl Origin {
    pub(super) fn of(checkout: &Path, home: &Path) -> Self {
        let mut folder = checkout.to_owned();
        for _ in 0..MAX_LOCAL_CLONES {
            let Some(url) = url_of(&folder) else { break };
            if let Some(remote) = remote_at(&url, home) {
                return Self::Remote(remote);
            }
            let source = real(&folder.join(url.strip_prefix("file://").unwrap_or(&url)));
            if !source.is_dir() {
                break;
            }
            folder = git::root_of(&source);
        }
        Self::Folder(folder)
    }
}

/// That of the remote named `origin`, or else of the only remote.
fn url_of(checkout: &Path) -> Option<String> {
    let config = git::config(checkout)?;
    let mut urls = Vec::from_iter(values(&config, "remote", "url"));
    urls.dedup_by_key(|&mut (remote, _)| remote);
    let (_, url) = match urls[..] {
        [only] => only,
        _ => urls.into_iter().find(|&(remote, _)| remote == "origin")?,
    };
    Some(url.into())
}

/// The remote of a URL, with a short name for its host looked up in the user's own settings.
///
/// Any other rewriting is ignored, since it may lead to a mirror that teammates do not use.
pub(super) fn remote_at(url: &str, home: &Path) -> Option<Remote> {
    let remote = Remote::parse(url)?;
    let Some(alias) = remote.short_host() else {
        return Some(remote);
    };
    if let Some(rewritten) = instead_of(url, home) {
        return Remote::parse(&rewritten);
    }
    Some(match ssh_host(alias, home) {
        Some(host) => remote.at_host(&host),
        None => remote,
    })
}

/// `gh:acme/shop`, under `[url "https://github.com/"]` with `insteadOf = gh:`.
fn instead_of(url: &str, home: &Path) -> Option<String> {
    let files = [".gitconfig", ".config/git/config"].map(|name| read(&home.join(name)));
    let rules = files.iter().flatten();
    let rules = rules.flat_map(|config| values(config, "url", "insteadOf"));
    let (base, rest) = rules
        .filter_map(|(base, start)| Some((base, url.strip_prefix(start)?)))
        .min_by_key(|(_, rest)| rest.len())?;
    Some(format!("{base}{rest}"))
}

/// The `HostName` under `Host alias`.
fn ssh_host(alias: &str, home: &Path) -> Option<String> {
    let config = read(&home.join(".ssh/config"))?.to_lowercase();
    let mut is_its = false;
    for line in config.lines() {
        let mut words = line.split([' ', '\t', '=']).filter(|it| !it.is_empty());
        match words.next() {
            Some("host" | "match") => is_its = words.any(|name| name == alias),
            Some("hostname") if is_its => return words.next().map(|it| it.replace("%h", alias)),
            _ => {}
        }
    }
    None
}

/// Each value of a key in the sections of one kind, with its section's own name: `[kind "name"]`, `key = value`.
fn values<'a>(
    config: &'a str,
    kind: &'a str,
    key: &'a str,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    let mut section = None;
    config.lines().map(str::trim).filter_map(move |line| {
        if let Some(header) = line.strip_prefix('[') {
            let mut parts = header.split('"');
            let is_of_kind = parts.next()?.trim().eq_ignore_ascii_case(kind);
            section = parts.next().filter(|_| is_of_kind);
            return None;
        }
        let (name, value) = line.split_once('=')?;
        let value = match value.trim().strip_prefix('"') {
            Some(quoted) => quoted.split('"').next()?,
            None => value.split(['#', ';']).next()?.trim(),
        };
        let is_wanted = name.trim().eq_ignore_ascii_case(key);
        Some((section.filter(|_| is_wanted)?, value))
    })
}

//! Setting the mode in Tooltime's own config file.

use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde_json::{Map, Value};
use tempfile::NamedTempFile;
use tooltime_core::Mode;
use tooltime_host::Config;
use tooltime_library::{Environment, Home};

use crate::hooks::context::Context;
use crate::hooks::{files, summary};

/// A larger file is no config, and would be ignored.
const MAX_BYTES: u64 = 1 << 20;

/// The config file could not be changed, and is as it was.
#[derive(Debug, thiserror::Error)]
#[error("cannot set the mode in {}: {cause}", file.display())]
pub(crate) struct ModeError {
    file: PathBuf,
    cause: io::Error,
}

/// The config that a hook would get in this directory.
pub(crate) fn config(environment: &Environment) -> Config {
    Context::new(environment.clone()).config
}

/// Sets `mode` in `tooltime.json`, and leaves the rest of the file as it is. Returns the file's path.
pub(crate) fn set_mode(mode: Mode, environment: &Environment) -> Result<PathBuf, ModeError> {
    let file = Home::find(environment).config_dir().join("tooltime.json");
    if let Err(cause) = rewrite(&file, mode) {
        return Err(ModeError { file, cause });
    }
    if mode == Mode::Coach {
        // So that the very next session here gets the rules that its history supports.
        let _ = summary::refresh(&Context::new(environment.clone()));
    }
    Ok(file)
}

fn rewrite(file: &Path, mode: Mode) -> io::Result<()> {
    // A link stays a link, as into a folder of dotfiles.
    let file = if file.is_symlink() { file.canonicalize()? } else { file.into() };
    let old_text = read(&file)?;
    let (mark, old_text) = old_text.split_at(if old_text.starts_with('\u{feff}') { 3 } else { 0 });
    let new_text = format!("{mark}{}", with_mode(old_text, mode)?);

    let mut new = NamedTempFile::new_in(files::create_folder_of(&file)?)?;
    new.write_all(new_text.as_bytes())?;
    if let Ok(old) = file.metadata() {
        if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(file)?;
    Ok(())
}

fn read(file: &Path) -> io::Result<String> {
    let mut text = String::new();
    match file.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Ok(old) if !old.is_file() => return Err(io::Error::other("it is not a regular file")),
        Ok(old) if old.len() > MAX_BYTES => return Err(io::Error::other("it is larger than 1 MiB")),
        _ => drop(fs::File::open(file)?.read_to_string(&mut text)?),
    }
    Ok(text)
}

fn with_mode(text: &str, mode: Mode) -> io::Result<String> {
    if text.trim().is_empty() {
        return Ok(format!("{{\n  \"mode\": \"{mode}\"\n}}\n"));
    }
    // The editor would accept comments, but the hooks ignore a file that has them.
    if let Err(error) = serde_json::from_str::<Map<String, Value>>(text) {
        let place = format!("line {}, column {}", error.line(), error.column());
        let form = "one plain JSON object, with no comments or trailing commas";
        return Err(io::Error::other(format!("it must be {form} ({place})")));
    }
    let root = CstRootNode::parse(text, &ParseOptions::default()).map_err(io::Error::other)?;
    let object = root.object_value_or_set();
    let mut properties = object.properties();
    properties.retain(|property| {
        property.name().is_some_and(|name| name.decoded_value().is_ok_and(|it| it == "mode"))
    });
    // Of a repeated key, the last counts.
    match properties.pop() {
        Some(property) => property.set_value(mode.as_str().into()),
        None => drop(object.append("mode", mode.as_str().into())),
    }
    Ok(root.to_string())
}

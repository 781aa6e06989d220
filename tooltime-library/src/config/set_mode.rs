//! Setting the mode in Tooltime's own config file.

use jsonc_parser::cst::{CstObjectProp, CstRootNode};
use tooltime_agents::settings::read;
use tooltime_core::Mode;

use super::file::{FILE_NAME, MAX_BYTES, syntax};
use crate::file::{At, Error, File, Problem};
use crate::{Home, off};

/// Sets `mode` in `tooltime.json`, and leaves the rest of the file as it is.
pub fn set_mode(mode: Mode, home: &Home) -> Result<(), Error> {
    let path = home.config_dir().join(FILE_NAME);
    read::text_up_to(MAX_BYTES, &path)?;
    let file = File::open(&path)?.private();
    let (mark, old_text) = read::split_mark(file.text().unwrap_or_default());
    let new_text = format!("{mark}{}", with_mode(old_text, mode).at(&path)?);
    if file.text() == Some(&new_text) {
        return Ok(());
    }

    // The file says only what holds since it was last written, so both of its versions are noted.
    off::note_own_mode(home);
    file.replace(&new_text)?;
    off::note_own_mode(home);
    Ok(())
}

fn with_mode(text: &str, mode: Mode) -> Result<String, Problem> {
    if text.trim().is_empty() {
        return Ok(format!("{{\n  \"mode\": \"{mode}\"\n}}\n"));
    }
    let root = CstRootNode::parse(text, &syntax())?;
    let object = root.object_value_or_create().ok_or(Problem::NotAConfig)?;
    // Of a repeated key, the last counts.
    match object.properties().into_iter().rfind(is_mode) {
        Some(property) => property.set_value(mode.as_str().into()),
        None => drop(object.append("mode", mode.as_str().into())),
    }
    Ok(root.to_string())
}

fn is_mode(property: &CstObjectProp) -> bool {
    let name = property.name().and_then(|name| name.decoded_value().ok());
    name.is_some_and(|name| name.eq_ignore_ascii_case("mode"))
}

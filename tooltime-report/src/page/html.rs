//! Puts a page together from its data, its style and its script.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;
use sha2::{Digest, Sha256};

const STYLE: &str = include_str!("../../templates/page.css");

/// Each module stands after those that it uses as it loads.
const MODULES: &[&str] = &[
    include_str!("../../templates/script/data.js"),
    include_str!("../../templates/script/format.js"),
    include_str!("../../templates/script/dom.js"),
    include_str!("../../templates/script/route.js"),
    include_str!("../../templates/script/storage.js"),
    include_str!("../../templates/script/sums.js"),
    include_str!("../../templates/script/read.js"),
    include_str!("../../templates/script/filters.js"),
    include_str!("../../templates/script/chosen.js"),
    include_str!("../../templates/script/table.js"),
    include_str!("../../templates/script/specs.js"),
    include_str!("../../templates/script/chart.js"),
    include_str!("../../templates/script/flame.js"),
    include_str!("../../templates/script/changes.js"),
    include_str!("../../templates/script/summary.js"),
    include_str!("../../templates/script/sessions.js"),
    include_str!("../../templates/script/tasks.js"),
    include_str!("../../templates/script/overview.js"),
    include_str!("../../templates/script/axis.js"),
    include_str!("../../templates/script/marks.js"),
    include_str!("../../templates/script/waterfall.js"),
    include_str!("../../templates/script/task.js"),
    include_str!("../../templates/script/place.js"),
    include_str!("../../templates/script/main.js"),
];

/// A page under construction.
#[derive(Default)]
pub(super) struct Document {
    blocks: String,
}

impl Document {
    /// Adds a block of JSON. The script parses a block only when it needs it, so that a large page opens quickly.
    pub(super) fn add(&mut self, id: &str, data: &impl Serialize) {
        let json = serde_json::to_string(data)
            .expect("the page's data has only lists, structs, numbers and strings");
        // With no `<`, no text can end its element or begin another.
        let json = json.replace('<', "\\u003c");
        self.blocks +=
            &format!("<script type=\"application/json\" id=\"data-{id}\">{json}</script>\n");
    }

    /// `text` is for a reader who has scripts turned off.
    pub(super) fn finish(self, text: &str) -> String {
        let style = joined(STYLE.lines());
        // Without their imports, the modules are one.
        let lines = MODULES.iter().flat_map(|module| module.lines());
        let script = joined(lines.filter(|line| !line.starts_with("import ")));
        format!(
            include_str!("../../templates/page.html"),
            style_hash = hash(&style),
            script_hash = hash(&script),
            style = style,
            script = script,
            blocks = self.blocks,
            text = text.replace('&', "&amp;").replace('<', "&lt;"),
        )
    }
}

/// A browser turns CRLF into LF before it checks a hash, and a checkout on Windows may have CRLF.
fn joined<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.collect::<Vec<_>>().join("\n")
}

/// How a content security policy names the one script or style that it allows.
fn hash(source: &str) -> String {
    format!("'sha256-{}'", STANDARD.encode(Sha256::digest(source)))
}

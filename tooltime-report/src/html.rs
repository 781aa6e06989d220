//! The report as one page: its data, and the style and script that draw it. Nothing is analysed here.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};
use tooltime_analysis::{Comparison, Report};
use tooltime_core::TaskRecord;

use crate::explorer::Explorer;
use crate::{Screen, View, report_text};

const TEXT_WIDTH: usize = 100;

const STYLE: &str = include_str!("../templates/page.css");

/// Each module stands after those that it uses as it loads.
const MODULES: &[&str] = &[
    include_str!("../templates/script/data.js"),
    include_str!("../templates/script/format.js"),
    include_str!("../templates/script/dom.js"),
    include_str!("../templates/script/route.js"),
    include_str!("../templates/script/figures.js"),
    include_str!("../templates/script/ledgers.js"),
    include_str!("../templates/script/filters.js"),
    include_str!("../templates/script/table.js"),
    include_str!("../templates/script/chart.js"),
    include_str!("../templates/script/summary.js"),
    include_str!("../templates/script/models.js"),
    include_str!("../templates/script/tools.js"),
    include_str!("../templates/script/tasks.js"),
    include_str!("../templates/script/overview.js"),
    include_str!("../templates/script/scale.js"),
    include_str!("../templates/script/bars.js"),
    include_str!("../templates/script/waterfall.js"),
    include_str!("../templates/script/task.js"),
    include_str!("../templates/script/main.js"),
];

/// One page that loads nothing, and leads from any figure to its tasks and their waterfalls.
///
/// `records` are the report's tasks. It shows the comparison if both sides have tasks.
pub fn report_page(
    report: &Report,
    records: &[TaskRecord],
    comparison: &Comparison,
    view: &View,
) -> String {
    let data = serde_json::to_string(&Explorer::new(report, records, comparison, view))
        .expect("the page's data has only lists, structs, numbers and strings");
    let style = joined(STYLE.lines());
    // Without their imports, the modules are one.
    let lines = MODULES.iter().flat_map(|module| module.lines());
    let script = joined(lines.filter(|line| !line.starts_with("import ")));
    format!(
        include_str!("../templates/page.html"),
        style_hash = hash(&style),
        script_hash = hash(&script),
        style = style,
        script = script,
        // With no `<`, no text can end its element or begin another.
        data = data.replace('<', "\\u003c"),
        text = report_text(report, view, Screen::plain(TEXT_WIDTH))
            .replace('&', "&amp;")
            .replace('<', "&lt;"),
    )
}

/// A browser turns CRLF into LF before it checks a hash, and a checkout on Windows may have CRLF.
fn joined<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.collect::<Vec<_>>().join("\n")
}

/// How a content security policy names the one script or style that it allows.
fn hash(source: &str) -> String {
    format!("'sha256-{}'", STANDARD.encode(Sha256::digest(source)))
}

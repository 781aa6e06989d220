//! docs/findings.md, from `reference.md`, the detectors' own explanations and their measured precision.
//! docs/topics.md, from the diagnoses' own explanations.

use tooltime_analysis::advice::{TOPICS, Topic};
use tooltime_core::{FindingCode, RuleId};
use tooltime_detect::explain;

/// For each code whose high-confidence findings were read in context: how many were right, and how many were read.
const PRECISION: &[(FindingCode, u32, u32)] = &[
    (FindingCode::SearchBroadScope, 6, 7),
    (FindingCode::CallTimeout, 3, 3),
    (FindingCode::RepeatRefiltered, 2, 2),
    (FindingCode::RetryUnchangedFailure, 2, 2),
    (FindingCode::EditRejected, 4, 7),
    (FindingCode::BatchLoneNotes, 23, 24),
];

/// How [`PRECISION`] was measured.
const METHOD: &str = "\
Of all high-confidence findings in [the public histories](history.md#how-right-it-is), 30 of 32 are right in the older one,
and 6 of 6 in the recent one. A model that had not seen the detectors read each in its context, and doubtful counts as wrong,
so the labels are model-labelled. `edit.rejected` was read the same way, and is medium because it fell short. The detectors
were tuned on both histories, which come from few people, so expect less elsewhere. The other codes have no
high-confidence finding in them.";

pub(crate) fn findings() -> String {
    let table: String = FindingCode::ALL.iter().copied().map(table_row).collect();
    let codes: String = FindingCode::ALL.iter().copied().map(section).collect();
    let rules: String = RuleId::ALL
        .iter()
        .map(|&rule| format!("| `{rule}` | {} |\n", rule.text()))
        .collect();
    include_str!("reference.md")
        .replace(
            "{table}",
            &format!("| Code | Rule | Right, of those read |\n|---|---|---|\n{table}"),
        )
        .replace("{method}", METHOD)
        .replace("{codes}", &codes)
        .replace("{rules}", &rules)
}

pub(crate) fn topics() -> String {
    let section = |Topic {
                       name, explanation, ..
                   }: &Topic| {
        format!(
            "\n## `{name}`\n\n{}\n\n- **Lever:** {}\n- **Figure:** {}\n- **Stays silent:** {}\n",
            explanation.sees, explanation.lever, explanation.figure, explanation.stays_silent,
        )
    };
    include_str!("topics.md").to_owned() + &TOPICS.iter().map(section).collect::<String>()
}

fn table_row(code: FindingCode) -> String {
    let precision = match PRECISION.iter().find(|(measured, ..)| *measured == code) {
        Some((_, right, read)) => format!("{right} of {read}"),
        None => "not measured".to_owned(),
    };
    let anchor = code.as_str().replace('.', "");
    format!(
        "| [`{code}`](#{anchor}) | `{}` | {precision} |\n",
        code.rule()
    )
}

fn section(code: FindingCode) -> String {
    let it = explain(code);
    let lines = [
        format!("\n## `{code}`\n"),
        format!("{} {}\n", it.happened, it.instead),
        format!("```text\n{}```\n", side_by_side(it.bad, it.good)),
        format!("- **Refers to:** {}", it.refers_to),
        format!("- **Stays silent:** {}", it.stays_silent),
        format!("- **Confidence:** {}\n", it.confidence),
    ];
    lines.join("\n")
}

fn side_by_side(bad: &[&str], good: &[&str]) -> String {
    let left = [&["# Bad"], bad].concat();
    let right = [&["# Good"], good].concat();
    let width = left
        .iter()
        .map(|line| line.chars().count())
        .max()
        .unwrap_or(0);
    let mut text = String::new();
    for row in 0..left.len().max(right.len()) {
        let line = format!(
            "{:width$}    {}",
            left.get(row).unwrap_or(&""),
            right.get(row).unwrap_or(&"")
        );
        text += line.trim_end();
        text.push('\n');
    }
    text
}

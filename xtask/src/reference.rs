//! docs/findings.md, from the detectors' own explanations.

use tooltime_core::{FindingCode, RuleId};
use tooltime_detect::explain;
use tooltime_guidance::rule_text;

const OPENING: &str = "\
<!-- Made by `cargo xtask fixtures` from tooltime-detect and tooltime-guidance. -->
# Efficiency Findings

A finding is evidence that some calls were avoidable, and never proof. A false finding can end up in a system
prompt, so a detector that lacks evidence stays silent.

- A call is **slow** from `slowCallMs`, and **expensive** from that or 2 s, whichever is less. Where the host says
  how long the tool really ran, that time counts, and an approval does not.
- **Unchanged** means that no other mutating call lies between. A build is a change for other calls, and none for
  its own rerun. A write to the temporary directory is a change for the calls that use it.
- **Suspected time** is the union of the calls' Tool Spans. `roundTripMs` is the model time of the turns that made
  only those calls. Reports show the two side by side and never add them.
- Findings of high confidence can [promote their rule](coaching.md). Those of medium confidence are advice only.
";

pub(crate) fn findings() -> String {
    let sections = FindingCode::ALL.iter().map(|&code| {
        let it = explain(code);
        format!(
            "\n## `{code}`\n\n{} {}\n\n- **Refers to:** {}\n- **Stays silent:** {}\n- **Confidence:** {}\n- **Rule:** `{}`\n",
            it.happened,
            it.instead,
            it.refers_to,
            it.stays_silent,
            it.confidence,
            code.rule()
        )
    });
    let rules = RuleId::ALL.iter().map(|&rule| format!("| `{rule}` | {} |\n", rule_text(rule)));
    format!(
        "{OPENING}{}\n## Guidance Rules\n\n| Guidance Rule ID | Text |\n|---|---|\n{}",
        sections.collect::<String>(),
        rules.collect::<String>()
    )
}

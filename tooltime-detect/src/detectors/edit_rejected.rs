use tooltime_core::{Confidence, Family};

use super::{Explanation, Hits};
use crate::runs::{Task, Turn, TurnCall};

pub(super) const EXPLANATION: Explanation = Explanation {
    happened: "Edits were rejected again and again, and each had to be written anew.",
    instead: "Read the lines first, and again after anything else changes them. Keep edits small.",
    refers_to: "The rejected edits of one agent, when three or more of its turns had one. An edit is \
        rejected when its error says that its text is not in the file, or that the file is unread or has \
        changed.",
    stays_silent: "For one or two such turns, and for edits that the user, a guard or the host turned down.",
    confidence: "medium, since an edit also fails on a hidden character, or when another agent changes \
        the file, and reading first helps with neither",
    bad: &[
        "gofmt -w tax.go",
        "edit tax.go (text not found)",
        "edit tax.go (text not found)",
        "edit tax.go (text not found)",
    ],
    good: &["gofmt -w tax.go", "read tax.go", "edit tax.go"],
};

/// Any agent misses now and then.
const MIN_TURNS: usize = 3;

pub(super) fn check(task: &Task<'_>, hits: &mut Hits) {
    for turns in &task.agents {
        let missed: Vec<&Turn<'_>> = turns
            .iter()
            .filter(|turn| turn.steps.iter().any(is_rejected_edit))
            .collect();
        if missed.len() >= MIN_TURNS {
            let rejected = missed
                .iter()
                .flat_map(|turn| &turn.steps)
                .filter(|step| is_rejected_edit(step));
            hits.calls(Confidence::Medium, rejected.map(|step| step.call));
        }
    }
}

fn is_rejected_edit(step: &TurnCall<'_>) -> bool {
    let name = step.call.tool_name.as_str();
    // Extensions bring their own, such as `multi_edit` and `apply_patch`.
    let is_edit_tool =
        name == "write" || name.split('_').any(|word| matches!(word, "edit" | "patch"));
    let works_on_files = matches!(step.call.family, Family::Repository | Family::Other);
    is_edit_tool && works_on_files && step.run.seen.missed_its_text
}

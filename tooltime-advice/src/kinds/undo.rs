//! Applied changes that do harm as things are today.

use tooltime_core::Agent;

use super::permission::{Modes, Objection};
use crate::project::Project;
use crate::{Change, InForce, Kind, Written};

pub(crate) fn changes(project: &Project<'_>) -> Vec<Change> {
    let mut changes = Vec::new();
    for InForce { applied, written } in &project.facts.in_force {
        let Some(harm) = harm(written, project) else {
            continue;
        };
        let mut change = project.change(Kind::Undo, "", Vec::new());
        change.id.clone_from(&applied.id);
        change.title = format!("Undo \"{}\"", applied.title);
        change.evidence = harm;
        change.gives_up = match written {
            Written::Guidance { .. } => {
                "The agent loses this guidance, until `advise` offers it again."
            }
            _ => "These calls are asked about or reviewed again.",
        }
        .into();
        change.how = change.command();
        changes.push(change);
    }
    changes
}

fn harm(written: &Written, project: &Project<'_>) -> Option<String> {
    match written {
        Written::ClaudeCodeRules(rules) => harm_of_rules(rules, project),
        Written::CodexRules => Some(
            "A Codex rule runs its command outside the sandbox with any arguments, and can loosen a `forbidden` \
             rule of a subfolder."
                .into(),
        ),
        Written::Guidance { hides_instructions } => hides_instructions
            .then(|| "It keeps an agent from reading all of your own instructions.".into()),
    }
}

fn harm_of_rules(rules: &[String], project: &Project<'_>) -> Option<String> {
    if rules.iter().any(|rule| rule.ends_with(" *)")) {
        return Some(
            "The rule allows any arguments, with which the agent can run any program unasked."
                .into(),
        );
    }
    let objections = rules
        .iter()
        .filter_map(|rule| Objection::to(rule, &project.facts));
    if let Some(objection) = objections
        .filter(|&it| it != Objection::UnreadSettings)
        .min()
    {
        return Some(format!("The rule {objection}."));
    }
    let is_auto = Modes::new(project, Agent::ClaudeCode).is_auto;
    is_auto.then(|| {
        "You now work in auto mode, where the rule saves no approval and skips the review.".into()
    })
}

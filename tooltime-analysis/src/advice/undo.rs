//! Applied changes that do harm as things are today.

use tooltime_core::{Agent, Objection, Profiles};

use super::topics::approval::Modes;
use crate::advice::case::Case;
use crate::advice::project::ProjectCase;
use crate::advice::{Change, InForce, Kind, Written};

/// A change that was applied in several projects comes once, since one command undoes it in all.
pub(crate) fn changes(case: &Case<'_>) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    for project in case.projects {
        for in_force in &project.facts.in_force {
            if changes.iter().all(|it| it.id != in_force.applied.id) {
                changes.extend(change(in_force, project, case.options.agents));
            }
        }
    }
    changes
}

fn change(in_force: &InForce, project: &ProjectCase, agents: Profiles) -> Option<Change> {
    let InForce { applied, written } = in_force;
    let harm = harm(written, project, agents)?;
    let mut change = Change::in_projects(Kind::Undo, &[project], "", Vec::new());
    change.topic = "undo";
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
    Some(change)
}

fn harm(written: &Written, project: &ProjectCase, agents: Profiles) -> Option<String> {
    match written {
        Written::Rules { host, rules } => harm_of_rules(rules, *host, project, agents),
        Written::Unsafe(reason) => Some((*reason).into()),
        Written::Guidance { hides_instructions } => hides_instructions
            .then(|| "It keeps an agent from reading all of your own instructions.".into()),
    }
}

fn harm_of_rules(
    rules: &[String],
    host: Agent,
    project: &ProjectCase,
    agents: Profiles,
) -> Option<String> {
    let book = agents.rule_book(host)?;
    if rules.iter().any(|rule| book.allows_any_arguments(rule)) {
        return Some(
            "The rule allows any arguments, with which the agent can run any program unasked."
                .into(),
        );
    }
    let objections = rules
        .iter()
        .filter_map(|rule| book.objection(rule, project.facts.of(host)));
    if let Some(objection) = objections
        .filter(|&it| it != Objection::UnreadSettings)
        .min()
    {
        return Some(format!("The rule {}.", objection.reason(agents.name(host))));
    }
    let is_auto = Modes::new(project, host).is_auto;
    is_auto.then(|| {
        "You now work in auto mode, where the rule saves no approval and skips the review.".into()
    })
}

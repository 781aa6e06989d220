//! What is kept of each run of a test, a check, a build or a commit.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use tooltime_core::{Agent, Call, Family, FoldedCall, Label, Millis, Name, NamedThing, Operation};

use crate::activity::Activity;
use crate::advice::log::Log;
use crate::advice::noted::{NotedTask, Unclaimed};

/// These are slow when the repository's hooks are.
pub(crate) const HOOKED: &[&str] = &["git commit", "git push"];

/// The commands whose speed is the project's to change.
pub(crate) type Commands = Log<Script, CommandShare>;

/// A label, and the script's own name where the label stands for several.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Script {
    pub label: &'static str,
    pub name: Option<Name>,
    pub is_shared: bool,
}

/// One task's runs of a script.
pub(crate) struct CommandShare {
    pub host: Agent,
    /// Is equal for the tasks that began in one directory.
    pub directory: u64,
    pub runs: Box<[Run]>,
}

pub(crate) struct Run {
    pub sequence: u32,
    pub time: Millis,
    /// The part of that in which it held the agent up, and that no other topic has taken.
    pub waited: Millis,
    pub operation: Operation,
    pub is_inferred: bool,
    pub has_failed: bool,
    /// Whether it passed, and is of a kind that does the same work each time.
    pub is_comparable: bool,
    /// Whether a file was edited since the task's previous run of it, if there was one and that can matter.
    pub follows_edit: Option<bool>,
}

/// Leaves out what is not the project's to change: a sleep, a service or another agent.
pub(crate) fn note(log: &mut Commands, task: &NotedTask<'_>, unclaimed: &mut Unclaimed<'_>) {
    let mut by_script = BTreeMap::<Script, Vec<Run>>::new();
    let mut last_edit = 0;
    for run in &task.runs {
        let call = run.call;
        if call.family == Family::Repository && Activity::of_call(call) == Activity::Editing {
            last_edit = call.sequence;
        }
        let Some(label) = call.label.filter(|_| !run.is_bounded()) else {
            continue;
        };
        let name = task.record.name_of(NamedThing::Script, call.span());
        if !is_tunable(call, label, name.is_some()) || task.waits_by_name(call) {
            continue;
        }
        let script = Script {
            label: label.as_str(),
            name: name.cloned(),
            is_shared: label.is_shared(),
        };
        let is_one_script = !script.is_shared || script.name.is_some();
        let runs = by_script.entry(script).or_default();
        let previous = runs.last().filter(|_| !HOOKED.contains(&label.as_str()));
        runs.push(Run {
            sequence: call.sequence,
            time: run.run_ms,
            waited: unclaimed.take_run(run).time,
            operation: call.operation,
            is_inferred: call.is_inferred(),
            has_failed: run.failed(),
            is_comparable: is_one_script && is_whole_job(run),
            follows_edit: previous.map(|previous| last_edit > previous.sequence),
        });
    }
    for (script, runs) in by_script {
        let share = CommandShare {
            host: task.trace.host,
            directory: FxBuildHasher.hash_one(&task.record.directory),
            runs: runs.into(),
        };
        log.add(script, task.id, share);
    }
}

fn is_tunable(call: &Call, label: Label, has_name: bool) -> bool {
    if label.is_shared() && has_name {
        return true;
    }
    let is_known =
        call.family == Family::Test || call.is_build() || HOOKED.contains(&label.as_str());
    label != Label::OTHER && is_known
}

fn is_whole_job(run: &FoldedCall<'_>) -> bool {
    let is_whole = matches!(run.call.operation, Operation::TestFull | Operation::Analyze);
    (is_whole || run.call.is_build()) && !run.failed()
}

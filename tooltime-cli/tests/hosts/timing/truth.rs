//! What really happened in a scene, and how far Tooltime's reading is from it.

use std::fmt::Debug;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tooltime_agents::{ReadOptions, read_files};
use tooltime_core::{
    Call, FindingCode, Key, Millis, Origin, Outcome, TaskRecord, Timestamp, Timing, Tokens,
};

pub(super) const TOLERANCE_MS: u64 = 500;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TrueTask {
    pub prompt: String,
    /// When the model first heard of it, in Unix milliseconds. That finds its trace.
    pub first_request: u64,
    pub outcome: Outcome,
    pub calls: Vec<TrueCall>,
    /// The requests that gave an answer, without those of subagents.
    pub turns: Vec<TrueTurn>,
    /// The usage of each.
    pub tokens: Tokens,
    pub model: String,
    pub retry_ms: u64,
    pub hook_ms: u64,
    pub findings: Vec<FindingCode>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TrueTurn {
    pub ms: u64,
    pub thinking_ms: Option<u64>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TrueCall {
    /// Its command, or else its Tool Identifier.
    name: String,
    /// How long it ran, in the background too.
    run_ms: u64,
    approval_ms: u64,
    refused: bool,
    /// `None` where the host leaves that open.
    failed: Option<bool>,
    inner: bool,
    polls: usize,
    /// The host records nothing that parts its approval from its run, so Tooltime may say that it cannot tell.
    may_be_unclear: bool,
}

impl TrueCall {
    pub(super) fn new(name: &str, run_ms: u64) -> Self {
        Self {
            name: name.into(),
            run_ms,
            failed: Some(false),
            ..Self::default()
        }
    }

    pub(super) fn refused(name: &str, approval_ms: u64) -> Self {
        Self {
            name: name.into(),
            approval_ms,
            refused: true,
            ..Self::default()
        }
    }

    pub(super) fn approved_after(self, approval_ms: u64) -> Self {
        Self {
            approval_ms,
            ..self
        }
    }

    pub(super) fn failed(self) -> Self {
        Self {
            failed: Some(true),
            ..self
        }
    }

    pub(super) fn cut_short(self) -> Self {
        Self {
            failed: None,
            ..self
        }
    }

    pub(super) fn inner(self) -> Self {
        Self {
            inner: true,
            ..self
        }
    }

    pub(super) fn polled(self) -> Self {
        Self {
            polls: self.polls + 1,
            ..self
        }
    }

    pub(super) fn or_unclear(self) -> Self {
        Self {
            may_be_unclear: true,
            ..self
        }
    }
}

/// One line for each figure that Tooltime gets wrong.
pub(super) fn faults(truth: &[TrueTask], transcripts: &[PathBuf]) -> Vec<String> {
    let mut options = ReadOptions::new(Key::new([7; 32]));
    options.keep_commands = true;
    let history = read_files(transcripts, &options);
    let mut check = Check {
        prompt: "the session",
        faults: Vec::new(),
    };
    check.same("lines skipped", history.losses.skipped_lines, 0);
    let prompted = history
        .tasks
        .iter()
        .filter(|task| task.trace.origin == Origin::Prompt);
    check.same(
        "tasks that a prompt began",
        prompted.clone().count(),
        truth.len(),
    );
    // The library also gives the commands. The program must show the same times.
    let causes = crate::tasks_in(transcripts)
        .iter()
        .map(|trace| trace.causes)
        .collect::<Vec<_>>();
    check.same(
        "the program's causes",
        causes,
        history.tasks.iter().map(|task| task.trace.causes).collect(),
    );

    for true_task in truth {
        check.prompt = &true_task.prompt;
        let asked = Timestamp::from_unix_millis(true_task.first_request as i64);
        match prompted
            .clone()
            .rfind(|task| task.trace.started_at <= asked)
        {
            Some(task) => check.task(task, true_task),
            None => check.fault("no task".into()),
        }
    }
    check.faults
}

struct Check<'a> {
    prompt: &'a str,
    faults: Vec<String>,
}

impl Check<'_> {
    fn task(&mut self, task: &TaskRecord, truth: &TrueTask) {
        let trace = &task.trace;
        self.same("outcome", trace.outcome, Some(truth.outcome));
        let findings: Vec<_> = trace.findings.iter().map(|finding| finding.code).collect();
        self.same("findings", &findings, &truth.findings);

        let causes = trace.causes.unwrap_or_default();
        self.near("retries", causes.retry_ms, truth.retry_ms);
        self.near("hooks", causes.hook_ms, truth.hook_ms);
        let waits: Millis = trace.calls.iter().map(approval_of).sum();
        self.near(
            "approvals among the causes",
            causes.approval_ms,
            waits.get(),
        );

        let turns: Vec<_> = trace
            .model_turns
            .iter()
            .filter(|turn| turn.parent.is_none())
            .collect();
        self.same("turns", turns.len(), truth.turns.len());
        for (number, (turn, true_turn)) in (1..).zip(turns.iter().zip(&truth.turns)) {
            self.near(
                &format!("turn {number}"),
                turn.span.duration(),
                true_turn.ms,
            );
            let thinking = turn.thinking_ms.unwrap_or_default();
            self.near(
                &format!("turn {number}'s thinking"),
                thinking,
                true_turn.thinking_ms.unwrap_or(0),
            );
            self.same(
                &format!("turn {number}'s tokens"),
                turn.tokens,
                truth.tokens,
            );
            let model = turn.model.as_ref().map(|name| name.as_str());
            self.same(&format!("turn {number}'s model"), model, Some(&truth.model));
        }
        truth.calls.iter().for_each(|call| self.call(task, call));
    }

    fn call(&mut self, task: &TaskRecord, truth: &TrueCall) {
        let name = &truth.name;
        let is_named = |call: &Call| match task.commands.get(&call.sequence) {
            Some(command) => command == name,
            None => call.tool_name.as_str() == name,
        };
        // A script may go by the name of its only command, which comes after it.
        let Some(folded) = task
            .trace
            .folded_calls()
            .into_iter()
            .rfind(|folded| is_named(folded.call))
        else {
            return self.fault(format!("no call `{name}`"));
        };
        let call = folded.call;
        if truth.may_be_unclear
            && (call.unclear_ms > Millis::ZERO || call.timing == Timing::Bounded)
        {
            self.unclear_call(call, truth);
        } else {
            self.near(&format!("`{name}` ran"), folded.run_ms, truth.run_ms);
            self.near(
                &format!("`{name}` waited"),
                approval_of(call),
                truth.approval_ms,
            );
        }
        self.same(
            &format!("`{name}` refused"),
            call.approval.is_some_and(|it| it.refused),
            truth.refused,
        );
        self.same(
            &format!("`{name}` failed"),
            folded.failed(),
            truth.failed.unwrap_or(folded.failed()),
        );
        self.same(&format!("`{name}` polls"), folded.polls.len(), truth.polls);
        if truth.inner {
            self.same(
                &format!("`{name}` is an inner call"),
                call.parent.is_some(),
                true,
            );
        }
    }

    /// What Tooltime is sure of must be true, and together with what it calls unclear must make up the whole.
    fn unclear_call(&mut self, call: &Call, truth: &TrueCall) {
        let sure_run = if call.timing == Timing::Bounded {
            0
        } else {
            call.run_time().get()
        };
        let sure_wait = approval_of(call).get();
        if sure_run > truth.run_ms + TOLERANCE_MS || sure_wait > truth.approval_ms + TOLERANCE_MS {
            self.fault(format!(
                "`{}`: sure of a {sure_run} ms run and a {sure_wait} ms wait, but they took {} and {}",
                truth.name, truth.run_ms, truth.approval_ms
            ));
        }
        let whole = call.run_time() + call.unclear_ms + approval_of(call);
        self.near(
            &format!("`{}` ran or waited", truth.name),
            whole,
            truth.run_ms + truth.approval_ms,
        );
    }

    fn near(&mut self, what: &str, read: Millis, truth: u64) {
        if read.get().abs_diff(truth) > TOLERANCE_MS {
            self.fault(format!("{what}: {} ms, but really {truth} ms", read.get()));
        }
    }

    fn same<T: PartialEq + Debug>(&mut self, what: &str, read: T, truth: T) {
        if read != truth {
            self.fault(format!("{what}: {read:?}, but really {truth:?}"));
        }
    }

    fn fault(&mut self, fault: String) {
        self.faults.push(format!("{}: {fault}", self.prompt));
    }
}

fn approval_of(call: &Call) -> Millis {
    call.approval
        .map_or(Millis::ZERO, |approval| approval.span.duration())
}

//! The half that runs while the host waits.

use std::path::PathBuf;

use serde_json::{Value, json};
use tooltime_core::{Arm, Id, Millis, Mode};
use tooltime_guidance::Policy;

use crate::hooks::catch_up::Job;
use crate::hooks::context::{Context, now};
use crate::hooks::event::{Event, Name, Start};
use crate::hooks::hosts::Host;
use crate::hooks::journal::{Entry, Guidance, Journal, Setting};
use crate::hooks::{status, summary};

/// With both the plugin and `tooltime setup`, each event comes twice, at most this far apart.
const TWIN_WINDOW: Millis = Millis::new(5_000);

#[derive(Default)]
pub(crate) struct Answer {
    /// What the hook prints.
    pub output: Option<Value>,
    /// What is left for the other half.
    pub job: Option<Job>,
}

struct Hook<'a> {
    host: &'a Host,
    event: &'a Event,
    context: &'a Context,
    session: Id,
}

pub(crate) fn to(host: &Host, event: &Event) -> Answer {
    let Some(context) = directory(host, event).and_then(|directory| Context::in_directory(&directory)) else {
        return Answer::default();
    };
    let is_off = context.config.mode() == Mode::Off;
    if matches!(event.name, Name::PostToolUse | Name::PostToolUseFailure) {
        // It lands in the transcript, where it is the only evidence of some approvals.
        let duration = event.duration_ms.filter(|_| host.keeps_own_keys && !is_off);
        return Answer { output: duration.map(|ms| json!({ "tooltime": { "durationMs": ms } })), job: None };
    }
    let Some(session) = event.session_id.as_deref().map(Id::or_hash) else { return Answer::default() };
    status::note_run(&context, host);

    let hook = Hook { host, event, context: &context, session };
    let rules = match (event.name, &event.agent_id) {
        (Name::SubagentStart | Name::SessionStart, Some(subagent)) => hook.rules_for_subagent(subagent),
        (Name::SessionStart | Name::UserPromptSubmit, None) => hook.rules_for_conversation(),
        _ => None,
    };
    let output = rules.map(|policy| {
        json!({ "hookSpecificOutput": { "hookEventName": event.name, "additionalContext": policy.text } })
    });
    Answer { output, job: if is_off { None } else { hook.job() } }
}

/// Where the session began, or else where it is now.
fn directory(host: &Host, event: &Event) -> Option<PathBuf> {
    let began = host.project_variable.and_then(std::env::var_os).map(PathBuf::from);
    let mut known = began.into_iter().chain(event.cwd.clone());
    known.find(|directory| directory.is_absolute()).or_else(|| std::env::current_dir().ok())
}

impl Hook<'_> {
    /// Notes the setting in the journal, and returns the rules if the context needs them.
    ///
    /// A conversation keeps its rules until a compaction drops them, since a hook can add text and never remove it.
    fn rules_for_conversation(&self) -> Option<Policy> {
        let start = self.event.start();
        let mut journal = self.open_journal(&self.session);
        if self.is_twin(&journal) {
            return None;
        }
        let held = match start {
            Some(Start::Fresh | Start::Compacted) => None,
            Some(Start::Forked) => journal.guidance().cloned().or_else(|| self.guidance_of_original()),
            Some(Start::Resumed) | None => journal.guidance().cloned(),
        };

        let mode = self.context.config.mode();
        let arm = tooltime_guidance::arm(&self.session, self.context.config.holdout_percent());
        let is_held_out = arm == Some(Arm::Holdout);
        let needs_rules = mode == Mode::Coach && !is_held_out && held.is_none();
        let policy = needs_rules.then(|| summary::policy(self.context)).flatten();

        // A fork has another session's past, and a holdout that was raised can take in a guided session.
        let is_fork = journal.is_fork() || start == Some(Start::Forked);
        let is_randomised = mode == Mode::Coach && !is_fork && !(is_held_out && held.is_some());
        let guidance = held.or(policy.as_ref().map(Guidance::from));
        let setting = Setting { mode, arm: arm.filter(|_| is_randomised), guidance };

        let is_news = start.is_some() || journal.latest().is_none_or(|entry| entry.setting != setting);
        let is_noted = !is_news || self.add(&mut journal, setting);
        // With no journal, each prompt would add one more copy.
        policy.filter(|_| is_noted || matches!(start, Some(Start::Fresh | Start::Compacted)))
    }

    /// A subagent gets the rules that its conversation has, so that one task has one Policy Version.
    fn rules_for_subagent(&self, subagent: &str) -> Option<Policy> {
        let config = &self.context.config;
        let arm = tooltime_guidance::arm(&self.session, config.holdout_percent());
        if config.mode() != Mode::Coach || arm == Some(Arm::Holdout) {
            return None;
        }
        let conversation = Journal::read(&self.context.files.of_session(&self.session, "journal"));
        let policy = match conversation.latest() {
            Some(entry) => Policy::of_rules(&entry.setting.guidance.as_ref()?.rules)?,
            None => summary::policy(self.context)?,
        };

        let mut journal = self.open_journal(&Id::hash(&format!("{} {subagent}", self.session)));
        // A subagent that is given more work starts again, with the context that it had.
        let has_rules = journal.guidance().is_some() && self.event.start() != Some(Start::Compacted);
        if has_rules || self.is_twin(&journal) {
            return None;
        }
        self.add(&mut journal, Setting { mode: Mode::Coach, arm, guidance: Some((&policy).into()) });
        let transcript = self.event.transcript_path.as_deref();
        let has_inherited = transcript.is_some_and(|path| (self.host.has_inherited)(path, &policy.text));
        (!has_inherited).then_some(policy)
    }

    fn guidance_of_original(&self) -> Option<Guidance> {
        let original = (self.host.forked_from)(self.event.transcript_path.as_deref()?)?;
        Journal::read(&self.context.files.of_session(&original, "journal")).guidance().cloned()
    }

    fn open_journal(&self, conversation: &Id) -> Journal {
        Journal::open(&self.context.files.of_session(conversation, "journal")).unwrap_or_default()
    }

    /// Returns whether the entry was written.
    fn add(&self, journal: &mut Journal, setting: Setting) -> bool {
        journal
            .add(Entry { at: now(), setting, start: self.event.start(), by_plugin: self.is_plugin() })
            .is_ok()
    }

    /// Whether the other installation has just answered this same start.
    fn is_twin(&self, journal: &Journal) -> bool {
        journal.latest().is_some_and(|entry| {
            let is_same_start = entry.start.is_some() && entry.start == self.event.start();
            is_same_start && entry.by_plugin != self.is_plugin() && now().since(entry.at) < TWIN_WINDOW
        })
    }

    fn is_plugin(&self) -> bool {
        self.context.environment.variable("CLAUDE_PLUGIN_ROOT").is_some()
    }

    fn job(&self) -> Option<Job> {
        // In Codex, an event inside a subagent names the subagent's transcript, which its parent's brings in.
        let is_inside_subagent = self.event.agent_id.is_some() && self.event.name != Name::SubagentStop;
        if is_inside_subagent || self.event.name == Name::SubagentStart {
            return None;
        }
        Some(Job {
            event: self.event.name,
            at: now(),
            session: self.session.clone(),
            transcript: self.event.transcript_path.clone(),
            directory: self.context.environment.directory().into(),
        })
    }
}

impl From<&Policy> for Guidance {
    fn from(policy: &Policy) -> Self {
        Self { version: policy.version.clone(), rules: policy.rules.clone() }
    }
}

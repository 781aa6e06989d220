//! The half that runs while the host waits.

use std::path::PathBuf;

use serde_json::{Map, Value, json};
use tooltime_agents::Hooked;
use tooltime_core::format::printable;
use tooltime_core::{Id, Millis, Mode};
use tooltime_guidance::Policy;
use tooltime_library::notes::{Guidance, Journal, Moment, Note, Setting, Start};

use crate::hooks::after_task::Ending;
use crate::hooks::catch_up::Job;
use crate::hooks::context::{HookContext, now};
use crate::hooks::event::{Event, Name};
use crate::hooks::setting::Situation;
use crate::hooks::{status, summary};

/// With both the plugin and `tooltime setup`, each event comes twice, at most this far apart.
const TWIN_WINDOW: Millis = Millis::new(5_000);
/// `tooltime status` has the rest.
const MAX_MISTAKES_SHOWN: usize = 3;

#[derive(Default)]
pub(crate) struct Answer {
    /// What the hook prints.
    pub output: Option<Value>,
    /// What is left for the other half.
    pub job: Option<Job>,
    /// At a Stop, which prints nothing else, the task that may be worth a line.
    pub ending: Option<Ending>,
}

struct Hook<'a> {
    host: Hooked,
    event: &'a Event,
    context: &'a HookContext,
    session: Id,
}

pub(crate) fn to(host: Hooked, event: &Event) -> Answer {
    let directories = directories(host, event);
    let Some(context) = HookContext::in_directories(&directories) else {
        return Answer::default();
    };
    let is_off = context.mode() == Mode::Off;
    if matches!(event.name, Name::PostToolUse | Name::PostToolUseFailure) {
        // It lands in the transcript, where it is the only evidence of some approvals.
        let duration = event
            .duration_ms
            .filter(|_| host.hooks.keeps_own_keys && !is_off);
        return Answer {
            output: duration.map(|ms| json!({ "tooltime": { "durationMs": ms } })),
            ..Answer::default()
        };
    }
    let Some(session) = event.session_id.as_deref().map(Id::or_hash) else {
        return Answer::default();
    };
    status::note_run(&context, host);
    if event.name == Name::SessionStart {
        tooltime_library::note_own_mode(&context.home);
    }

    let hook = Hook {
        host,
        event,
        context: &context,
        session,
    };
    let mut journal = hook.open_journal(&hook.session);
    let is_own_stop = event.name == Name::Stop && event.agent_id.is_none() && !is_off;
    let transcript = event.transcript_path.clone().filter(|_| is_own_stop);
    let ending = transcript.and_then(|path| Ending::new(path, &hook.session, &journal, &context));
    Answer {
        output: hook.output(&mut journal),
        ending,
        job: if is_off { None } else { hook.job(directories) },
    }
}

/// Where the session began, and where it is now.
fn directories(host: Hooked, event: &Event) -> Vec<PathBuf> {
    let began = host
        .hooks
        .project_variable
        .and_then(std::env::var_os)
        .map(PathBuf::from);
    let mut known: Vec<_> = began
        .into_iter()
        .chain(event.cwd.clone())
        .filter(|it| it.is_absolute())
        .collect();
    if known.is_empty() {
        known.extend(std::env::current_dir());
    }
    known
}

impl Hook<'_> {
    /// Notes in the journal what is in force, and returns what the model or the user must be told.
    fn output(&self, journal: &mut Journal) -> Option<Value> {
        let (mut rules, mut mistakes) = (None, Vec::new());
        match (self.event.name, &self.event.agent_id) {
            (Name::SubagentStart | Name::SessionStart, Some(subagent)) => {
                rules = self.rules_for_subagent(subagent, journal);
                // Without a note of the conversation, the next subagent's rules come from the summary too.
                if journal.latest().is_some() {
                    self.note(journal, Moment::Opening);
                }
            }
            (_, Some(_)) => {}
            (Name::SessionStart | Name::UserPromptSubmit, None) if !self.is_twin(journal) => {
                rules = self.rules_for_conversation(journal);
                if self.event.name == Name::SessionStart {
                    mistakes = self.mistakes();
                }
            }
            (Name::Stop | Name::StopFailure | Name::Interrupt, None) => {
                self.note(journal, Moment::Stop)
            }
            (Name::SessionEnd, None) => self.note(journal, Moment::Exit),
            _ => {}
        }

        let mut output = Map::new();
        if let Some(policy) = rules {
            let for_model =
                json!({ "hookEventName": self.event.name, "additionalContext": policy.text });
            output.insert("hookSpecificOutput".into(), for_model);
        }
        // Both hosts show this to the user, and neither to the model.
        if !mistakes.is_empty() {
            let lines = mistakes
                .iter()
                .take(MAX_MISTAKES_SHOWN)
                .map(|it| format!("Tooltime: {}.", printable(it)));
            output.insert(
                "systemMessage".into(),
                Vec::from_iter(lines).join("\n").into(),
            );
        }
        (!output.is_empty()).then(|| output.into())
    }

    /// Those in the config. One that means Off Mode comes first, since only a few are shown.
    fn mistakes(&self) -> Vec<&String> {
        let config = &self.context.config;
        let means_off = config.mode(None).warning();
        let mut mistakes = Vec::from_iter(&config.warnings);
        mistakes.sort_by_key(|&mistake| Some(mistake) != means_off.as_ref());
        mistakes
    }

    /// Notes the opening, and returns the rules if the context needs them. It keeps them until a compaction.
    fn rules_for_conversation(&self, journal: &mut Journal) -> Option<Policy> {
        let start = self.event.start();
        let mut situation = self.situation(journal);
        match start {
            Some(Start::Fresh | Start::Compacted) => situation.held = None,
            Some(Start::Forked) => {
                situation.is_fork = true;
                situation.held = situation.held.or_else(|| self.guidance_of_original());
            }
            Some(Start::Resumed) | None => {}
        }
        let policy = situation
            .needs_rules()
            .then(|| summary::policy(self.context))
            .flatten();
        let setting = situation.setting(policy.as_ref().map(Guidance::from));
        let transcript = start.and(self.event.transcript_path.as_ref());
        let had_records =
            transcript.is_some_and(|path| path.metadata().is_ok_and(|file| file.len() > 0));
        let is_noted = journal
            .add(&Note {
                start,
                had_records,
                ..self.new_note(setting)
            })
            .is_ok();
        // With no journal, each prompt would add one more copy.
        policy.filter(|_| is_noted || matches!(start, Some(Start::Fresh | Start::Compacted)))
    }

    /// A subagent gets the rules that its conversation has, so that one task has one Policy Version.
    fn rules_for_subagent(&self, subagent: &str, conversation: &Journal) -> Option<Policy> {
        let situation = Situation {
            held: None,
            ..self.situation(conversation)
        };
        if !situation.needs_rules() {
            return None;
        }
        let policy = match conversation.latest() {
            Some(note) => Policy::of_rules(&note.setting.guidance?.rules)?,
            None => summary::policy(self.context)?,
        };

        let mut journal = self.open_journal(&Id::hash(&format!("{} {subagent}", self.session)));
        // A subagent that is given more work starts again, with the context that it had.
        let has_rules =
            journal.guidance().is_some() && self.event.start() != Some(Start::Compacted);
        if has_rules || self.is_twin(&journal) {
            return None;
        }
        let note = self.new_note(situation.setting(Some((&policy).into())));
        let _ = journal.add(&Note {
            start: self.event.start(),
            ..note
        });
        let transcript = self.event.transcript_path.as_deref();
        let has_inherited =
            transcript.is_some_and(|path| (self.host.hooks.has_inherited)(path, &policy.text));
        (!has_inherited).then_some(policy)
    }

    fn situation(&self, journal: &Journal) -> Situation {
        Situation {
            mode: self.context.mode(),
            drawn_arm: tooltime_guidance::arm(&self.session, self.context.config.holdout_percent()),
            is_fork: journal.is_fork(),
            held: journal.guidance(),
        }
    }

    fn guidance_of_original(&self) -> Option<Guidance> {
        let original = (self.host.hooks.forked_from)(self.event.transcript_path.as_deref()?)?;
        Journal::read(&self.context.notes.journal(&original)).guidance()
    }

    fn open_journal(&self, conversation: &Id) -> Journal {
        Journal::open(&self.context.notes.journal(conversation)).unwrap_or_default()
    }

    /// For a moment at which the context gets no rules.
    fn note(&self, journal: &mut Journal, moment: Moment) {
        let setting = self.situation(journal).setting(None);
        // Off Mode keeps no time of an end.
        if setting.mode == Mode::Off && moment != Moment::Opening && journal.ends_off() {
            return;
        }
        let _ = journal.add(&Note {
            moment,
            ..self.new_note(setting)
        });
    }

    fn new_note(&self, setting: Setting) -> Note {
        Note {
            at: now(),
            setting,
            start: None,
            by_plugin: self.is_plugin(),
            moment: Moment::Opening,
            had_records: false,
            host: Some(self.host.agent),
            consent: self.context.consent(),
        }
    }

    /// Whether the other installation has just answered this same start.
    fn is_twin(&self, journal: &Journal) -> bool {
        journal.latest().is_some_and(|note| {
            let is_same_start = note.start.is_some() && note.start == self.event.start();
            is_same_start
                && note.by_plugin != self.is_plugin()
                && now().since(note.at) < TWIN_WINDOW
        })
    }

    fn is_plugin(&self) -> bool {
        self.context
            .environment
            .variable(self.host.hooks.plugin_variable)
            .is_some()
    }

    fn job(&self, directories: Vec<PathBuf>) -> Option<Job> {
        // In Codex, an event inside a subagent names the subagent's transcript, which its parent's brings in.
        let is_inside_subagent =
            self.event.agent_id.is_some() && self.event.name != Name::SubagentStop;
        if is_inside_subagent || self.event.name == Name::SubagentStart {
            return None;
        }
        Some(Job {
            event: self.event.name,
            at: now(),
            session: self.session.clone(),
            transcript: self.event.transcript_path.clone(),
            directories,
        })
    }
}

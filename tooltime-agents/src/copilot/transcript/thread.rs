//! The tasks of one agent: the one that the user talks to, or a subagent.

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use tooltime_core::{Event, HookEvent, Origin, Outcome, Timestamp, Tokens, TurnDetails};

use super::calls::Calls;
use super::{is_of_conversation, note_mode};
use crate::Period;
use crate::lines::json::Json;
use crate::lines::{STEERING_GAP, content, token_count};
use crate::tasks::draft::{Mark, mark};
use crate::tasks::sink::{Request, Sink, TurnEnd};

#[derive(Default)]
pub(super) struct Thread {
    /// For a subagent, the call that began it.
    caller: Option<Mark>,
    /// Whether a task is under way. Nothing marks its end but an answer.
    is_working: bool,
    turn: Turn,
    /// Older versions mark none of a subagent's turns.
    marks_turns: bool,
    calls: Calls,
    /// When each hook began that has not ended, by its id.
    hooks: FxHashMap<Mark, Timestamp>,
    /// A prompt's hooks come before the prompt.
    prompt_hooks: Option<Period>,
    compacting_since: Option<Timestamp>,
    /// One that ended while a request was due. It may have run beside that request.
    compaction: Option<Period>,
    model: CompactString,
    effort: CompactString,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Turn {
    /// No response is due. The host writes one itself now and then, to fetch a command's output.
    #[default]
    Over,
    /// A request has been due since then.
    Due(Timestamp),
    /// Its usage record has timed it.
    Timed,
    /// Its messages time it, in versions without usage records.
    Answering,
}

impl Thread {
    pub(super) fn of_subagent(caller: Mark) -> Self {
        Self {
            caller: Some(caller),
            ..Self::default()
        }
    }

    /// Tells whether it knows the kind of record.
    pub(super) fn record(
        &mut self,
        kind: &str,
        at: Timestamp,
        data: Json<'_>,
        sink: &mut Sink<'_>,
    ) -> bool {
        match kind {
            "user.message" => self.prompt(at, data, sink),
            "system.notification" => self.notification(at, data.get("kind"), sink),
            "assistant.turn_start" => self.start_turn(at, sink),
            "session.usage_record" => self.usage(at, data.get("usage"), sink),
            "assistant.message" => self.message(at, data, sink),
            "assistant.turn_end" => {}
            "tool.execution_start" if self.is_working => {
                self.turn = Turn::Over;
                self.calls.start(at, data, sink);
            }
            // The user's own command.
            "tool.execution_start" | "tool.user_requested" => {}
            "tool.execution_complete" => self.calls.end(at, data, sink),
            "permission.requested" => {
                note_mode(data, sink);
                self.calls.ask(at, data);
            }
            "permission.completed" => self.calls.answer(at, data, sink),
            "hook.start" => {
                self.hooks
                    .insert(mark(data.get("hookInvocationId").word()), at);
                self.calls.start_hook(data);
            }
            "hook.end" => self.end_hook(at, data, sink),
            "session.compaction_start" => self.compacting_since = Some(at),
            "session.compaction_complete" => self.end_compaction(at, sink),
            "session.model_change" => self.note_model(data),
            "session.task_complete" => self.end(at, Outcome::Completed, sink),
            "session.error" | "subagent.failed" => self.end(at, Outcome::Error, sink),
            // An interrupt names no subagent, which then ends in the middle of its work.
            "abort" | "subagent.completed" => self.end(at, Outcome::Aborted, sink),
            _ => {
                let family = kind.split('.').next().unwrap_or_default();
                return matches!(
                    family,
                    "session" | "subagent" | "permission" | "skill" | "mcp"
                );
            }
        }
        true
    }

    pub(super) fn note_model(&mut self, data: Json<'_>) {
        self.model = data
            .get("newModel")
            .or(data.get("selectedModel"))
            .word()
            .into();
        self.effort = data.get("reasoningEffort").word().into();
    }

    pub(super) fn open(
        &mut self,
        at: Timestamp,
        origin: Origin,
        prompt: &str,
        sink: &mut Sink<'_>,
    ) {
        let (origin, opener) = match self.caller {
            Some(caller) => (Origin::Background, caller.to_string()),
            None => (origin, String::new()),
        };
        sink.open(at, &opener, origin, prompt);
        self.is_working = true;
        self.turn = Turn::Over;
    }

    fn prompt(&mut self, at: Timestamp, data: Json<'_>, sink: &mut Sink<'_>) {
        let hooks = self
            .prompt_hooks
            .take()
            .filter(|hooks| at.since(hooks.last) <= STEERING_GAP);
        let sent = hooks.map_or(at, |hooks| hooks.first);
        let is_users = matches!(data.get("source").word(), "" | "user")
            && !data.get("isAutopilotContinuation").is_true();
        let follows_work = sink.has_work() && sink.worked_within(STEERING_GAP, sent);
        let steers = match data.get("delivery").word() {
            "" => follows_work,
            delivery => delivery == "steering",
        };
        if self.caller.is_some() && self.is_working && !sink.has_work() {
            // Its task opened when it was started, without this prompt.
            let start = sink.last_work().unwrap_or(sent);
            self.open(
                start,
                Origin::Background,
                &content::prompt(data.get("content")),
                sink,
            );
        } else if !is_users && (self.is_working || follows_work && self.caller.is_none()) {
            // A skill's text, or the host telling the agent to go on.
        } else if is_users && self.is_working && steers {
            sink.record(None, at, Event::Steered);
        } else {
            let origin = if is_users {
                Origin::Prompt
            } else {
                Origin::WakeUp
            };
            self.open(sent, origin, &content::prompt(data.get("content")), sink);
        }
        if is_users {
            sink.typed(data.get("content"));
        }
        if let Some(hooks) = hooks {
            sink.hook(HookEvent::UserPromptSubmit, hooks.first, hooks.last);
        }
    }

    fn notification(&mut self, at: Timestamp, news: Json<'_>, sink: &mut Sink<'_>) {
        self.calls.notified(at, news, sink);
        let wakes = news.get("type").word() != "instruction_discovered";
        if wakes && !self.is_working {
            self.open(at, Origin::WakeUp, "", sink);
        }
    }

    fn start_turn(&mut self, at: Timestamp, sink: &mut Sink<'_>) {
        // A Stop hook can send the agent back to work after its answer.
        if !self.is_working && !sink.worked_within(STEERING_GAP, at) {
            self.open(at, Origin::WakeUp, "", sink);
        }
        self.is_working = true;
        self.turn = Turn::Due(at);
        self.marks_turns = true;
        sink.carry_on();
    }

    fn details<'a>(&'a self, data: Json<'a>) -> TurnDetails<'a> {
        let word_or = |key, otherwise: &'a str| match data.get(key).word() {
            "" => otherwise,
            word => word,
        };
        TurnDetails::default()
            .model(word_or("model", &self.model))
            .effort(word_or("reasoningEffort", &self.effort))
    }

    /// It is stamped at the end of the response.
    fn usage(&mut self, at: Timestamp, usage: Json<'_>, sink: &mut Sink<'_>) {
        if !is_of_conversation(usage) || self.turn == Turn::Over {
            return;
        }
        let count = |key| token_count(usage.get(key));
        let cached = count("cacheReadTokens");
        let fresh = count("inputTokens").map(|input| input.saturating_sub(cached.unwrap_or(0)));
        let tokens = Tokens::new(
            fresh,
            cached,
            count("outputTokens"),
            count("reasoningTokens"),
        );
        let due = match self.turn {
            Turn::Due(since) => since,
            Turn::Answering => {
                return sink.record(None, at, self.details(usage).tokens(tokens).into());
            }
            // A response that was cut off is followed by another in the same turn.
            _ => sink.last_work().unwrap_or(at),
        };
        let sent = usage
            .get("duration")
            .millis()
            .map_or(due, |time| due.max(at - time));
        let due = self.after_compaction(due, sent, sink);
        let is_cut_off = usage.get("finishReason").word() == "length";
        let details = self.details(usage).tokens(tokens).cut_off(is_cut_off);
        sink.turn(
            Request::LastAttempt { due, sent },
            TurnEnd::Response(at),
            details,
        );
        self.turn = Turn::Timed;
    }

    fn message(&mut self, at: Timestamp, data: Json<'_>, sink: &mut Sink<'_>) {
        let tokens = Tokens::new(None, None, token_count(data.get("outputTokens")), None);
        if self.turn == Turn::Over && self.is_working && !self.marks_turns && self.caller.is_some()
        {
            self.turn = Turn::Due(sink.last_work().unwrap_or(at));
        }
        match self.turn {
            Turn::Over => return,
            Turn::Timed => sink.extend(at),
            Turn::Answering => {
                sink.record(None, at, Event::ResponseEnd);
                sink.record(None, at, self.details(data).tokens(tokens).into());
            }
            Turn::Due(since) => {
                // Nothing says whether a compaction held this request up, so its time stays in the turn.
                self.after_compaction(since, since, sink);
                let details = self.details(data).tokens(tokens);
                sink.turn(Request::After(since), TurnEnd::Response(at), details);
                self.turn = Turn::Answering;
            }
        }
        self.is_working = data.get("toolRequests").items().next().is_some();
        sink.set_outcome_or_carry_on((!self.is_working).then_some(Outcome::Completed));
    }

    fn end_hook(&mut self, at: Timestamp, data: Json<'_>, sink: &mut Sink<'_>) {
        let Some(since) = self
            .hooks
            .remove(&mark(data.get("hookInvocationId").word()))
        else {
            return;
        };
        let run = Period {
            first: since,
            last: at,
        };
        let event = match data.get("hookType").word() {
            "userPromptSubmitted" => {
                self.prompt_hooks = Some(run);
                return;
            }
            // These hold no task up.
            "sessionEnd" | "notification" => return,
            "sessionStart" => HookEvent::SessionStart,
            "preToolUse" => HookEvent::PreToolUse,
            "permissionRequest" => HookEvent::PermissionRequest,
            "postToolUse" => HookEvent::PostToolUse,
            "postToolUseFailure" => HookEvent::PostToolUseFailure,
            "subagentStart" => HookEvent::SubagentStart,
            "subagentStop" => HookEvent::SubagentStop,
            "preCompact" => HookEvent::PreCompact,
            "agentStop" => HookEvent::Stop,
            _ => HookEvent::Other,
        };
        self.calls.end_hook(event, run, data, sink);
        let follows_answer = event == HookEvent::Stop && sink.worked_within(STEERING_GAP, since);
        if self.is_working || follows_answer {
            sink.hook(event, since, at);
        }
    }

    /// It runs in the background while there is room, and then holds up only a request that is due.
    fn end_compaction(&mut self, at: Timestamp, sink: &mut Sink<'_>) {
        let Some(since) = self.compacting_since.take().filter(|_| self.is_working) else {
            return;
        };
        match self.turn {
            Turn::Due(_) => {
                self.compaction = Some(Period {
                    first: since,
                    last: at,
                })
            }
            _ => sink.compaction(since.max(sink.last_work().unwrap_or(since)), at),
        }
    }

    /// Books what a compaction took of the time from `due` until a request was `sent`. Gives the start of the rest.
    fn after_compaction(
        &mut self,
        due: Timestamp,
        sent: Timestamp,
        sink: &mut Sink<'_>,
    ) -> Timestamp {
        let Some(compaction) = self.compaction.take() else {
            return due;
        };
        let end = compaction.last.min(sent).max(due);
        sink.compaction(compaction.first.max(due).min(end), end);
        end
    }

    fn end(&mut self, at: Timestamp, outcome: Outcome, sink: &mut Sink<'_>) {
        if !self.is_working {
            return;
        }
        if let Turn::Due(since) = self.turn {
            let since = self.after_compaction(since, at, sink);
            let end = match outcome {
                Outcome::Error => TurnEnd::Failure(at),
                _ => TurnEnd::Response(at),
            };
            sink.turn(Request::At(since), end, self.details(Json::default()));
        }
        if outcome == Outcome::Aborted {
            self.calls.abort(at, sink);
        }
        sink.extend(at);
        sink.set_outcome(outcome);
        self.is_working = false;
        self.turn = Turn::Over;
    }
}

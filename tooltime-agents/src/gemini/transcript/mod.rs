//! Gemini CLI: a header and then messages, each stamped when it is whole. A response is written again as its calls go on.

mod calls;
mod format;
mod subagents;

use rustc_hash::FxHashSet;
use tooltime_core::{Event, Id, Millis, Origin, Outcome, Timestamp, Tokens, TurnDetails};

pub(super) use self::format::{Document, FORMAT};
use super::places::directory_of;
use crate::lines::json::{Index, Json};
use crate::lines::{IDLE_GAP, Reader, STEERING_GAP, content, token_count};
use crate::tasks::adopt::Kinship;
use crate::tasks::draft::{Mark, mark};
use crate::tasks::sink::{Author, Request, Sink, TurnEnd};

/// What is stamped within this time was written at one go.
const TOGETHER: Millis = Millis::new(50);

#[derive(Default)]
struct Gemini {
    /// The session whose transcript brought this one in.
    parent: Option<Mark>,
    /// The id of a session that may have subagents to bring in.
    session: Option<Id>,
    is_subagent: bool,
    /// Whether the model has more to say.
    is_working: bool,
    /// A prompt opens its task only when something follows, since a compaction writes old prompts again.
    prompt: Option<Prompt>,
    /// The id and the latest version of the last response, which is read when the next message comes.
    held: Option<(Mark, String)>,
    /// When the user stopped the task, if that is still to be told.
    cancelled_at: Option<Timestamp>,
    /// Whether a compaction is writing the conversation again.
    is_rewriting: bool,
    seen: FxHashSet<Mark>,
}

struct Prompt {
    at: Timestamp,
    id: String,
    text: String,
    typed: String,
}

impl Reader for Gemini {
    fn record(&mut self, record: Json<'_>, sink: &mut Sink<'_>) {
        if record.get("projectHash").exists() {
            self.header(record, sink);
            // The older form, if it was saved on one line.
            for message in record.get("messages").items() {
                self.message(message, sink);
            }
        } else if record.get("type").exists() {
            self.message(record, sink);
        } else if record.get("$set").exists() {
            set_title(record.get("$set"), sink);
        } else if record.get("$patch").exists() {
            // What it takes out of the conversation took time all the same.
            self.is_rewriting = false;
        }
    }

    fn finish(&mut self, sink: &mut Sink<'_>) {
        self.catch_up(sink);
        sink.close();
        if let Some(session) = self.session.take() {
            subagents::read_all(&session, sink);
        }
    }

    fn skip_ahead(&mut self) {
        self.is_working = false;
    }
}

impl Gemini {
    fn header(&mut self, header: Json<'_>, sink: &mut Sink<'_>) {
        let (id, is_subagent) = (
            header.get("sessionId").word(),
            header.get("kind").word() == "subagent",
        );
        // If the same session goes on, its subagents are read at its end.
        self.session.take_if(|session| session.as_str() == id);
        self.finish(sink);
        *self = Self {
            parent: self.parent,
            session: Id::new(id)
                .ok()
                .filter(|_| !is_subagent && self.parent.is_none()),
            is_subagent,
            ..Self::default()
        };
        sink.set_id(id);
        set_title(header, sink);
        let directory = directory_of(sink.path, header.get("projectHash").word());
        sink.whereabouts.set_project(directory.map(Into::into));
        sink.kinship = Kinship {
            parent_session: self.parent,
            handled_with: &["agent"],
            ..Kinship::default()
        };
    }

    fn message(&mut self, message: Json<'_>, sink: &mut Sink<'_>) {
        let kind = message.get("type").word();
        if !matches!(kind, "user" | "gemini" | "info" | "error" | "warning") {
            if message.get("timestamp").exists() {
                sink.unknown(kind, message);
                sink.name_unknown(kind);
            }
            return;
        }
        let Some(at) = sink.time_of(message) else {
            return;
        };
        let id = mark((message.get("id").word(), at));
        if let Some((_, text)) = self.held.as_mut().filter(|(held, _)| *held == id) {
            *text = message.literal().into();
            return;
        }
        if !self.seen.insert(id) {
            return;
        }
        let text = content::prompt(message.get("content"));
        let is_result = || {
            message
                .get("content")
                .items()
                .any(|part| part.get("functionResponse").exists())
        };
        match kind {
            "user" if self.is_rewriting || is_result() || text.starts_with("<session_context>") => {
            }
            "user" => {
                self.catch_up(sink);
                let id = message.get("id").word().into();
                self.prompt = Some(Prompt {
                    at,
                    id,
                    text: text.into(),
                    typed: sink.typed_text(message.get("content")),
                });
            }
            "gemini" if is_the_hosts(message) => self.made_up_response(at, &text, sink),
            "gemini" => {
                self.catch_up(sink);
                self.is_rewriting = false;
                self.held = Some((id, message.literal().into()));
            }
            "error" => self.failure(at, sink),
            _ if text.starts_with("Request cancelled") => self.cancelled_at = Some(at),
            _ => self.is_rewriting = false,
        }
    }

    /// Tells the sink of what was held back.
    fn catch_up(&mut self, sink: &mut Sink<'_>) {
        if let Some((_, text)) = self.held.take() {
            self.response(Index::default().parse(&text), sink);
        }
        if let Some(at) = self.cancelled_at.take() {
            self.stop_request(TurnEnd::Response(at), at, Outcome::Aborted, sink);
        }
    }

    /// Makes sure that a task is open for a response that ends now, and says when its request can have left.
    fn take_up_work(&mut self, at: Timestamp, sink: &mut Sink<'_>) -> Timestamp {
        let origin = if self.is_subagent {
            Origin::Background
        } else {
            Origin::Prompt
        };
        let prompt = self.prompt.take();
        match &prompt {
            Some(prompt) if self.is_working && sink.worked_within(STEERING_GAP, prompt.at) => {
                sink.record(None, prompt.at, Event::Steered);
            }
            Some(prompt) => sink.open(prompt.at, &prompt.id, origin, &prompt.text),
            None if self.is_working || sink.worked_within(IDLE_GAP, at) => {}
            None => sink.open(at, "", origin, ""),
        }
        sink.add_prompt(prompt.map(|it| it.typed).unwrap_or_default());
        sink.last_work().unwrap_or(at).min(at)
    }

    fn response(&mut self, message: Json<'_>, sink: &mut Sink<'_>) {
        let Some(at) = message.get("timestamp").instant() else {
            return;
        };
        let sent = self.take_up_work(at, sink);
        let thoughts = message.get("thoughts").items();
        let thought_until = thoughts
            .filter_map(|thought| thought.get("timestamp").instant())
            .max();
        let thought_until =
            thought_until.filter(|&until| until >= sent && at.since(until) > TOGETHER);
        let tokens = tokens_of(message.get("tokens"));

        // Older versions wrote a response without text only when its calls were done.
        let is_late = message.get("content").raw() == b"\"\""
            && calls::first_end(message).is_some_and(|end| end <= at);
        let written = if is_late {
            thought_until.unwrap_or(sent)
        } else {
            at
        };
        if !is_late || written > sent || tokens.output.is_some() {
            let details = TurnDetails::default()
                .model(message.get("model").word())
                .tokens(tokens);
            sink.turn(Request::After(sent), TurnEnd::Response(written), details);
        }
        if let Some(until) = thought_until {
            sink.record(None, until, Event::ThinkingEnd);
        }

        let outcome = calls::record(message, written, is_late, sink);
        self.is_working = outcome.is_none();
        sink.set_outcome_or_carry_on(outcome);
    }

    /// The host writes responses itself: after the summary of a compaction, and where a conversation needs one.
    fn made_up_response(&mut self, at: Timestamp, text: &str, sink: &mut Sink<'_>) {
        self.catch_up(sink);
        let summary = self
            .prompt
            .take_if(|prompt| at.since(prompt.at) <= TOGETHER);
        if summary.is_some() {
            self.is_rewriting = true;
            // Only its end is stamped. After an answer the time before it may be idle, so it is in no task.
            if self.is_working && sink.worked_within(IDLE_GAP, at) {
                sink.compaction(sink.last_work().unwrap_or(at), at);
            }
        } else if !self.is_rewriting && text.starts_with("[The previous response was interrupted") {
            self.is_working = false;
        }
    }

    fn failure(&mut self, at: Timestamp, sink: &mut Sink<'_>) {
        self.catch_up(sink);
        self.stop_request(TurnEnd::Failure(at), at, Outcome::Error, sink);
    }

    /// Ends the task, if a request of it was under way.
    fn stop_request(&mut self, end: TurnEnd, at: Timestamp, outcome: Outcome, sink: &mut Sink<'_>) {
        let waited_since = self.prompt.as_ref().map(|prompt| prompt.at);
        let waited_since = waited_since.or(sink.last_work().filter(|_| self.is_working));
        if waited_since.is_some_and(|since| at.since(since) <= IDLE_GAP) {
            let sent = self.take_up_work(at, sink);
            sink.turn(Request::After(sent), end, TurnDetails::default());
            sink.set_outcome(outcome);
        }
        self.is_working = false;
    }
}

/// A response that the host wrote has its parts as a list, and no model.
fn is_the_hosts(response: Json<'_>) -> bool {
    response.get("content").raw().starts_with(b"[") && !response.get("model").exists()
}

/// Its input includes the cached tokens, and its output leaves out the thoughts.
fn tokens_of(counts: Json<'_>) -> Tokens {
    let [input, cached, output, thoughts] =
        ["input", "cached", "output", "thoughts"].map(|key| token_count(counts.get(key)));
    let fresh = input.map(|input| input.saturating_sub(cached.unwrap_or(0)));
    let output = output.map(|output| output.saturating_add(thoughts.unwrap_or(0)));
    Tokens::new(fresh, cached, output, thoughts)
}

fn set_title(facts: Json<'_>, sink: &mut Sink<'_>) {
    sink.set_title("", Author::Host, facts.get("summary").text().as_deref());
}

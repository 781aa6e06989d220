//! The Node-API binding that `tooltime.ts` calls. It gives Pi's events their meaning, and holds no rule or figure.
//!
//! It is private to the extension: `Addon` in `tooltime.ts` is its type.

#![allow(missing_docs, reason = "the macros generate public items of their own")]

mod meaning;
mod reply;

use napi_derive::napi;
use tooltime_host::{
    Agent, CallEnd, Completion, Ending, Event, Input, Millis, Mode, Outcome, Session, Setup,
};

use self::meaning::{Response, ending_of_unrun_call};
use self::reply::Ticket;

/// Pi indents a notification by one column, and leaves one free on the right.
const NOTIFICATION_MARGIN: u32 = 2;
/// What Pi calls its version when its manifest has none.
const NO_VERSION: &str = "0.0.0";

#[napi(object)]
pub struct Place {
    pub agent_dir: String,
    pub project: String,
    pub config_folder: String,
    pub host_version: Option<String>,
    pub trusted: bool,
    pub session_id: String,
    pub saved_modes: Vec<String>,
}

/// One Pi session.
#[napi]
pub struct Tooltime {
    session: Option<Session>,
    /// What the model's latest response implies.
    outcome: Outcome,
    /// Whether a dialog has opened since the latest call started. Pi settles each call before it starts the next.
    has_asked: bool,
}

#[napi]
impl Tooltime {
    #[napi(constructor, catch_unwind)]
    pub fn new(place: Place) -> Self {
        // The default hook would write over Pi's screen, and a panic's message can quote a command.
        std::panic::set_hook(Box::new(|_| {}));
        let version = place.host_version.filter(|version| version != NO_VERSION);
        let setup = Setup::new(place.agent_dir, place.project, &place.session_id)
            .host(Agent::named("pi"))
            .host_version(&version.unwrap_or_default())
            .project_config(place.config_folder, place.trusted)
            .transcripts(|name| std::env::var_os(name))
            .saved_mode(latest(&place.saved_modes));
        Self {
            session: Some(Session::start(setup)),
            outcome: Outcome::Completed,
            has_asked: false,
        }
    }

    #[napi(catch_unwind)]
    pub fn startup(&mut self) -> Ticket {
        Ticket::new(self.session.as_mut().map(Session::startup))
    }

    #[napi(catch_unwind)]
    pub fn restore_mode(&mut self, saved_modes: Vec<String>) {
        self.with(|session| session.restore_mode(latest(&saved_modes)));
    }

    #[napi(catch_unwind)]
    pub fn footer(&self) -> Option<String> {
        self.session
            .as_ref()
            .filter(|session| session.mode() != Mode::Off)
            .map(Session::footer)
    }

    #[napi(catch_unwind)]
    pub fn begin_task(&mut self, prompt: Option<String>) -> Option<String> {
        let session = self.session.as_mut()?;
        match prompt {
            Some(prompt) => session.begin_task(&prompt),
            None => session.begin_wake_up(),
        }
    }

    #[napi(catch_unwind)]
    pub fn agent_started(&mut self) {
        self.with(Session::ensure_task);
    }

    #[napi(catch_unwind)]
    pub fn turn_started(&mut self) {
        // Pi 0.83 has no event for a compaction that fails.
        self.record(Event::CompactionEnd);
        self.record(Event::TurnStart);
    }

    #[napi(catch_unwind)]
    pub fn thinking_ended(&mut self) {
        self.record(Event::ThinkingEnd);
    }

    #[napi(catch_unwind)]
    pub fn response_ended(&mut self, response: Response) {
        self.outcome = response.outcome();
        self.record(response.details().into());
        self.record(if self.outcome == Outcome::Error {
            Event::RequestFailed
        } else {
            Event::ResponseEnd
        });
    }

    #[napi(catch_unwind)]
    pub fn compacting(&mut self, compacting: bool) {
        self.record(if compacting {
            Event::CompactionStart
        } else {
            Event::CompactionEnd
        });
    }

    #[napi(catch_unwind)]
    pub fn user_spoke(&mut self) {
        self.record(Event::Steered);
    }

    #[napi(catch_unwind)]
    pub fn waiting_for_user(&mut self, waiting: bool) {
        self.has_asked |= waiting;
        self.record(if waiting {
            Event::WaitStart
        } else {
            Event::WaitEnd
        });
    }

    #[napi(catch_unwind)]
    pub fn call_started(&mut self, id: String, tool: String, parent: Option<String>) {
        self.has_asked = false;
        self.with(|session| {
            session.record_inside(
                parent.as_deref(),
                Event::CallStart {
                    id: &id,
                    tool: &tool,
                },
            )
        });
    }

    #[napi(catch_unwind)]
    pub fn call_input(&mut self, id: String, json: String, whole: bool) {
        let input = if whole {
            Input::json(&json)
        } else {
            Input::json(&json).incomplete()
        };
        self.record(Event::CallInput {
            id: &id,
            input: &input,
        });
    }

    #[napi(catch_unwind)]
    pub fn call_ended(
        &mut self,
        id: String,
        failed: bool,
        output: Option<String>,
        run_ms: Option<f64>,
    ) {
        let ending = if failed {
            Ending::Failed
        } else {
            Ending::Succeeded
        };
        let end = CallEnd::new(&id, ending).ran_for(run_ms.map(Millis::round));
        self.record(
            output
                .as_deref()
                .map_or(end, |output| end.output(output))
                .into(),
        );
    }

    #[napi(catch_unwind)]
    pub fn call_never_ran(&mut self, id: String, message: String) {
        let end = CallEnd::new(&id, ending_of_unrun_call(&message, self.has_asked));
        self.record(end.ran_for(Some(Millis::ZERO)).into());
    }

    #[napi(catch_unwind)]
    pub fn end_task(&mut self, aborted: bool) -> Ticket {
        let outcome = std::mem::replace(&mut self.outcome, Outcome::Completed);
        self.with(|session| session.end_task(if aborted { Outcome::Aborted } else { outcome }));
        Ticket::new(self.session.as_mut().map(Session::after_task))
    }

    #[napi(catch_unwind)]
    pub fn command(&mut self, arguments: String, columns: u32) -> Ticket {
        self.with(|session| {
            session.set_width(columns.saturating_sub(NOTIFICATION_MARGIN) as usize)
        });
        Ticket::new(
            self.session
                .as_mut()
                .map(|session| session.command(&arguments)),
        )
    }

    #[napi(catch_unwind)]
    pub fn shutdown(&mut self, quitting: bool) -> Ticket {
        Ticket::new(self.session.take().map(if quitting {
            Session::shutdown
        } else {
            Session::leave
        }))
    }
}

impl Tooltime {
    fn with(&mut self, step: impl FnOnce(&mut Session)) {
        if let Some(session) = &mut self.session {
            step(session);
        }
    }

    fn record(&mut self, event: Event<'_>) {
        self.with(|session| session.record(event));
    }
}

#[napi(object)]
pub struct MenuItem {
    pub value: String,
    pub label: String,
    pub description: String,
}

#[napi(catch_unwind)]
pub fn completions(typed: String) -> Vec<MenuItem> {
    let item = |Completion {
                    line, description, ..
                }| MenuItem {
        value: line.clone(),
        label: line,
        description: description.into(),
    };
    tooltime_host::completions(&typed)
        .into_iter()
        .map(item)
        .collect()
}

#[napi(catch_unwind)]
pub fn waits_for_idle(arguments: String) -> bool {
    tooltime_host::waits_for_idle(&arguments)
}

fn latest(saved_modes: &[String]) -> Option<Mode> {
    saved_modes.iter().rev().find_map(|mode| mode.parse().ok())
}

//! The Node-API binding that `tooltime.ts` calls. It gives Pi's events their meaning, and holds no rule or figure.
//!
//! It is private to the extension: `Addon` in `tooltime.ts` is its type.

#![allow(missing_docs, reason = "the macros generate public items of their own")]

mod reply;

use napi_derive::napi;
use tooltime_host::{Agent, CallEnd, Ending, Event, Input, Millis, Mode, Outcome, Session, Setup};

use self::reply::Ticket;

/// Pi indents a notification by one column, and leaves one free on the right.
const NOTIFICATION_MARGIN: u32 = 2;

#[napi(object)]
pub struct Place {
    pub agent_dir: String,
    pub project: String,
    pub config_folder: String,
    pub trusted: bool,
    pub session_id: String,
    pub saved_modes: Vec<String>,
}

/// One Pi session.
#[napi]
pub struct Tooltime {
    session: Option<Session>,
    /// What the model's latest stop reason implies. Pi 0.83 says nothing else about how a task ended.
    outcome: Outcome,
}

#[napi]
impl Tooltime {
    #[napi(constructor, catch_unwind)]
    pub fn new(place: Place) -> Self {
        // The default hook would write over Pi's screen, and a panic's message can quote a command.
        std::panic::set_hook(Box::new(|_| {}));
        let setup = Setup::new(place.agent_dir, place.project, &place.session_id)
            .host(Agent::Pi)
            .project_config(place.config_folder, place.trusted)
            .saved_mode(latest(&place.saved_modes));
        Self { session: Some(Session::start(setup)), outcome: Outcome::Completed }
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
        self.session.as_ref().map(Session::footer)
    }

    #[napi(catch_unwind)]
    pub fn begin_task(&mut self, prompt: String) -> Option<String> {
        self.session.as_mut()?.begin_task(&prompt)
    }

    #[napi(catch_unwind)]
    pub fn agent_started(&mut self) {
        self.with(Session::ensure_task);
    }

    #[napi(catch_unwind)]
    pub fn turn_started(&mut self) {
        self.record(Event::TurnStart);
    }

    #[napi(catch_unwind)]
    pub fn response_ended(&mut self, stop_reason: String) {
        self.record(Event::ResponseEnd);
        self.outcome = match stop_reason.as_str() {
            "aborted" => Outcome::Aborted,
            "error" => Outcome::Error,
            _ => Outcome::Completed,
        };
    }

    #[napi(catch_unwind)]
    pub fn user_spoke(&mut self) {
        self.record(Event::Steered);
    }

    #[napi(catch_unwind)]
    pub fn waiting_for_user(&mut self, waiting: bool) {
        self.record(if waiting { Event::WaitStart } else { Event::WaitEnd });
    }

    #[napi(catch_unwind)]
    pub fn call_started(&mut self, id: String, tool: String, parent: Option<String>) {
        self.with(|session| {
            session.record_inside(parent.as_deref(), Event::CallStart { id: &id, tool: &tool })
        });
    }

    #[napi(catch_unwind)]
    pub fn call_input(&mut self, id: String, json: String, whole: bool) {
        let input = if whole { Input::json(&json) } else { Input::json(&json).incomplete() };
        self.record(Event::CallInput { id: &id, input: &input });
    }

    #[napi(catch_unwind)]
    pub fn call_ended(&mut self, id: String, failed: bool, output: Option<String>, run_ms: Option<f64>) {
        let ending = if failed { Ending::Failed } else { Ending::Succeeded };
        let end = CallEnd::new(&id, ending).ran_for(run_ms.map(Millis::round));
        self.record(output.as_deref().map_or(end, |output| end.output(output)).into());
    }

    #[napi(catch_unwind)]
    pub fn end_task(&mut self, aborted: bool) {
        let outcome = std::mem::replace(&mut self.outcome, Outcome::Completed);
        self.with(|session| session.end_task(if aborted { Outcome::Aborted } else { outcome }));
    }

    #[napi(catch_unwind)]
    pub fn command(&mut self, arguments: String, columns: u32) -> Ticket {
        self.with(|session| session.set_width(columns.saturating_sub(NOTIFICATION_MARGIN) as usize));
        Ticket::new(self.session.as_mut().map(|session| session.command(&arguments)))
    }

    #[napi(catch_unwind)]
    pub fn shutdown(&mut self, quitting: bool) -> Ticket {
        Ticket::new(self.session.take().map(if quitting { Session::shutdown } else { Session::leave }))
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

#[napi(catch_unwind)]
pub fn completions(typed: String) -> Vec<String> {
    tooltime_host::completions(&typed)
}

#[napi(catch_unwind)]
pub fn waits_for_idle(arguments: String) -> bool {
    tooltime_host::waits_for_idle(&arguments)
}

fn latest(saved_modes: &[String]) -> Option<Mode> {
    saved_modes.iter().rev().find_map(|mode| mode.parse().ok())
}

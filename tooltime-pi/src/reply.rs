//! Replies as promises, so that Pi's thread never waits for one.

use std::panic::{AssertUnwindSafe, catch_unwind};

use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Error, Result, Task};
use napi_derive::napi;
use tooltime_host::{Pending, Reply};

#[napi(object)]
pub struct Answer {
    pub text: String,
    pub warnings: Vec<String>,
    pub save_mode: Option<String>,
    pub model_prompt: Option<String>,
}

/// Stands between a session and its promise. napi keeps an object borrowed until the promise that it returned
/// settles, and the session must take events meanwhile.
#[napi]
pub struct Ticket {
    pending: Option<Pending>,
}

impl Ticket {
    pub(crate) fn new(pending: Option<Pending>) -> Self {
        Self { pending }
    }
}

#[napi]
impl Ticket {
    #[napi(catch_unwind)]
    pub fn answer(&mut self) -> AsyncTask<Waiting> {
        AsyncTask::new(Waiting(self.pending.take()))
    }
}

/// Waits on Node's thread pool.
pub struct Waiting(Option<Pending>);

impl Task for Waiting {
    type Output = Reply;
    type JsValue = Answer;

    fn compute(&mut self) -> Result<Reply> {
        let wait = || self.0.take().map(Pending::wait).unwrap_or_default();
        catch_unwind(AssertUnwindSafe(wait)).map_err(|_| Error::from_reason("internal error"))
    }

    fn resolve(&mut self, _: Env, reply: Reply) -> Result<Answer> {
        let Reply {
            text,
            warnings,
            save_mode,
            model_prompt,
            ..
        } = reply;
        Ok(Answer {
            text,
            warnings,
            save_mode: save_mode.map(|mode| mode.to_string()),
            model_prompt,
        })
    }
}

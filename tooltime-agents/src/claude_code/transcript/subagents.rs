//! Finds a subagent's lines: among its parent's, wrapped in progress lines, or in a file of its own.
//!
//! While its caller waits, its calls are inner calls of that task. What it does at any other time makes
//! tasks of their own.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::{Path, PathBuf};

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use tooltime_core::{Id, Millis, Timestamp};
use walkdir::WalkDir;

use super::{Claude, Thread, hooks, is_synthetic};
use crate::Skim;
use crate::lines::json::Json;
use crate::lines::{Reader, content, records};
use crate::tasks::draft::{CallRef, Mark, mark};
use crate::tasks::sink::Sink;

const FOLDER: &str = "subagents";
/// How far a subagent's lines may be stamped outside the span of its caller.
const SLACK: Millis = Millis::new(1_000);
/// Bounds the recursion from one file into another.
const MAX_NESTING: usize = 8;

#[derive(Default)]
pub(super) struct Subagents {
    /// The files that are not yet read to the end, by agent id. Listed on first use.
    files: Option<BTreeMap<CompactString, Unread>>,
    /// The subagents of the open task that are written into the parent's file, by their callers.
    threads: FxHashMap<Option<CallRef>, Thread>,
    /// The caller behind each inline line, which the next line of its chain names as its parent.
    chains: FxHashMap<Mark, Option<CallRef>>,
    /// The agent ids that progress lines gave. A call that is interrupted gets none with its result.
    announced: BTreeMap<CompactString, CallRef>,
    nesting: usize,
}

struct Unread {
    path: PathBuf,
    line: u64,
}

/// The transcript that brings this file in, if it is a subagent's.
pub(crate) fn parent_transcript(path: &Path) -> Option<PathBuf> {
    agent_id(path)?;
    let session = path
        .ancestors()
        .find(|folder| folder.ends_with(FOLDER))?
        .parent()?;
    let mut transcript = session.as_os_str().to_owned();
    transcript.push(".jsonl");
    Some(transcript.into())
}

/// Whether an agent works for Claude Code itself, on a copy of the conversation.
pub(super) fn is_housekeeping(agent: &str) -> bool {
    agent.starts_with("acompact") || agent.starts_with("aprompt_suggestion")
}

fn agent_id(path: &Path) -> Option<&str> {
    path.file_name()?
        .to_str()?
        .strip_prefix("agent-")?
        .strip_suffix(".jsonl")
}

/// Versions without the folder keep the file beside the transcript.
fn beside(transcript: &Path, agent: &str) -> Option<Unread> {
    let path = transcript.with_file_name(format!("agent-{}.jsonl", Id::new(agent).ok()?));
    path.is_file().then_some(Unread { path, line: 1 })
}

impl Subagents {
    fn files(&mut self, session: &mut Sink<'_>) -> &mut BTreeMap<CompactString, Unread> {
        self.files.get_or_insert_with(|| {
            let transcript = session
                .path
                .canonicalize()
                .unwrap_or_else(|_| session.path.into());
            let folder = transcript.with_extension("").join(FOLDER);
            let mut files = BTreeMap::new();
            for entry in folder
                .is_dir()
                .then(|| WalkDir::new(&folder))
                .into_iter()
                .flatten()
            {
                match entry {
                    Ok(entry) => {
                        if let Some(agent) =
                            agent_id(entry.path()).filter(|agent| !is_housekeeping(agent))
                        {
                            files.insert(
                                agent.into(),
                                Unread {
                                    path: entry.path().into(),
                                    line: 1,
                                },
                            );
                        }
                    }
                    Err(error) => {
                        let path = error.path().unwrap_or(&folder).to_owned();
                        error
                            .into_io_error()
                            .into_iter()
                            .for_each(|error| session.report(&path, error));
                    }
                }
            }
            files
        })
    }
}

impl Claude {
    /// A sidechain line in the parent's file. Only the prompt ties the first of a chain to its caller.
    pub(super) fn inline_subagent(&mut self, line: Json<'_>, session: &mut Sink<'_>) {
        let caller = match self
            .subagents
            .chains
            .get(&mark(line.get("parentUuid").word()))
        {
            Some(&caller) => caller,
            None => {
                let prompt = content::texts(line.get("message").get("content")).next();
                prompt.and_then(|prompt| self.calls.take_caller(prompt))
            }
        };
        self.subagents
            .chains
            .insert(mark(line.get("uuid").word()), caller);
        self.line_in_parent(caller, line, session);
    }

    /// A progress line that wraps one of a subagent's. Its own file, where there is one, has more.
    pub(super) fn embedded_subagent(&mut self, id: &str, data: Json<'_>, session: &mut Sink<'_>) {
        let Some(caller) = self.calls.get(id).filter(|&call| session.is_current(call)) else {
            return;
        };
        let agent = data.get("agentId").word();
        if self.subagents.files(session).contains_key(agent) {
            self.subagents.announced.insert(agent.into(), caller);
        } else {
            self.line_in_parent(Some(caller), data.get("message"), session);
        }
    }

    fn line_in_parent(&mut self, caller: Option<CallRef>, line: Json<'_>, session: &mut Sink<'_>) {
        let mut thread = self.subagents.threads.remove(&caller).unwrap_or_default();
        thread.parent = caller;
        self.inner_line(&mut thread, line, session);
        self.subagents.threads.insert(caller, thread);
    }

    fn inner_line(&mut self, thread: &mut Thread, line: Json<'_>, session: &mut Sink<'_>) {
        let kind = line.get("type").word();
        match kind {
            "user" | "assistant" | "system" | "attachment" => {}
            "api-request" => return thread.request(line, session),
            "progress" | "call-started" => return self.aside(kind, line, session),
            _ => return,
        }
        let Some(at) = self.admit(line, session) else {
            return;
        };
        match kind {
            "user" => {
                // If the subagent's file is also read by itself, this shows its task to be a copy.
                if let Some(task) = session.task().filter(|_| thread.is_unused()) {
                    task.openers.push(mark((at, line.get("uuid").word())));
                }
                self.results(at, line, session);
                thread.cue(at);
            }
            "assistant" if !is_synthetic(line) => {
                thread.response(at, line, &mut self.calls, session)
            }
            "system" => thread.setback(at, line, session),
            "attachment" => {
                hooks::attachment(at, line.get("attachment"), thread, &self.calls, session)
            }
            _ => {}
        }
    }

    /// Reads the file of the subagent, if any, that ran inside a call whose result has come.
    pub(super) fn blocking_subagent(
        &mut self,
        caller: CallRef,
        until: Timestamp,
        details: Json<'_>,
        session: &mut Sink<'_>,
    ) {
        let announced = self
            .subagents
            .announced
            .iter()
            .find(|&(_, &call)| call == caller);
        let announced = announced.map(|(agent, _)| agent.clone());
        self.subagents.announced.retain(|_, call| *call != caller);
        let agent = announced.unwrap_or_else(|| details.get("agentId").word().into());
        let is_async =
            details.get("isAsync").is_true() || details.get("status").word() == "async_launched";
        if !agent.is_empty() && !is_async && session.is_current(caller) {
            self.read_inside(&agent, caller, until, session);
        }
    }

    fn read_inside(
        &mut self,
        agent: &str,
        caller: CallRef,
        until: Timestamp,
        session: &mut Sink<'_>,
    ) {
        if self.subagents.nesting == MAX_NESTING {
            return;
        }
        let listed = self.subagents.files(session).remove(agent);
        let Some(file) = listed.or_else(|| beside(session.path, agent)) else {
            return;
        };
        let mut thread = Thread::default();
        thread.parent = Some(caller);
        self.subagents.nesting += 1;
        // An agent can be resumed, so its file may hold more than this call's work.
        let mut has_earlier_work = false;
        let stopped_at = read_file(&file, session, |line, session| {
            let at = line.get("timestamp").instant();
            let is_new = || !self.seen.contains(&mark(line.get("uuid").word()));
            if at.is_some_and(|at| at + SLACK < caller.start) && is_new() {
                has_earlier_work = true;
            } else if at.is_some_and(|at| at > until + SLACK) && is_new() {
                return Break(());
            } else {
                self.inner_line(&mut thread, line, session);
            }
            Continue(())
        });
        self.subagents.nesting -= 1;
        // What this call held counts as seen, so the rest can be read around it.
        if let Some(line) = has_earlier_work.then_some(file.line).or(stopped_at) {
            self.subagents
                .files(session)
                .insert(agent.into(), Unread { line, ..file });
        }
    }

    /// Ends what belongs to the open task. A call that never got its result still had its subagent work.
    pub(super) fn leave_task(&mut self, session: &mut Sink<'_>) {
        while let Some((agent, caller)) = self.subagents.announced.pop_first() {
            self.read_inside(
                &agent,
                caller,
                session.last_work().unwrap_or(caller.start),
                session,
            );
        }
        self.subagents.threads.clear();
        self.subagents.chains.clear();
        self.calls.leave_task();
    }

    /// Reads what no caller waited for as tasks of their own.
    pub(super) fn remaining_subagents(&mut self, session: &mut Sink<'_>) {
        loop {
            self.leave_task(session);
            session.close();
            let Some((_, file)) = self.subagents.files(session).pop_first() else {
                return;
            };
            // A reading that left out earlier tasks leaves out their subagents too.
            if session
                .resumed_at
                .is_some_and(|resumed_at| ended_before(&file.path, resumed_at))
            {
                continue;
            }
            self.main = Thread::default();
            self.settled = false;
            self.has_main_lines = false;
            read_file(&file, session, |line, session| {
                self.record(line, session);
                Continue(())
            });
        }
    }
}

/// The file's own date is the cheaper to ask, and a copy or a restore makes it too late.
fn ended_before(file: &Path, at: Timestamp) -> bool {
    let written = file.metadata().and_then(|file| file.modified());
    written.is_ok_and(|written| Timestamp::from(written) < at)
        || matches!(Skim::ends(file), Ok(Some(period)) if period.last < at)
}

/// Gives the line at which the visitor stopped, if it did.
fn read_file(
    file: &Unread,
    session: &mut Sink<'_>,
    mut visit: impl FnMut(Json<'_>, &mut Sink<'_>) -> ControlFlow<()>,
) -> Option<u64> {
    let mut records = records::open(&file.path)
        .map_err(|error| session.report(&file.path, error))
        .ok()?;
    let end = records
        .skip_to(file.line)
        .and_then(|()| records.each(|line| visit(line, session)));
    let stopped = matches!(end, Ok(Some(())));
    session.report_losses(&file.path, &records, end.err());
    stopped.then(|| records.line())
}

//! Classifies a whole shell command from the effects of its parts.

use std::borrow::Cow;
use std::hash::Hash;
use std::mem;

use super::catalogue::Label;
use super::effect::Effect;
use super::place::{Place, Resolved, broader, is_sink};
use super::row::Kind;
use super::step::{Judge, Step};
use super::{Classification, powershell};
use crate::Input;
use crate::fingerprint::Digester;
use crate::shell::{self, Command, Dialect, Joint, Part, Script, Word};

/// How deep `bash -c` may nest. It bounds the only recursion here.
const MAX_SHELLS: usize = 3;

pub(super) fn classify(
    input: &Input<'_>,
    dialect: Dialect,
    place: &Place,
    digester: Digester,
) -> Classification {
    // JSON escapes take up to six bytes a character, so longer text need not even be decoded.
    let oversized = input.raw("command").is_some_and(|json| json.len() > 6 * shell::MAX_BYTES);
    let command = if oversized { None } else { input.text("command") };
    let directory = place.start(input.directory());
    let mut reading = Reading::new(place, digester);
    let Some(command) = command.filter(|command| command.len() <= shell::MAX_BYTES) else {
        reading.give_up();
        return reading.conclude();
    };
    // The time limit and the description are no part of what runs.
    let identity = input.is_complete(command.len()).then(|| digester.of((&directory, command.trim())));
    reading.read_script(&command, dialect, directory, MAX_SHELLS);
    let mut class = reading.conclude();
    class.evidence.identity = identity;
    class.evidence.unfiltered = identity.and(class.evidence.unfiltered);
    class
}

/// What the parts so far add up to.
struct Reading<'a> {
    place: &'a Place,
    digester: Digester,
    weightiest: Option<Effect>,
    /// Parts that do work, as opposed to glue and filters.
    working_parts: usize,
    mutates: bool,
    changes_beyond_build: bool,
    /// Whether it waits before it changes anything.
    waits: bool,
    parsed: bool,
    /// Whether it has written a file, which a later part may read back.
    wrote_file: bool,
    uses_scratch: bool,
    /// Variables, loop items and unknown directories so far, any of which may choose a test suite.
    context: Digester,
    unfiltered: Digester,
    awaited: Digester,
}

impl<'a> Reading<'a> {
    fn new(place: &'a Place, digester: Digester) -> Self {
        Self {
            place,
            digester,
            weightiest: None,
            working_parts: 0,
            mutates: false,
            changes_beyond_build: false,
            waits: false,
            parsed: true,
            wrote_file: false,
            uses_scratch: false,
            context: digester,
            unfiltered: digester,
            awaited: digester,
        }
    }

    fn read_script(&mut self, text: &str, dialect: Dialect, mut directory: Resolved<'_>, shells: usize) {
        let Some(script) = shell::split(text, dialect).filter(|_| shells > 0) else { return self.give_up() };
        let mut outer = Vec::new();
        // Whether the last `cd` may not have run, and whether it was the last command.
        let (mut doubtful, mut just_moved) = (false, false);
        for part in &script.parts {
            match part {
                Part::Enter => outer.push((directory.clone(), mem::take(&mut doubtful))),
                Part::Leave => (directory, doubtful) = outer.pop().unwrap_or_default(),
                Part::Data(word) => self.add_context(word),
                Part::Command(command) => {
                    if doubtful && command.joint == Joint::Sequence
                        || just_moved && command.joint == Joint::Pipe
                    {
                        self.add_context(directory.take());
                    }
                    let target = self.read_command(&script, command, dialect, &directory, shells);
                    just_moved = target.is_some();
                    if let Some(target) = target {
                        (directory, doubtful) = (target, command.joint != Joint::Sequence);
                    }
                }
            }
        }
        self.mutates |= script.hides_commands;
        self.changes_beyond_build |= script.hides_commands;
    }

    /// Gives the new directory, if the command changes it.
    fn read_command(
        &mut self,
        script: &Script<'_>,
        command: &Command<'_>,
        dialect: Dialect,
        directory: &Resolved<'_>,
        shells: usize,
    ) -> Option<Resolved<'static>> {
        let stdin = script.stdin(command);
        // A variable may hold any path.
        let mut paths = command.words.iter().map(|word| word.text.rsplit('=').next().unwrap_or_default());
        self.uses_scratch |= directory.as_deref().is_some_and(|path| self.place.is_temporary(path))
            || paths
                .any(|path| path.starts_with('$') || path.starts_with('/') && self.place.is_temporary(path));
        let words =
            if dialect == Dialect::PowerShell { powershell::command(&command.words) } else { &command.words };
        let judge = Judge::new(self.place, directory.as_deref(), stdin, self.digester, self.context);
        // The words that tell this call from another, once its filters are set aside.
        let (mut effect, mut telling, mut target) = (Effect::GLUE, &command.words[..], None);
        match judge.judge(words) {
            Step::Does(does) => effect = does,
            Step::Runs(inner, dialect) => {
                telling = &telling[..telling.len() - 1];
                // More than `bash -c` is a wrapper, which may be a container or set a variable.
                if telling.len() > 2 {
                    self.context.add(telling);
                }
                self.read_script(inner, dialect, directory.as_deref().map(Cow::Borrowed), shells - 1);
            }
            // It counts through the directory of what follows it.
            Step::ChangesDirectory(Some(known)) => (telling, target) = (&[], Some(Some(known))),
            Step::ChangesDirectory(None) => target = Some(None),
        }
        if effect.kind == Kind::Glue && matches!(effect.label.as_str(), "other" | "export" | "source") {
            telling.iter().for_each(|word| self.context.add(word));
        }
        effect.writes |= !command.outputs.iter().all(|path| self.place.is_scratch(directory, &path.text));
        // What follows could then write anywhere under the name of the temporary directory.
        effect.writes |=
            effect.kind == Kind::Glue && telling.iter().any(|word| word.text.starts_with("TMPDIR="));
        self.add_command(effect, command, (telling, stdin), directory);
        target
    }

    fn add_context(&mut self, content: impl Hash) {
        for digester in [&mut self.context, &mut self.unfiltered, &mut self.awaited] {
            digester.add(&content);
        }
    }

    fn give_up(&mut self) {
        self.parsed = false;
        self.add(Effect::UNKNOWN);
    }

    fn add_command(
        &mut self,
        mut effect: Effect,
        command: &Command<'_>,
        content: (&[Word<'_>], Option<&str>),
        directory: &Resolved<'_>,
    ) {
        if effect.writes {
            effect.kind = match effect.kind {
                Kind::Glue | Kind::Info | Kind::Read => Kind::Write,
                Kind::Status => Kind::Control,
                Kind::IssueRead => Kind::IssueWrite,
                kind => kind,
            };
            if effect.kind == Kind::Write {
                let targets = command.outputs.iter().map(|path| self.place.scope(directory, &path.text));
                effect.scope = targets.reduce(broader).or(effect.scope);
            }
        }
        // `make > /tmp/log; tail /tmp/log` filters as a pipe does.
        let piped = command.joint == Joint::Pipe;
        let reads_output = piped && effect.takes_no_path || self.wrote_file && effect.reads_only_scratch;
        self.wrote_file |= effect.writes_scratch || !command.outputs.iter().all(|path| is_sink(&path.text));
        if reads_output && effect.kind <= Kind::Search && !effect.writes && self.weightiest.is_some() {
            return;
        }
        if !content.0.is_empty() {
            self.unfiltered.add((content, directory));
            if effect.label.as_str() != "sleep" {
                self.awaited.add((content, directory));
            }
        }
        if piped && effect.kind == Kind::Search && effect.scope.is_none() {
            effect.scope = self.weightiest.and_then(|source| source.scope);
        }
        // In `./report | python -c …` the time is the first command's.
        if let Some(source) = self.weightiest.filter(|source| piped && source.kind == effect.kind) {
            effect.label = source.label;
        }
        self.add(effect);
    }

    fn add(&mut self, mut effect: Effect) {
        self.waits |= effect.kind == Kind::Wait && !self.mutates;
        self.mutates |= effect.mutates();
        self.changes_beyond_build |= effect.writes || effect.kind.mutates() && effect.kind != Kind::Build;
        self.working_parts += usize::from(effect.kind != Kind::Glue);
        if let Some(earlier) = self.weightiest {
            let is_glue = effect.kind == Kind::Glue && effect.label == Label::OTHER;
            if earlier.kind > effect.kind || is_glue || earlier.suite.is_some() && effect.suite.is_none() {
                return;
            }
            // Of equals the later one names the call, as the earlier ones tend to prepare for it.
            if earlier.kind == effect.kind {
                effect.scope = earlier.scope.into_iter().chain(effect.scope).reduce(broader);
                effect.suite = effect
                    .suite
                    .map(|suite| earlier.suite.map_or(suite, |other| self.digester.of((other, suite))));
            }
        }
        self.weightiest = Some(effect);
    }

    fn conclude(self) -> Classification {
        let top = self.weightiest.unwrap_or(Effect::GLUE);
        let (family, operation) = top.terms();
        let mut class = Classification::new(family, operation, self.mutates);
        (class.scope, class.label) = (top.scope, Some(top.label));
        class.evidence.unfiltered = self.parsed.then(|| self.unfiltered.finish());
        class.evidence.suite = top.suite;
        class.evidence.file = top.file.filter(|_| self.working_parts == 1 && !self.mutates);
        class.evidence.wait =
            (self.waits && self.parsed && top.kind < Kind::Build).then(|| self.awaited.finish());
        class.evidence.writes_scratch = self.wrote_file && !self.mutates;
        class.evidence.uses_scratch = self.uses_scratch;
        class.evidence.build = self.mutates && !self.changes_beyond_build;
        class
    }
}

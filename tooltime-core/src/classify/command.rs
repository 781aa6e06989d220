//! Classifies a whole shell command from the effects of its parts.

use std::borrow::Cow;

use super::Classification;
use super::catalogue::Label;
use super::place::{Place, Resolved, broader};
use super::row::Kind;
use super::step::{Effect, Judge, Step};
use crate::fingerprint::Digester;
use crate::shell::{self, Command, Dialect, Part};
use crate::{Family, Input, Operation, Scope};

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
        reading.add(Effect::unknown());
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
    wrote_scratch: bool,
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
            parsed: false,
            wrote_scratch: false,
            unfiltered: digester,
            awaited: digester,
        }
    }

    fn read_script(&mut self, text: &str, dialect: Dialect, mut directory: Resolved<'_>, shells: usize) {
        let script = shell::split(text, dialect).filter(|_| shells > 0);
        self.parsed = script.is_some() && (self.parsed || shells == MAX_SHELLS);
        let Some(script) = script else { return self.add(Effect::unknown()) };
        let mut outer = Vec::new();
        for part in &script.parts {
            match part {
                Part::Enter => outer.push(directory.clone()),
                Part::Leave => directory = outer.pop().flatten(),
                Part::Command(command) => {
                    let writes =
                        !command.outputs.iter().all(|path| self.place.is_scratch(&directory, &path.text));
                    let stdin = script.stdin(command);
                    let judge = Judge::new(self.place, directory.as_deref(), self.digester, stdin);
                    let mut effect = match judge.judge(&command.words) {
                        Step::Does(effect) => effect,
                        Step::Runs(inner) => {
                            self.read_script(
                                inner,
                                dialect,
                                directory.as_deref().map(Cow::Borrowed),
                                shells - 1,
                            );
                            Effect::new(Kind::Glue, Label::OTHER)
                        }
                        Step::ChangesDirectory(target) => {
                            directory = target;
                            Effect::new(Kind::Glue, Label::OTHER)
                        }
                    };
                    effect.writes |= writes || script.hides_commands;
                    self.add_command(effect, command, stdin, &directory);
                }
            }
        }
    }

    fn add_command(
        &mut self,
        mut effect: Effect,
        command: &Command<'_>,
        stdin: Option<&str>,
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
        let reads_output =
            command.piped && effect.takes_no_path || self.wrote_scratch && effect.reads_only_scratch;
        if reads_output && effect.kind <= Kind::Search && !effect.writes && self.weightiest.is_some() {
            return;
        }
        self.wrote_scratch |= command.outputs.iter().any(|path| !path.text.starts_with("/dev/"));
        // A `cd` counts through the directory of what follows it.
        if command.words.first().is_none_or(|word| word.text != "cd") {
            let content = (&command.words, stdin, directory);
            self.unfiltered.add(content);
            if effect.label.as_str() != "sleep" {
                self.awaited.add(content);
            }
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
            }
        }
        self.weightiest = Some(effect);
    }

    fn conclude(self) -> Classification {
        let top = self.weightiest.unwrap_or(Effect::new(Kind::Glue, Label::OTHER));
        let (family, operation) = match top.kind {
            Kind::Glue | Kind::Command | Kind::Build => (Family::Shell, Operation::Command),
            Kind::Info => (Family::Shell, Operation::Read),
            Kind::Status => (Family::Process, Operation::Read),
            Kind::Read => (Family::Repository, Operation::Read),
            Kind::IssueRead => (Family::Issues, Operation::Read),
            Kind::Measure => (Family::Repository, Operation::Analyze),
            Kind::Search => (Family::Repository, Operation::Search),
            Kind::Web => (Family::Web, Operation::Request),
            Kind::Database => {
                (Family::Database, if top.writes { Operation::Mutate } else { Operation::Query })
            }
            Kind::Wait => (Family::Process, Operation::Command),
            Kind::Control => (Family::Process, Operation::Mutate),
            Kind::Write => (Family::Repository, Operation::Mutate),
            Kind::IssueWrite => (Family::Issues, Operation::Mutate),
            Kind::Check => (Family::Test, Operation::Analyze),
            Kind::Test if top.scope == Some(Scope::Full) => (Family::Test, Operation::TestFull),
            Kind::Test => (Family::Test, Operation::TestTargeted),
        };
        let mut class = Classification::new(family, operation, self.mutates);
        (class.scope, class.label) = (top.scope, Some(top.label));
        class.evidence.unfiltered = self.parsed.then(|| self.unfiltered.finish());
        class.evidence.suite = top.suite;
        class.evidence.file = top.file.filter(|_| self.working_parts == 1 && !self.mutates);
        class.evidence.wait =
            (self.waits && self.parsed && top.kind < Kind::Build).then(|| self.awaited.finish());
        class.evidence.build = self.mutates && !self.changes_beyond_build;
        class
    }
}

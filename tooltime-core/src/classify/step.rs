//! Judges one simple command: sees through its wrappers, and applies its program's row.

use std::borrow::Cow;

use super::args::{Args, has_flag, is_flag};
use super::catalogue::{self, Entry, Label};
use super::place::{Place, Resolved, broader};
use super::row::{Kind, Paths, Role};
use super::script_name;
use crate::fingerprint::Digester;
use crate::shell::Word;
use crate::words::mentions;
use crate::{Digest, Scope};

/// Operands that stand for every test.
const WHOLE_SUITE: &[&str] = &[".", "./...", "...", "//...", "test", "tests", "spec", "src", "all", "run"];
/// Flags that make a different suite of the same runner and directory.
const VARIANT_FLAGS: &str = "race tags features F all-features no-default-features release target profile config \
                             configuration manifest-path doc ignored cover coverage cov env browser framework short \
                             preset test-dir scheme destination include exclude only";
/// Words in a variable's name that ask tests to rewrite their snapshots, or a linter to fix.
const WRITING_VARIABLES: &str =
    "update bless overwrite record regen regenerate rewrite fix accept write golden";
const NARROWING_VARIABLES: &str = "test tests file files filter pkg package args pattern spec run name k t";

pub(super) enum Step<'a> {
    Does(Effect),
    /// Runs this text as a script.
    Runs(&'a str),
    ChangesDirectory(Resolved<'static>),
}

#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub kind: Kind,
    pub label: Label,
    /// Whether it changes more than its kind implies.
    pub writes: bool,
    pub scope: Option<Scope>,
    pub suite: Option<Digest>,
    pub file: Option<Digest>,
    /// Whether it would only pass on its standard input.
    pub takes_no_path: bool,
    pub reads_only_scratch: bool,
}

impl Effect {
    pub(super) fn new(kind: Kind, label: Label) -> Self {
        let (scope, suite, file) = (None, None, None);
        Self {
            kind,
            label,
            writes: false,
            scope,
            suite,
            file,
            takes_no_path: true,
            reads_only_scratch: false,
        }
    }

    pub(super) fn unknown() -> Self {
        Self::new(Kind::Command, Label::OTHER)
    }

    pub(super) fn mutates(&self) -> bool {
        self.writes || self.kind.mutates()
    }
}

/// What the wrappers and leading flags of a command have established so far.
pub(super) struct Judge<'a> {
    place: &'a Place,
    directory: Resolved<'a>,
    digester: Digester,
    stdin: Option<&'a str>,
    writes: bool,
    narrowed: bool,
    /// `xargs` or `find -exec` supplies operands that cannot be seen.
    hidden_operands: bool,
}

impl<'a> Judge<'a> {
    pub(super) fn new(
        place: &'a Place,
        directory: Option<&'a str>,
        digester: Digester,
        stdin: Option<&'a str>,
    ) -> Self {
        let directory = directory.map(Cow::Borrowed);
        Self { place, directory, digester, stdin, writes: false, narrowed: false, hidden_operands: false }
    }

    pub(super) fn judge(mut self, mut words: &'a [Word<'a>]) -> Step<'a> {
        let mut unknown = Effect::unknown();
        let mut bare = Effect::new(Kind::Glue, Label::OTHER);
        loop {
            while let Some((name, _)) = words.first().and_then(|word| assignment(&word.text)) {
                self.writes |= mentions(name, WRITING_VARIABLES);
                words = &words[1..];
            }
            let Some((name, rest)) = words.split_first() else { return Step::Does(bare) };
            let Some(program) = catalogue::program(&name.text) else { return Step::Does(unknown) };
            let (entry, mut args, rest) = self.descend(program, rest);
            if rest.is_empty() && matches!(args.flags[..], [("help" | "version", None)]) {
                return Step::Does(Effect::new(Kind::Info, entry.label));
            }
            words = rest;
            match entry.row.role {
                Role::Prefix { operands } => {
                    words = rest.get(operands..).unwrap_or_default();
                    bare = Effect::new(Kind::Info, entry.label);
                }
                Role::Launcher => {
                    unknown.label = entry.label;
                    bare = unknown;
                }
                Role::Xargs => self.hidden_operands = true,
                Role::Script if rest.first().is_some_and(|word| is_developer_tool(&word.text)) => {}
                Role::Shell if args.has("c Command") => {
                    let plain = !self.writes && !self.hidden_operands;
                    return rest
                        .first()
                        .filter(|_| plain)
                        .map_or(Step::Does(unknown), |script| Step::Runs(&script.text));
                }
                Role::Shell if args.has("n") => return Step::Does(Effect::new(Kind::Check, entry.label)),
                Role::Shell => return Step::Does(unknown),
                Role::ChangeDirectory => {
                    let target = rest.first().map_or("~", |word| &word.text);
                    let target = self.place.resolve(&self.directory, target).filter(|_| target != "-");
                    return Step::ChangesDirectory(target.map(Cow::Owned));
                }
                Role::Does(_) | Role::Script | Role::Targets => {
                    let leading_flags = args.flags.len();
                    while !words.is_empty() {
                        words = args.read(entry.row, words);
                    }
                    self.note_flags(entry, &args, leading_flags);
                    return Step::Does(self.effect(program, entry, &args, rest));
                }
            }
            if args.has(entry.row.writes) {
                return Step::Does(unknown);
            }
        }
    }

    /// Follows subcommands, and reads the flags before the first operand.
    fn descend(
        &mut self,
        mut entry: &'static Entry,
        mut words: &'a [Word<'a>],
    ) -> (&'static Entry, Args<'a>, &'a [Word<'a>]) {
        let mut args = Args { stdin: self.stdin, ..Args::default() };
        while let Some((word, rest)) = words.split_first() {
            if let Some(subcommand) = entry.subcommand(&word.text) {
                self.note_flags(entry, &args, 0);
                args.flags.clear();
                (entry, words) = (subcommand, rest);
            } else if word.text.starts_with('+') && entry.label.as_str() == "cargo" {
                words = rest;
            } else if is_flag(&word.text) && entry.row.paths != Paths::Find {
                words = args.read(entry.row, words);
            } else {
                break;
            }
        }
        self.note_flags(entry, &args, 0);
        (entry, args, words)
    }

    fn note_flags(&mut self, entry: &Entry, args: &Args<'_>, from: usize) {
        let row = entry.row;
        for &(name, value) in &args.flags[from..] {
            self.narrowed |= has_flag(row.narrows, name);
            self.writes |= has_flag(row.writes, name);
            let Some(value) = value else { continue };
            if has_flag(row.moves, name) {
                self.directory = self.place.resolve(&self.directory, value).map(Cow::Owned);
            } else if has_flag(row.outputs, name) {
                self.writes |= !self.place.is_scratch(&self.directory, value);
            }
        }
    }

    fn effect(mut self, program: &Entry, entry: &Entry, args: &Args<'a>, words: &'a [Word<'a>]) -> Effect {
        let row = entry.row;
        let mut suite = self.digester;
        let (mut effect, operands) = match row.role {
            Role::Does(kind) => {
                suite.add(entry.label);
                (Effect::new(kind, entry.label), &args.operands[..])
            }
            _ => {
                let count =
                    if row.role == Role::Script { args.operands.len().min(1) } else { args.operands.len() };
                let (scripts, passed_on) = args.operands.split_at(count);
                suite.add(program.label);
                (self.run_scripts(entry, scripts, &mut suite), passed_on)
            }
        };
        if let Some((_, kind)) = row.unless.filter(|(flags, _)| args.has(flags)) {
            // `npm run format -- --check` is a check, and `npm run deploy -- --check` may be anything.
            if matches!(row.role, Role::Does(_)) || effect.kind == Kind::Write {
                effect.kind = kind;
            }
        }
        effect.writes = self.writes || row.writes_if.is_some_and(|writes| writes(args));
        effect.takes_no_path = !self.hidden_operands;

        match effect.kind {
            Kind::Test
                if self.narrowed
                    || self.hidden_operands
                    || operands.iter().any(|operand| chooses_tests(operand)) =>
            {
                effect.scope = Some(Scope::Targeted);
            }
            Kind::Test => {
                suite.add(&self.directory);
                args.flags
                    .iter()
                    .filter(|(name, _)| has_flag(VARIANT_FLAGS, name))
                    .for_each(|flag| suite.add(flag));
                (effect.scope, effect.suite) = (Some(Scope::Full), Some(suite.finish()));
            }
            Kind::Read | Kind::Measure | Kind::Search | Kind::Write | Kind::Check => {
                self.locate(&mut effect, row.paths, args, operands, words);
            }
            _ => {}
        }
        effect
    }

    fn run_scripts(&mut self, entry: &Entry, names: &[&str], suite: &mut Digester) -> Effect {
        let mut weightiest: Option<Effect> = None;
        for &name in names {
            if let Some((variable, _)) = assignment(name) {
                self.writes |= mentions(variable, WRITING_VARIABLES);
                self.narrowed |= mentions(variable, NARROWING_VARIABLES);
                continue;
            }
            let label =
                script_name::label_index(name).map_or(entry.label, |index| entry.script_labels[index]);
            let effect = Effect::new(script_name::kind(name), label);
            if effect.kind == Kind::Test {
                suite.add(name);
                // Gradle's `:app:test` is one module's tests.
                self.narrowed |= name.starts_with(':') && name[1..].contains(':');
            }
            self.writes |= effect.kind.mutates() && names.len() > 1 && effect.kind != Kind::Build;
            self.writes |= weightiest.is_some_and(|other| other.kind.mutates() != effect.kind.mutates());
            weightiest = weightiest.filter(|other| other.kind > effect.kind).or(Some(effect));
        }
        let bare = if matches!(entry.label.as_str(), "make" | "ninja") { Kind::Build } else { Kind::Command };
        weightiest.unwrap_or(Effect::new(bare, entry.label))
    }

    /// Finds the scope, and the one file, that a command works on.
    fn locate(
        &self,
        effect: &mut Effect,
        rule: Paths,
        args: &Args<'_>,
        operands: &[&str],
        words: &'a [Word<'a>],
    ) {
        let paths = match rule {
            Paths::All | Paths::Written => operands,
            Paths::None | Paths::Stdin => &[],
            Paths::Disk => &["/"],
            Paths::AfterPattern if args.has("e f regexp file expression files Pattern") => operands,
            Paths::AfterPattern => operands.get(1..).unwrap_or_default(),
            Paths::Find => {
                effect.writes |= self.executes_writer(words);
                let words = words.iter().skip_while(|word| matches!(&*word.text, "-L" | "-H" | "-P" | "-E"));
                let leading = words.take_while(|word| !word.text.starts_with(['-', '(', '!'])).count();
                &operands[..leading.min(operands.len())]
            }
        };
        let is_scratch = |path: &&str| self.place.is_scratch(&self.directory, path);
        if rule == Paths::Written {
            effect.writes |= self.hidden_operands || !paths.iter().all(is_scratch);
            return;
        }
        effect.takes_no_path &=
            paths.iter().all(|&path| path == "-") && rule != Paths::Find && rule != Paths::None;
        if self.hidden_operands {
            return;
        }
        let scopes = paths.iter().map(|path| self.place.scope(&self.directory, path));
        effect.scope = scopes.reduce(broader).or_else(|| Some(self.place.scope(&self.directory, "")));
        effect.reads_only_scratch =
            effect.scope == Some(Scope::Outside) && !paths.is_empty() && paths.iter().all(is_scratch);
        if let (Kind::Read, [path]) = (effect.kind, paths)
            && shows_file(effect.label)
            && !path.contains(['*', '?', '{'])
        {
            effect.file = self.place.resolve(&self.directory, path).map(|path| self.digester.of(path));
        }
    }

    fn executes_writer(&self, words: &'a [Word<'a>]) -> bool {
        let mut actions =
            words.split(|word| matches!(&*word.text, "-exec" | "-execdir" | "-ok" | "-okdir")).skip(1);
        // Splitting leaves no `-exec` in an action, so this goes one level deep.
        actions.any(|action| {
            let end = action.iter().position(|word| matches!(&*word.text, ";" | "+")).unwrap_or(action.len());
            let judge = Judge { hidden_operands: true, ..Judge::new(self.place, None, self.digester, None) };
            !matches!(judge.judge(&action[..end]), Step::Does(effect) if !effect.mutates())
        })
    }
}

fn assignment(word: &str) -> Option<(&str, &str)> {
    let length = word.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    let (name, rest) = word.split_at(length);
    Some((name, rest.strip_prefix('=').filter(|_| !name.is_empty())?))
}

/// Whether `yarn NAME` is likely to start the program of that name, and not a script.
fn is_developer_tool(name: &str) -> bool {
    catalogue::program(name).is_some_and(|entry| {
        let is_tool = match entry.row.role {
            Role::Does(Kind::Write) => entry.row.unless.is_some_and(|(_, kind)| kind == Kind::Check),
            Role::Does(kind) => kind >= Kind::Command,
            _ => false,
        };
        is_tool && script_name::label_index(name).is_none()
    })
}

fn chooses_tests(operand: &str) -> bool {
    let path = operand.trim_end_matches('/');
    let is_whole = WHOLE_SUITE.contains(&path)
        || path.strip_prefix("./").is_some_and(|path| WHOLE_SUITE.contains(&path));
    let is_solution = [".sln", ".slnx"].iter().any(|suffix| path.ends_with(suffix));
    // A number is the value of a flag that the row does not list.
    !is_whole && !is_solution && path.parse::<f64>().is_err()
}

fn shows_file(label: Label) -> bool {
    matches!(label.as_str(), "cat" | "head" | "tail" | "sed" | "nl" | "bat" | "get-content")
}

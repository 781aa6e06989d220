//! The state machine behind [`super::split`]. Every step gives `None` to give up.

use std::borrow::Cow;
use std::mem;

use super::word::OpenWord;
use super::{Command, Dialect, Part, Script, Stdin};

const MAX_DEPTH: usize = 32;
/// Words and parts together.
const MAX_TOKENS: usize = 4096;

pub(super) struct Splitter<'a> {
    source: &'a str,
    dialect: Dialect,
    at: usize,
    frame: Frame<'a>,
    outer: Vec<Frame<'a>>,
    /// Heredocs whose bodies begin after the current line.
    announced: Vec<Heredoc<'a>>,
    tokens: usize,
    script: Script<'a>,
}

/// The state of one nesting level.
#[derive(Default)]
struct Frame<'a> {
    /// The byte that ends this level.
    closer: u8,
    command: Command<'a>,
    word: Option<OpenWord>,
    redirect: Option<Redirect>,
    in_double_quotes: bool,
    /// Inside `[[ ]]`, where operators are plain text.
    in_condition: bool,
    /// In the header of a `for` loop, whose words are no command.
    in_loop_header: bool,
}

enum Redirect {
    Output,
    Duplicate,
    Input,
    HereString,
    Heredoc { strips_tabs: bool },
}

struct Heredoc<'a> {
    delimiter: Cow<'a, str>,
    expands: bool,
    strips_tabs: bool,
}

impl<'a> Splitter<'a> {
    pub(super) fn new(source: &'a str, dialect: Dialect) -> Self {
        let (frame, script) = Default::default();
        Self { source, dialect, at: 0, frame, outer: Vec::new(), announced: Vec::new(), tokens: 0, script }
    }

    pub(super) fn run(mut self) -> Option<Script<'a>> {
        while let Some(&byte) = self.rest().first() {
            match byte {
                _ if byte == self.dialect.escape() => self.escape(),
                b'"' => {
                    self.word().quoted = true;
                    self.frame.in_double_quotes ^= true;
                    self.at += 1;
                }
                b'$' => self.dollar()?,
                b'`' if self.frame.closer == b'`' => self.leave()?,
                b'`' => self.substitute(1, b'`')?,
                _ if self.frame.in_double_quotes => {
                    self.skip_while(|byte| !matches!(byte, b'"' | b'$' | b'`' | b'\\'))
                }
                _ => self.unquoted(byte)?,
            }
        }
        self.end_command()?;
        (self.outer.is_empty() && !self.frame.in_double_quotes).then_some(self.script)
    }

    fn unquoted(&mut self, byte: u8) -> Option<()> {
        let is_operator = |byte| matches!(byte, b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')');
        if is_operator(byte) && self.word_so_far() == "]]" {
            self.end_word()?;
        }
        match byte {
            b' ' | b'\t' | b'\r' => {
                self.end_word()?;
                self.at += 1;
            }
            b'\n' => {
                self.end_command()?;
                self.at += 1;
                self.read_heredocs();
            }
            b'\'' => {
                self.word().quoted = true;
                self.at += 2 + memchr::memchr(b'\'', &self.rest()[1..])?;
            }
            b'#' if self.frame.word.is_none() => self.skip_while(|byte| byte != b'\n'),
            _ if is_operator(byte) && !self.frame.in_condition => self.operator()?,
            _ => {
                self.word();
                self.skip_while(|byte| {
                    !is_operator(byte)
                        && !matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b'\'' | b'"' | b'$' | b'`' | b'\\')
                });
            }
        }
        Some(())
    }

    fn operator(&mut self) -> Option<()> {
        match self.rest() {
            [b'<' | b'>', b'(', ..] => self.substitute(2, b')'),
            [b'<', b'<', b'<', ..] => self.redirect(3, Redirect::HereString),
            [b'<', b'<', b'-', ..] => self.redirect(3, Redirect::Heredoc { strips_tabs: true }),
            [b'<', b'<', ..] => self.redirect(2, Redirect::Heredoc { strips_tabs: false }),
            [b'&', b'>', b'>', ..] => self.redirect(3, Redirect::Output),
            [b'&' | b'>' | b'<', b'>', ..] | [b'>', b'|', ..] => self.redirect(2, Redirect::Output),
            [b'>' | b'<', b'&', ..] => self.redirect(2, Redirect::Duplicate),
            [b'>', ..] => self.redirect(1, Redirect::Output),
            [b'<', ..] => self.redirect(1, Redirect::Input),
            [b'|', b'|', ..] => self.separate(2, false),
            [b'|', b'&', ..] => self.separate(2, true),
            [b'|', ..] => self.separate(1, true),
            [b'(', ..] if self.dialect == Dialect::PowerShell => self.substitute(1, b')'),
            [b'(', b'(', ..] => self.skip_expansion(0, b'(', b')'),
            [b'(', ..] => {
                self.end_word()?;
                self.frame.command.words.pop_if(|word| word.text == "time");
                // After any other word, this defines a function or an array.
                self.frame.command.words.is_empty().then(|| self.enter(1, b')'))?
            }
            [b')', ..] => (self.frame.closer == b')').then(|| self.leave())?,
            _ => self.separate(1, false),
        }
    }

    fn escape(&mut self) {
        if self.rest().get(1) != Some(&b'\n') || self.frame.word.is_some() {
            self.word().quoted = true;
        }
        self.at = self.source.len().min(self.at + 2);
    }

    fn dollar(&mut self) -> Option<()> {
        let word = self.word();
        let was_dynamic = mem::replace(&mut word.dynamic, true);
        match self.rest() {
            [_, b'(', b'(', ..] => self.skip_expansion(1, b'(', b')'),
            [_, b'(', ..] => self.substitute(2, b')'),
            [_, b'{', ..] => self.skip_expansion(1, b'{', b'}'),
            [_, b'\'', quoted @ ..] if !self.frame.in_double_quotes => {
                let mut escaped = false;
                let length = quoted.iter().position(|&byte| {
                    let closes = byte == b'\'' && !escaped;
                    escaped = byte == b'\\' && !escaped;
                    closes
                })?;
                self.at += length + 3;
                Some(())
            }
            rest => {
                let expands = rest
                    .get(1)
                    .is_some_and(|next| next.is_ascii_alphanumeric() || b"_@*?!#$-".contains(next));
                self.word().dynamic = was_dynamic || expands;
                self.at += 1;
                Some(())
            }
        }
    }

    /// Skips `${…}` or arithmetic, unless it runs a command.
    fn skip_expansion(&mut self, prefix: usize, open: u8, close: u8) -> Option<()> {
        let (text, mut depth) = (&self.rest()[prefix..], 0_usize);
        let length = text.iter().position(|&byte| {
            depth = depth + usize::from(byte == open) - usize::from(byte == close);
            depth == 0
        })?;
        // `((a); b)` is two subshells, and no arithmetic.
        let is_subshell =
            open == b'(' && (text[length - 1] != b')' || text[..length].windows(2).any(|pair| pair == b"&&"));
        self.at += prefix + length + 1;
        (!is_subshell && !runs_command(&text[..length])).then_some(())
    }

    fn redirect(&mut self, length: usize, redirect: Redirect) -> Option<()> {
        let names_descriptor = self.word_so_far().bytes().all(|byte| byte.is_ascii_digit());
        if names_descriptor && self.frame.redirect.is_none() {
            self.frame.word = None;
        }
        self.end_word()?;
        self.at += length;
        self.frame.redirect.replace(redirect).is_none().then_some(())
    }

    fn separate(&mut self, length: usize, pipes: bool) -> Option<()> {
        self.end_command()?;
        self.frame.command.piped = pipes;
        self.at += length;
        Some(())
    }

    fn substitute(&mut self, length: usize, closer: u8) -> Option<()> {
        let word = self.word();
        (word.dynamic, word.substituted) = (true, true);
        self.enter(length, closer)
    }

    fn enter(&mut self, length: usize, closer: u8) -> Option<()> {
        self.outer.push(mem::replace(&mut self.frame, Frame { closer, ..Frame::default() }));
        self.at += length;
        (self.outer.len() <= MAX_DEPTH).then(|| self.push(Part::Enter))?
    }

    fn leave(&mut self) -> Option<()> {
        self.end_command()?;
        let inner = mem::replace(&mut self.frame, self.outer.pop()?);
        self.at += 1;
        (!inner.in_double_quotes).then(|| self.push(Part::Leave))?
    }

    fn end_word(&mut self) -> Option<()> {
        let raw = self.word_so_far();
        let Some(open) = self.frame.word.take() else { return Some(()) };
        let (word, command) = (open.close(raw, self.dialect), &mut self.frame.command);
        match self.frame.redirect.take() {
            Some(Redirect::Duplicate)
                if word.text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') => {}
            Some(Redirect::Output | Redirect::Duplicate) => command.outputs.push(word),
            Some(Redirect::Input) => {}
            Some(Redirect::HereString) => command.stdin = Some(Stdin::Text(word)),
            Some(Redirect::Heredoc { strips_tabs }) => {
                command.stdin = Some(Stdin::Heredoc(self.script.heredocs.len() + self.announced.len()));
                self.announced.push(Heredoc { delimiter: word.text, expands: !open.quoted, strips_tabs });
            }
            None if self.frame.in_loop_header => self.frame.in_loop_header = raw != "do",
            None if command.words.is_empty() => match raw {
                "if" | "then" | "elif" | "else" | "fi" | "while" | "until" | "do" | "done" | "{" | "}"
                | "!" => {}
                "for" | "select" => self.frame.in_loop_header = true,
                "case" | "function" | "coproc" => return None,
                _ => {
                    self.frame.in_condition = raw == "[[";
                    command.words.reserve(8);
                    command.words.push(word);
                }
            },
            None => {
                self.frame.in_condition &= raw != "]]";
                command.words.push(word);
            }
        }
        self.count_token()
    }

    fn end_command(&mut self) -> Option<()> {
        self.end_word()?;
        self.frame.in_loop_header = false;
        if self.frame.redirect.is_some() || self.frame.in_condition {
            return None;
        }
        // An empty command keeps `piped`, since a pipe may end its line.
        if self.frame.command.words.is_empty() && self.frame.command.outputs.is_empty() {
            return Some(());
        }
        let command = mem::take(&mut self.frame.command);
        self.push(Part::Command(command))
    }

    fn read_heredocs(&mut self) {
        for heredoc in mem::take(&mut self.announced) {
            let rest = &self.source[self.at..];
            let mut body = 0;
            let terminator = rest.split_inclusive('\n').find(|line| {
                let text = line.trim_end_matches(['\n', '\r']);
                let ends = heredoc.delimiter
                    == if heredoc.strips_tabs { text.trim_start_matches('\t') } else { text };
                body += if ends { 0 } else { line.len() };
                ends
            });
            self.at += body + terminator.map_or(0, str::len);
            self.script.hides_commands |= heredoc.expands && runs_command(&rest.as_bytes()[..body]);
            self.script.heredocs.push(&rest[..body]);
        }
    }

    fn push(&mut self, part: Part<'a>) -> Option<()> {
        self.script.parts.push(part);
        self.count_token()
    }

    fn count_token(&mut self) -> Option<()> {
        self.tokens += 1;
        (self.tokens <= MAX_TOKENS).then_some(())
    }

    /// The word being read, which begins here if there is none.
    fn word(&mut self) -> &mut OpenWord {
        self.frame.word.get_or_insert(OpenWord { start: self.at, ..OpenWord::default() })
    }

    fn word_so_far(&self) -> &'a str {
        self.frame.word.map_or("", |word| &self.source[word.start..self.at])
    }

    fn rest(&self) -> &'a [u8] {
        &self.source.as_bytes()[self.at..]
    }

    /// Skips the current byte, and those after it that pass.
    fn skip_while(&mut self, passes: impl Fn(u8) -> bool) {
        self.at += 1 + self.rest()[1..].iter().take_while(|&&byte| passes(byte)).count();
    }
}

fn runs_command(text: &[u8]) -> bool {
    memchr::memchr2_iter(b'`', b'$', text).any(|at| text[at] == b'`' || text.get(at + 1) == Some(&b'('))
}

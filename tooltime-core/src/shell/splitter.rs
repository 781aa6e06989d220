//! The state machine behind [`super::split`]. Every step gives `None` to give up.

use std::mem;

use super::frame::{Expects, Frame, Redirect};
use super::scan::{self, Heredoc};
use super::word::OpenWord;
use super::{Dialect, Joint, Part, Script, Stdin};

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

impl<'a> Splitter<'a> {
    pub(super) fn new(source: &'a str, dialect: Dialect) -> Self {
        let (frame, script) = Default::default();
        Self {
            source,
            dialect,
            at: 0,
            frame,
            outer: Vec::new(),
            announced: Vec::new(),
            tokens: 0,
            script,
        }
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
        (self.outer.is_empty() && self.frame.is_complete()).then_some(self.script)
    }

    fn unquoted(&mut self, byte: u8) -> Option<()> {
        let has_blocks = self.dialect == Dialect::PowerShell;
        let is_operator = |byte| {
            matches!(byte, b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')')
                || has_blocks && matches!(byte, b'{' | b'}')
        };
        if is_operator(byte) && self.word_so_far() == "]]" {
            self.end_word()?;
        }
        match byte {
            // Scripts saved with CRLF are read as meant, but to the shell a lone CR starts no comment.
            b'\r' if self.rest().starts_with(b"\r#") => return None,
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
                        && !matches!(
                            byte,
                            b' ' | b'\t' | b'\r' | b'\n' | b'\'' | b'"' | b'$' | b'`' | b'\\'
                        )
                });
            }
        }
        Some(())
    }

    fn operator(&mut self) -> Option<()> {
        match self.rest() {
            [operator, ..] if self.frame.expects == Expects::ArrayItems && *operator != b')' => {
                None
            }
            [b'(' | b')', ..] if self.frame.expects == Expects::Patterns => self.pattern_bracket(),
            [b';', b';' | b'&', ..] if self.dialect == Dialect::Posix => {
                self.separate(2, Joint::Sequence)?;
                self.frame.expects = Expects::Patterns;
                Some(())
            }
            [b'<' | b'>', b'(', ..] => self.substitute(2, b')'),
            [b'<', b'<', b'<', ..] => self.redirect(3, Redirect::HereString),
            [b'<', b'<', b'-', ..] => self.redirect(3, Redirect::Heredoc { strips_tabs: true }),
            [b'<', b'<', ..] => self.redirect(2, Redirect::Heredoc { strips_tabs: false }),
            [b'&', b'>', b'>', ..] => self.redirect(3, Redirect::Output),
            [b'&' | b'>' | b'<', b'>', ..] | [b'>', b'|', ..] => self.redirect(2, Redirect::Output),
            [b'>' | b'<', b'&', ..] => self.redirect(2, Redirect::Duplicate),
            [b'>', ..] => self.redirect(1, Redirect::Output),
            [b'<', ..] => self.redirect(1, Redirect::Input),
            [b'|', b'|', ..] | [b'&', b'&', ..] => self.separate(2, Joint::Condition),
            [b'|', b'&', ..] => self.separate(2, Joint::Pipe),
            [b'|', ..] => self.separate(1, Joint::Pipe),
            [byte @ (b'(' | b'{' | b'&'), ..] if self.dialect == Dialect::PowerShell => {
                self.powershell(*byte)
            }
            [b'(', b'(', ..] => {
                self.script.has_control_flow = true;
                self.skip_expansion(0)
            }
            [b'(', ..] if self.word_so_far().ends_with('=') => {
                self.substitute(1, b')')?;
                self.frame.expects = Expects::ArrayItems;
                Some(())
            }
            [b'(', ..] => {
                self.end_word()?;
                self.frame.command.words.pop_if(|word| word.text == "time");
                // After any other word, this defines a function.
                self.frame
                    .command
                    .words
                    .is_empty()
                    .then(|| self.enter(1, b')'))?
            }
            [closer @ (b')' | b'}'), ..] => (self.frame.closer == *closer).then(|| self.leave())?,
            rest => {
                self.script.has_control_flow |= rest.starts_with(b"&");
                self.separate(1, Joint::Sequence)
            }
        }
    }

    fn pattern_bracket(&mut self) -> Option<()> {
        self.end_word()?;
        // The word may have been `esac`, and then the bracket is not the pattern's.
        if self.frame.expects == Expects::Patterns {
            if self.rest()[0] == b')' {
                (self.frame.expects, self.frame.command.joint) =
                    (Expects::Command, Joint::Condition);
            }
            self.at += 1;
        }
        Some(())
    }

    fn powershell(&mut self, operator: u8) -> Option<()> {
        match operator {
            b'{' => self.substitute(1, b'}'),
            b'(' => (!scan::calls_method(self.word_so_far())).then(|| self.substitute(1, b')'))?,
            // The call operator stays as a word, since it makes a command of the string after it.
            _ => {
                self.end_word()?;
                self.word();
                self.at += 1;
                self.end_word()
            }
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
            [_, b'(', b'(', ..] if self.dialect == Dialect::Posix => self.skip_expansion(1),
            [_, b'(', ..] => self.substitute(2, b')'),
            [_, b'{', ..] => self.skip_expansion(1),
            text @ [_, b'\'', ..] if !self.frame.in_double_quotes => {
                self.at += scan::escaped_string(text)?;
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

    fn skip_expansion(&mut self, prefix: usize) -> Option<()> {
        self.at += prefix + scan::expansion(&self.rest()[prefix..])?;
        Some(())
    }

    fn redirect(&mut self, length: usize, redirect: Redirect) -> Option<()> {
        let names_descriptor = self.word_so_far().bytes().all(|byte| byte.is_ascii_digit());
        if names_descriptor && self.frame.redirect.is_none() {
            self.frame.word = None;
        }
        self.end_word()?;
        self.at += length;
        self.frame
            .redirect
            .replace(redirect)
            .is_none()
            .then_some(())
    }

    fn separate(&mut self, length: usize, joint: Joint) -> Option<()> {
        self.end_command()?;
        self.frame.command.joint = joint;
        self.at += length;
        Some(())
    }

    fn substitute(&mut self, length: usize, closer: u8) -> Option<()> {
        let word = self.word();
        (word.dynamic, word.substituted) = (true, true);
        self.enter(length, closer)
    }

    fn enter(&mut self, length: usize, closer: u8) -> Option<()> {
        self.outer.push(mem::replace(
            &mut self.frame,
            Frame {
                closer,
                ..Frame::default()
            },
        ));
        self.at += length;
        (self.outer.len() <= MAX_DEPTH).then(|| self.push(Part::Enter))?
    }

    fn leave(&mut self) -> Option<()> {
        self.end_command()?;
        let inner = mem::replace(&mut self.frame, self.outer.pop()?);
        self.at += 1;
        inner.is_complete().then(|| self.push(Part::Leave))?
    }

    fn end_word(&mut self) -> Option<()> {
        let raw = self.word_so_far();
        let Some(open) = self.frame.word.take() else {
            return Some(());
        };
        let (word, command) = (open.close(raw, self.dialect), &mut self.frame.command);
        match self.frame.redirect.take() {
            Some(Redirect::Duplicate)
                if word
                    .text
                    .bytes()
                    .all(|byte| byte.is_ascii_digit() || byte == b'-') => {}
            Some(Redirect::Output | Redirect::Duplicate) => command.outputs.push(word),
            Some(Redirect::Input) => {
                command.stdin = Some(Stdin::File);
                self.script.parts.push(Part::Data(word));
            }
            Some(Redirect::HereString) => command.stdin = Some(Stdin::Text(word)),
            Some(Redirect::Heredoc { strips_tabs }) => {
                command.stdin = Some(Stdin::Heredoc(
                    self.script.heredocs.len() + self.announced.len(),
                ));
                self.announced.push(Heredoc {
                    delimiter: word.text,
                    expands: !open.quoted,
                    strips_tabs,
                });
            }
            None if self.frame.expects != Expects::Command => match (self.frame.expects, raw) {
                (Expects::LoopItems, "do") | (Expects::Patterns, "esac") => {
                    self.frame.expects = Expects::Command
                }
                _ => self.script.parts.push(Part::Data(word)),
            },
            None if command.words.is_empty() => match raw {
                "if" | "elif" | "fi" | "while" | "until" | "do" | "done" | "esac" | "{" | "}"
                | "!" => {
                    self.script.has_control_flow = true;
                    self.script.loops |= raw == "done";
                }
                "then" | "else" => command.joint = Joint::Condition,
                "for" | "select" if self.dialect == Dialect::Posix => {
                    self.frame.expects = Expects::LoopItems
                }
                "case" if self.dialect == Dialect::Posix => self.frame.expects = Expects::Patterns,
                "function" | "coproc" => return None,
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
        if self.frame.expects == Expects::LoopItems {
            self.frame.expects = Expects::Command;
        }
        if self.frame.redirect.is_some() || self.frame.in_condition {
            return None;
        }
        // An empty command keeps its joint, since `|` or `&&` may end its line.
        if self.frame.command.words.is_empty() && self.frame.command.outputs.is_empty() {
            return Some(());
        }
        let command = mem::take(&mut self.frame.command);
        self.push(Part::Command(command))
    }

    fn read_heredocs(&mut self) {
        for heredoc in mem::take(&mut self.announced) {
            let (body, length) = heredoc.body(&self.source[self.at..]);
            self.at += length;
            self.script.hides_commands |= heredoc.expands && scan::runs_command(body.as_bytes());
            self.script.heredocs.push(body);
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
        self.frame.word.get_or_insert(OpenWord {
            start: self.at,
            ..OpenWord::default()
        })
    }

    fn word_so_far(&self) -> &'a str {
        self.frame
            .word
            .map_or("", |word| &self.source[word.start..self.at])
    }

    fn rest(&self) -> &'a [u8] {
        &self.source.as_bytes()[self.at..]
    }

    /// Skips the current byte, and those after it that pass.
    fn skip_while(&mut self, passes: impl Fn(u8) -> bool) {
        self.at += 1 + self.rest()[1..]
            .iter()
            .take_while(|&&byte| passes(byte))
            .count();
    }
}

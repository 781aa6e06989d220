//! Tells a command's flags from its operands, as its row describes them.

use smallvec::SmallVec;

use super::row::{Row, Style};
use super::{powershell, settings};
use crate::shell::Word;

#[derive(Default)]
pub(super) struct Args<'a> {
    /// Names without their dashes, and values.
    pub flags: SmallVec<[(&'a str, Option<&'a str>); 6]>,
    pub operands: SmallVec<[&'a str; 6]>,
    /// The text of a heredoc or here-string, or empty for input that cannot be seen.
    pub stdin: Option<&'a str>,
    /// `xargs` or `find -exec` supplies more operands.
    pub hidden_operands: bool,
}

impl<'a> Args<'a> {
    /// Reads the first word, and the next if that is its value. Gives what is left.
    pub(super) fn read(&mut self, row: &Row, words: &'a [Word<'a>]) -> &'a [Word<'a>] {
        let Some((word, mut rest)) = words.split_first() else { return words };
        let mut value_of = |name: &str, attached: Option<&'a str>| {
            let is_switched = name.len() > 1 && rest.first().is_some_and(|next| next.text == "false");
            if attached.is_some() || !is_switched && !row.takes_value(name) {
                return attached;
            }
            let value;
            (value, rest) = rest.split_first()?;
            Some(&*value.text)
        };
        let text = &*word.text;
        if !is_flag(text) {
            self.operands.push(text);
        } else if text.starts_with("--") || row.style != Style::Clustered || !text.is_ascii() {
            let flag = text.trim_start_matches('-');
            let (name, attached) =
                flag.split_once(['=', ':']).map_or((flag, None), |(name, value)| (name, Some(value)));
            let name = if row.style == Style::Cmdlet { powershell::parameter(name) } else { name };
            // `--` is passed over, since what follows it is most often another program's flags.
            if !name.is_empty() {
                self.flags.push((name, value_of(name, attached)));
            }
        } else {
            for at in 1..text.len().min(MAX_CLUSTER) {
                let (name, attached) = text[at..].split_at(1);
                if row.takes_value(name) {
                    self.flags.push((name, value_of(name, Some(attached).filter(|value| !value.is_empty()))));
                    break;
                }
                self.flags.push((name, None));
            }
        }
        rest
    }

    pub(super) fn has(&self, list: &str) -> bool {
        !list.is_empty() && self.flags.iter().any(|(name, _)| has_flag(list, name))
    }

    /// Like [`Self::has`], but `--flag false` does not count.
    pub(super) fn enables(&self, list: &str) -> bool {
        self.flags.iter().any(|(name, value)| has_flag(list, name) && !value.is_some_and(settings::is_off))
    }

    pub(super) fn values<'s>(&'s self, list: &'s str) -> impl Iterator<Item = &'a str> + 's {
        self.flags.iter().filter_map(move |&(name, value)| value.filter(|_| has_flag(list, name)))
    }
}

/// No real cluster of short flags is longer.
const MAX_CLUSTER: usize = 32;

impl Row {
    fn takes_value(&self, name: &str) -> bool {
        let common = if self.style == Style::Cmdlet { powershell::VALUES } else { "" };
        [self.takes, self.outputs, self.moves, self.targets, common].iter().any(|list| has_flag(list, name))
    }
}

pub(super) fn is_flag(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

pub(super) fn has_flag(list: &str, name: &str) -> bool {
    let (list, name) = (list.as_bytes(), name.as_bytes());
    let Some(&first) = name.first() else { return false };
    memchr::memchr_iter(first, list).any(|at| {
        (at == 0 || list[at - 1] == b' ')
            && list.get(at + name.len()).is_none_or(|&next| next == b' ')
            && list[at..].starts_with(name)
    })
}

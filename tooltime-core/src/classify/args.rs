//! A command's flags and operands.

use smallvec::SmallVec;

use super::flags::has_flag;
use super::settings;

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
    pub(super) fn has(&self, list: &str) -> bool {
        !list.is_empty() && self.flags.iter().any(|(name, _)| has_flag(list, name))
    }

    /// Like [`Self::has`], but `--flag false` does not count.
    pub(super) fn enables(&self, list: &str) -> bool {
        self.flags
            .iter()
            .any(|(name, value)| has_flag(list, name) && !value.is_some_and(settings::is_off))
    }

    pub(super) fn values<'s>(&'s self, list: &'s str) -> impl Iterator<Item = &'a str> + 's {
        self.flags
            .iter()
            .filter_map(move |&(name, value)| value.filter(|_| has_flag(list, name)))
    }
}

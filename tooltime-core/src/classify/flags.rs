//! Flags, and the lists in which the table of programs names them.

pub(super) fn is_flag(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// Whether a space-separated list has this name. Case matters, since `-r` and `-R` are different flags.
pub(super) fn has_flag(list: &str, name: &str) -> bool {
    let (list, name) = (list.as_bytes(), name.as_bytes());
    let Some(&first) = name.first() else {
        return false;
    };
    memchr::memchr_iter(first, list).any(|at| {
        let starts_word = at == 0 || list[at - 1] == b' ';
        let ends_word = list.get(at + name.len()).is_none_or(|&next| next == b' ');
        starts_word && ends_word && list[at..].starts_with(name)
    })
}

//! Paths as text. A transcript may come from another system, so its paths need not be this one's.

const SEPARATORS: [char; 2] = ['/', '\\'];

/// The names in a path.
pub(super) fn parts(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split(SEPARATORS).filter(|part| !part.is_empty())
}

/// The folders that hold a path, the nearest first.
pub(super) fn parents(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices(SEPARATORS)
        .map(|(end, _)| &path[..end])
        .filter(|parent| !parent.is_empty())
}

/// The letter of the drive that a path begins with, in upper case.
pub(super) fn drive(path: &str) -> Option<char> {
    match without_verbatim_prefix(path).as_bytes() {
        [letter, b':', ..] if letter.is_ascii_alphabetic() => {
            Some(letter.to_ascii_uppercase().into())
        }
        _ => None,
    }
}

/// One spelling for each directory: `c:/app/`, `\\?\C:\app` and Git Bash's `/c/app` all give `C:\app`.
///
/// `/c` is also a fine name for a folder on Unix, so `is_drive` says which letters are drives.
pub(super) fn usual(path: &str, is_drive: impl Fn(char) -> bool) -> String {
    let mounted = match path.as_bytes() {
        [b'/', letter] | [b'/', letter, b'/', ..] if letter.is_ascii_alphabetic() => {
            Some(char::from(letter.to_ascii_uppercase())).filter(|&letter| is_drive(letter))
        }
        _ => None,
    };
    let Some(letter) = drive(path).or(mounted) else {
        let trimmed = path.trim_end_matches('/');
        return if trimmed.is_empty() { path } else { trimmed }.into();
    };
    let names: Vec<&str> = parts(&without_verbatim_prefix(path)[2..]).collect();
    format!(r"{letter}:\{}", names.join(r"\"))
}

/// Whether this is where systems put a user's home.
pub(super) fn looks_like_a_home(path: &str) -> bool {
    let names: Vec<&str> = parts(path)
        .skip(usize::from(drive(path).is_some()))
        .collect();
    matches!(names[..], ["root"] | ["home" | "Users", _])
}

fn without_verbatim_prefix(path: &str) -> &str {
    path.strip_prefix(r"\\?\").unwrap_or(path)
}

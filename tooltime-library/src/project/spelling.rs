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

/// One spelling for each directory: `c:/app/`, `\\?\C:\app`, Git Bash's `/c/app` and WSL's `/mnt/c/app` all give `C:\app`.
///
/// `/c` is also a fine name for a folder on Unix, so `is_drive` says which letters are drives.
pub(super) fn usual(path: &str, is_drive: impl Fn(char) -> bool) -> String {
    let below_mounts = path.strip_prefix("/mnt").unwrap_or(path);
    let mounted = match below_mounts.as_bytes() {
        [b'/', letter] | [b'/', letter, b'/', ..] if letter.is_ascii_alphabetic() => {
            Some(char::from(letter.to_ascii_uppercase())).filter(|&letter| is_drive(letter))
        }
        _ => None,
    };
    let Some(letter) = drive(path).or(mounted) else {
        let trimmed = path.trim_end_matches('/');
        return if trimmed.is_empty() { path } else { trimmed }.into();
    };
    let names: Vec<&str> = parts(&without_verbatim_prefix(below_mounts)[2..]).collect();
    format!(r"{letter}:\{}", names.join(r"\"))
}

/// How WSL spells a directory that Windows names: `C:\app` if `is_mounted` says so of `/mnt/c`, and any of WSL's own.
pub(super) fn in_wsl(path: &str, is_mounted: impl Fn(&str) -> bool) -> Option<String> {
    let (root, skipped) = match (drive(path), parts(path).next()?) {
        (Some(letter), _) => {
            let mount = format!("/mnt/{}", letter.to_ascii_lowercase());
            (Some(mount).filter(|mount| is_mounted(mount))?, 1)
        }
        // The distribution's name follows.
        (None, "wsl$" | "wsl.localhost") => (String::new(), 2),
        (None, _) => return None,
    };
    Some(
        parts(path)
            .skip(skipped)
            .fold(root, |path, name| path + "/" + name),
    )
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

#[cfg(test)]
mod tests {
    use super::in_wsl;

    #[test]
    fn wsl_has_its_own_spelling_only_for_what_it_can_open() {
        for (path, spelled) in [
            (r"D:\dev\shop", Some("/mnt/d/dev/shop")),
            (r"E:\dev\shop", None),
            (
                r"\\wsl.localhost\Debian\home\dev\shop",
                Some("/home/dev/shop"),
            ),
            ("/home/dev/shop", None),
        ] {
            assert_eq!(in_wsl(path, |mount| mount == "/mnt/d").as_deref(), spelled);
        }
    }
}

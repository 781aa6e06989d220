//! Where a path lies, decided from its text alone.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use crate::Scope;

const TEMPORARY: &[&str] =
    &["/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/private/var/folders", "/dev/shm"];
const SINKS: &[&str] =
    &["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2", "/dev/tty", "$null"];
/// Longer paths are unknown, which also bounds what a chain of `cd` can build up.
const MAX_PATH_BYTES: usize = 4096;

/// The directories that give Tool Scope its meaning. All are absolute, with either kind of slash.
#[derive(Clone)]
pub struct Place {
    project: Arc<str>,
    home: Option<Arc<str>>,
    temporary: Option<Arc<str>>,
}

/// A normalised absolute path, or `None` if only running the command would tell.
pub(super) type Resolved<'a> = Option<Cow<'a, str>>;

impl Place {
    /// A place with this project directory.
    pub fn new(project: &str) -> Self {
        Self { project: join("", project).into(), home: None, temporary: None }
    }

    /// Names the home directory, which has the scope `root`.
    pub fn home(self, home: &str) -> Self {
        Self { home: Some(join("", home).into()), ..self }
    }

    /// Names a temporary directory beyond the usual ones, such as `/tmp`.
    pub fn temporary(self, directory: &str) -> Self {
        Self { temporary: Some(join("", directory).into()), ..self }
    }

    /// The directory in which a call starts.
    pub(super) fn start(&self, directory: Option<&str>) -> Resolved<'_> {
        let project = Some(Cow::Borrowed(&*self.project));
        match directory {
            Some(directory) if directory != &*self.project => {
                self.resolve(&project, directory).map(Cow::Owned)
            }
            _ => project,
        }
    }

    pub(super) fn resolve(&self, directory: &Resolved<'_>, path: &str) -> Option<String> {
        let (first, rest) = path.split_once(['/', '\\']).unwrap_or((path, ""));
        let (base, rest) = match first {
            "~" | "$HOME" | "${HOME}" | "$env:USERPROFILE" => (self.home.as_deref().unwrap_or("/~"), rest),
            "$TMPDIR" | "${TMPDIR}" | "${TMPDIR:-" | "$env:TEMP" => ("/tmp", rest),
            "$PWD" | "${PWD}" | "$(pwd)" => (directory.as_deref()?, rest),
            _ if first.contains(['$', '`']) => return None,
            _ if !path.is_empty() && (first.is_empty() || is_drive(first)) => ("", path),
            _ => (directory.as_deref()?, path),
        };
        (base.len() + rest.len() <= MAX_PATH_BYTES).then(|| join(base, rest))
    }

    /// The scope of a path or glob, which is that of the directory where the glob begins.
    pub(super) fn scope(&self, directory: &Resolved<'_>, path: &str) -> Scope {
        let fixed = path
            .find(['*', '?'])
            .map_or(path, |glob| &path[..path[..glob].rfind(['/', '\\']).map_or(0, |at| at + 1)]);
        let Some(path) = self.resolve(directory, fixed) else { return Scope::Unknown };
        let holds_home = contains(&path, self.home.as_deref().unwrap_or("/~"));
        if holds_home || is_drive(path.trim_start_matches('/')) {
            Scope::Root
        } else if path == *self.project {
            Scope::Project
        } else if contains(&self.project, &path) {
            Scope::Targeted
        } else {
            Scope::Outside
        }
    }

    /// Whether writing there leaves the user's work as it was.
    pub(super) fn is_scratch(&self, directory: &Resolved<'_>, path: &str) -> bool {
        is_sink(path) || self.resolve(directory, path).is_some_and(|path| self.is_temporary(&path))
    }

    /// Whether an absolute path lies in a temporary directory. A project may itself lie in one.
    pub(super) fn is_temporary(&self, path: &str) -> bool {
        let mut temporary = TEMPORARY.iter().copied().chain(self.temporary.as_deref());
        let in_project = !self.project.is_empty() && contains(&self.project, path);
        !in_project && temporary.any(|temporary| contains(temporary, path))
    }
}

/// Whether what is written there is gone, or only shown.
pub(super) fn is_sink(path: &str) -> bool {
    SINKS.contains(&path)
}

// Paths are content, so they stay out of logs and panic messages.
impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Place(..)")
    }
}

/// The broader of two scopes.
pub(super) fn broader(a: Scope, b: Scope) -> Scope {
    let breadth = |scope| {
        [Scope::Targeted, Scope::Unknown, Scope::Project, Scope::Outside].iter().position(|&s| s == scope)
    };
    if breadth(a).unwrap_or(usize::MAX) >= breadth(b).unwrap_or(usize::MAX) { a } else { b }
}

/// Joins and normalises. Every segment gets a leading slash, so the root is the empty string.
fn join(base: &str, path: &str) -> String {
    let mut joined = String::with_capacity(base.len() + path.len() + 1);
    joined.push_str(base);
    let mut start = 0;
    for end in memchr::memchr2_iter(b'/', b'\\', path.as_bytes()).chain([path.len()]) {
        match &path[std::mem::replace(&mut start, end + 1)..end] {
            "" | "." => {}
            ".." => joined.truncate(joined.rfind('/').unwrap_or(0)),
            segment => {
                joined.push('/');
                joined.push_str(segment);
            }
        }
    }
    joined
}

fn contains(directory: &str, path: &str) -> bool {
    path.strip_prefix(directory).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn is_drive(segment: &str) -> bool {
    matches!(segment.as_bytes(), [letter, b':'] if letter.is_ascii_alphabetic())
}

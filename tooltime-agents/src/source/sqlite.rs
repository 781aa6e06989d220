//! Opens another program's SQLite database, without changing it or holding its writer up.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::lines::text::open_regular;

const SIGNATURE: &[u8] = b"SQLite format 3\0";
/// A writer keeps readers out only for moments, as when it closes.
const PATIENCE: Duration = Duration::from_secs(2);

/// Never ask this of a file that is open as a database: to close a file is to give up the process's locks on it.
pub(crate) fn is_database(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    open_regular(path)?
        .take(SIGNATURE.len() as u64)
        .read_to_end(&mut start)?;
    Ok(start == SIGNATURE)
}

/// Opens it for one short reading, which sees it as it is at the first query.
pub(crate) fn open(path: &Path) -> io::Result<Connection> {
    let path = dunce::canonicalize(path)?;
    // With no journal beside it, nobody is writing. Any other way to open it would leave two files behind, and
    // would fail in a folder that is read-only.
    let is_in_use = ["-wal", "-journal"]
        .iter()
        .any(|ending| with_ending(&path, ending).exists());
    let mode = if is_in_use { "mode=ro" } else { "immutable=1" };
    let name = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connect = || {
        let database = Connection::open_with_flags(format!("file:{name}?{mode}"), flags)?;
        database.busy_timeout(PATIENCE)?;
        database.execute_batch("BEGIN")?;
        Ok(database)
    };
    connect().map_err(explain)
}

fn with_ending(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

pub(crate) fn tables(database: &Connection) -> rusqlite::Result<Vec<String>> {
    let mut query = database.prepare("SELECT name FROM sqlite_master WHERE type = 'table'")?;
    query.query_map([], |row| row.get(0))?.collect()
}

/// In our own words, since SQLite's may quote the file.
pub(crate) fn explain(error: rusqlite::Error) -> io::Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            io::Error::other("the database is locked by another program")
        }
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => damaged(),
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
            io::Error::other("the database or its journal cannot be opened with your rights")
        }
        Some(ErrorCode::Unknown) | None => of_unknown_layout(),
        Some(code) => io::Error::other(format!("the database cannot be read ({code:?})")),
    }
}

pub(crate) fn damaged() -> io::Error {
    io::Error::other("the database is damaged")
}

pub(crate) fn of_unknown_layout() -> io::Error {
    io::Error::other(
        "the database has tables that this release does not know, so a newer version may have written it",
    )
}

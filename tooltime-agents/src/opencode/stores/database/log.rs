//! When 2.x began each command, which only its log says. The database's stamp is from before any approval.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tooltime_core::Timestamp;

use crate::lines::records::decode;
use crate::lines::text::open_regular;
use crate::tasks::draft::{Mark, mark};

/// So much of the log's end is read. Older commands are judged without it.
const NEWEST_BYTES: u64 = 64 << 20;

/// The log beside a database, at this path.
pub(super) struct Log(PathBuf);

/// What has been read of one log.
#[derive(Default)]
struct Spawns {
    read_until: u64,
    /// Each command's mark and start.
    starts: BTreeSet<(Mark, Timestamp)>,
}

/// All of a database's sessions share one log, which grows while they are read. So each line is read only once.
fn logs() -> MutexGuard<'static, BTreeMap<PathBuf, Spawns>> {
    static LOGS: Mutex<BTreeMap<PathBuf, Spawns>> = Mutex::new(BTreeMap::new());
    LOGS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Log {
    pub(super) fn beside(database: &Path) -> Self {
        let path = database.with_file_name("log").join("opencode.log");
        // Without a log, commands are judged by other evidence.
        let _ = logs().entry(path.clone()).or_default().read_on(&path);
        Self(path)
    }

    /// The first start of this command between two instants.
    pub(super) fn start_of(
        &self,
        command: &str,
        from: Timestamp,
        to: Timestamp,
    ) -> Option<Timestamp> {
        let (command, logs) = (mark(command), logs());
        let &(found, at) = logs.get(&self.0)?.starts.range((command, from)..).next()?;
        (found == command && at <= to).then_some(at)
    }
}

impl Spawns {
    fn read_on(&mut self, log: &Path) -> io::Result<()> {
        let mut file = BufReader::new(open_regular(log)?);
        let length = file.get_ref().metadata()?.len();
        if length < self.read_until {
            *self = Self::default();
        }
        self.read_until = self.read_until.max(length.saturating_sub(NEWEST_BYTES));
        file.seek(SeekFrom::Start(self.read_until))?;
        let mut line = Vec::new();
        // A line without its end is still being written.
        while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            self.starts.extend(spawn_in(&decode(&line)));
            self.read_until += line.len() as u64;
            line.clear();
        }
        Ok(())
    }
}

/// A line reads `timestamp=TIME … message="spawning process" command=SHELL args="[\"-c\",\"COMMAND\"]" …`.
fn spawn_in(line: &str) -> Option<(Mark, Timestamp)> {
    let (start, rest) = line.split_once(r#" message="spawning process" "#)?;
    let time = start.strip_prefix("timestamp=")?.split(' ').next()?;
    let at = Timestamp::from_unix_millis(time.parse::<jiff::Timestamp>().ok()?.as_millisecond());
    let (_, quoted) = rest.split_once(" args=")?;
    let list: String = serde_json::Deserializer::from_str(quoted)
        .into_iter()
        .next()?
        .ok()?;
    let arguments: Vec<String> = serde_json::from_str(&list).ok()?;
    Some((mark(arguments.last()?.as_str()), at))
}

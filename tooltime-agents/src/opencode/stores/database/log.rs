//! When 2.x began each command, which only its log says. The database's stamp is from before any approval.

use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use tooltime_core::Timestamp;

use crate::lines::records::decode;
use crate::lines::text::open_regular;
use crate::tasks::draft::{Mark, mark};

/// So much of the log's end is read. Older commands are judged without it.
const NEWEST_BYTES: u64 = 64 << 20;

/// Each command's mark and start, in order.
#[derive(Default)]
pub(super) struct Spawns(Vec<(Mark, Timestamp)>);

/// All of a database's sessions share one log. This is the last that was read, under its path and length.
static LAST_READ: Mutex<Option<(PathBuf, u64, Arc<Spawns>)>> = Mutex::new(None);

impl Spawns {
    /// There are none if the log is gone.
    pub(super) fn beside(database: &Path) -> Arc<Self> {
        let log = database.with_file_name("log").join("opencode.log");
        let length = log.metadata().map_or(0, |file| file.len());
        let mut last_read = LAST_READ.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((path, known_length, spawns)) = &*last_read
            && (path, *known_length) == (&log, length)
        {
            return spawns.clone();
        }
        let spawns = Arc::new(Self::read(&log, length).unwrap_or_default());
        *last_read = Some((log, length, spawns.clone()));
        spawns
    }

    fn read(log: &Path, length: u64) -> io::Result<Self> {
        let mut file = open_regular(log)?;
        file.seek(SeekFrom::Start(length.saturating_sub(NEWEST_BYTES)))?;
        let mut spawns = Vec::new();
        for line in BufReader::new(file).split(b'\n') {
            spawns.extend(spawn_in(&decode(&line?)));
        }
        spawns.sort_unstable();
        Ok(Self(spawns))
    }

    /// The first start of this command between two instants.
    pub(super) fn start_of(
        &self,
        command: &str,
        from: Timestamp,
        to: Timestamp,
    ) -> Option<Timestamp> {
        let command = mark(command);
        let &(found, at) = self
            .0
            .get(self.0.partition_point(|&spawn| spawn < (command, from)))?;
        (found == command && at <= to).then_some(at)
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

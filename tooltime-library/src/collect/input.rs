//! The pieces in which a history is read: a transcript, or a stretch of a file of records.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use tooltime_agents::Transcript;
use tooltime_core::{Id, Millis, Provenance, TaskRecord, TaskTrace, Timestamp};
use tooltime_store::{FileStamp, ProjectFolder, read_lines, stretches};

use super::Problem;
use super::records::{self, Records};

/// A transcript's tasks take about this much less memory than the transcript has bytes. A stored trace takes as much.
const TRANSCRIPT_BYTES_FOR_ONE: u64 = 12;

/// A transcript's first task may begin this long before its head says.
const MARGIN: Millis = Millis::new(600_000);

pub(super) struct Input<'a> {
    /// No task of it began earlier, as far as a look at it tells. If that tells nothing, it is read first.
    pub began: Timestamp,
    /// About how many bytes of memory its tasks will take.
    pub weight: u64,
    pub content: Content<'a>,
}

pub(super) enum Content<'a> {
    Transcript(&'a Transcript),
    Stretch(&'a RecordFile<'a>, Range<u64>),
    /// Records that could not be read in stretches.
    Loaded(Box<Records>),
}

/// A file of stored Task Traces or of envelopes.
pub(super) enum RecordFile<'a> {
    Stored {
        folder: &'a ProjectFolder,
        file: FileStamp,
        provenance: Provenance,
    },
    Given(&'a Path),
}

impl<'a> Input<'a> {
    pub(super) fn of_transcript(transcript: &'a Transcript) -> Self {
        let bytes = transcript.extent().map_or(0, |extent| extent.bytes);
        Self {
            began: transcript.head.began.unwrap_or_default() - MARGIN,
            weight: bytes / TRANSCRIPT_BYTES_FOR_ONE,
            content: Content::Transcript(transcript),
        }
    }

    pub(super) fn of_records(records: Vec<TaskRecord>) -> Self {
        Self::loaded(Records::of(records))
    }

    fn loaded(records: Records) -> Self {
        let starts = records.records.iter().map(|record| record.trace.started_at);
        Self {
            began: starts.min().unwrap_or_default(),
            weight: 0,
            content: Content::Loaded(records.into()),
        }
    }
}

impl RecordFile<'_> {
    /// The last stretch first, since a task that was written again is in a later one.
    pub(super) fn inputs(&self) -> Result<Vec<Input<'_>>, Problem> {
        if let Self::Given(path) = self
            && !records::is_plain_lines(path)
        {
            let records = records::read(path).map_err(|error| Problem::error_in(path, error))?;
            return Ok(vec![Input::loaded(self.with_project(records))]);
        }
        let Some(file) = self.open()? else {
            return Ok(Vec::new());
        };
        let mut inputs = Vec::new();
        for stretch in stretches(file)
            .map_err(|error| self.failure(error))?
            .into_iter()
            .rev()
        {
            inputs.push(Input {
                began: stretch.earliest.unwrap_or_default(),
                weight: stretch.bytes.end - stretch.bytes.start,
                content: Content::Stretch(self, stretch.bytes),
            });
        }
        Ok(inputs)
    }

    pub(super) fn read(&self, bytes: &Range<u64>) -> Result<Records, Problem> {
        let mut records = Records::default();
        let Some(mut file) = self.open()? else {
            return Ok(records);
        };
        file.seek(SeekFrom::Start(bytes.start))
            .map_err(|error| self.failure(error))?;
        let lines = file.take(bytes.end - bytes.start);
        let skipped_lines = read_lines(lines, |line| match *self {
            Self::Given(_) => records.accept(line),
            Self::Stored { provenance, .. } => TaskTrace::from_json(line)
                .map(|trace| records.records.push(TaskRecord::new(trace, provenance)))
                .is_ok(),
        });
        records.skipped_lines = skipped_lines.map_err(|error| self.failure(error))?;
        Ok(self.with_project(records))
    }

    /// `None` if a stored file has been deleted since it was listed.
    fn open(&self) -> Result<Option<File>, Problem> {
        match self {
            Self::Stored { folder, file, .. } => folder.open_file(file).map_err(Problem::error),
            Self::Given(path) => File::open(path)
                .map(Some)
                .map_err(|error| self.failure(error)),
        }
    }

    /// Gives the traces that name no project that of their folder. An envelope has none.
    fn with_project(&self, mut records: Records) -> Records {
        let key = match self {
            Self::Stored { folder, .. } => Some(folder.key().clone()),
            Self::Given(path) => key_of_folder(path),
        };
        for record in &mut records.records {
            if record.project.is_none() && record.is_stored() {
                record.project.clone_from(&key);
            }
        }
        records
    }

    fn failure(&self, error: io::Error) -> Problem {
        let path: PathBuf = match self {
            Self::Stored { folder, file, .. } => folder.path().join(&file.name),
            Self::Given(path) => path.into(),
        };
        Problem::error_in(&path, error)
    }
}

/// A store's file lies in a folder that is named by its project's key.
fn key_of_folder(file: &Path) -> Option<Id> {
    let name = file.parent()?.file_name()?.to_str()?;
    let is_key = name.len() == Id::hash("").as_str().len()
        && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    Id::new(name).ok().filter(|_| is_key)
}

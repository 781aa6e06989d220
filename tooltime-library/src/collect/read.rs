//! The steps from a query to its tasks: find, choose, read, merge.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::{FxHashMap, FxHashSet};
use tooltime_core::Id;
use tooltime_history::{HistoryTask, Options, Period};
use tooltime_report::Entry;

use crate::collect::discover::{given_locations, usual_locations};
use crate::collect::merge::{Merged, merge, sort_by_start};
use crate::collect::sift::sift;
use crate::collect::{Collection, Depth, Location, Problem, Projects, Query, Transcript, records};
use crate::off::OffTimes;
use crate::project::ProjectMap;
use crate::{Environment, Project};

type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

pub(crate) fn read(environment: &Environment, query: &Query, progress: Progress<'_>) -> Collection {
    let mut collection = Collection::default();
    let mut locations = if query.paths.is_empty() {
        usual_locations(environment, query, &mut collection.problems)
    } else {
        given_locations(&query.paths, &mut collection.problems)
    };
    let mut map = ProjectMap::new(environment, &transcripts_in(&locations));
    if locations
        .iter()
        .flat_map(|location| &location.store)
        .any(|it| map.of_key(it.key().as_str()).is_none())
    {
        map.search_here();
    }
    let choice = Choice::new(query, &mut map, environment);
    for location in &mut locations {
        choice.narrow(location, &mut map);
    }

    let mut reading = Reading {
        query,
        choice,
        map,
        collection,
        stored: Vec::new(),
        received: Vec::new(),
    };
    for location in &locations {
        reading.read_records(location);
    }
    for baseline in &query.baselines {
        reading.read_file_of_records(baseline);
    }
    let mut transcripts = transcripts_in(&locations);
    transcripts.retain(|transcript| query.allows_host(transcript.host));
    let mut transcribed = Vec::new();
    if query.depth != Depth::StoredOnly {
        let paths = sift(&transcripts, query, &mut reading.collection.left_out);
        transcribed = reading.read_transcripts(&paths, progress);
    }
    let mut collection = reading.finish(transcribed, &transcripts, environment);
    collection.locations = locations;
    collection
}

fn transcripts_in(locations: &[Location]) -> Vec<&Transcript> {
    locations
        .iter()
        .flat_map(|location| &location.transcripts)
        .collect()
}

/// The projects that a query asks for.
enum Choice<'a> {
    All,
    /// `name` may also be the start of a key whose directory is not known.
    Only {
        keys: FxHashSet<String>,
        name: Option<&'a str>,
    },
}

impl<'a> Choice<'a> {
    fn new(query: &'a Query, map: &mut ProjectMap, environment: &Environment) -> Self {
        match &query.projects {
            Projects::This if query.paths.is_empty() => Self::Only {
                keys: FxHashSet::from_iter([map.here.key().to_string()]),
                name: None,
            },
            Projects::This | Projects::All => Self::All,
            Projects::Named(name) => Self::Only {
                keys: map.keys_named(name, environment),
                name: Some(name),
            },
        }
    }

    fn allows(&self, key: Option<&str>) -> bool {
        let Self::Only { keys, name } = self else {
            return true;
        };
        key.is_some_and(|key| {
            keys.contains(key) || name.is_some_and(|name| ProjectMap::starts_key(name, key))
        })
    }

    /// Takes the transcripts and store folders of other projects out, and counts them.
    fn narrow(&self, location: &mut Location, map: &mut ProjectMap) {
        let all = location.store.len() + location.transcripts.len();
        location.store.retain(|folder| {
            let project = map.of_key(folder.key().as_str());
            self.allows(Some(
                project
                    .map_or(folder.key(), |project| project.key())
                    .as_str(),
            ))
        });
        location.transcripts.retain(|transcript| {
            let directory = transcript.source.project.as_deref();
            self.allows(directory.map(|directory| map.of_directory(directory).key().as_str()))
        });
        location.elsewhere = all - location.store.len() - location.transcripts.len();
    }
}

struct Reading<'a> {
    query: &'a Query,
    choice: Choice<'a>,
    map: ProjectMap,
    collection: Collection,
    stored: Vec<Entry>,
    received: Vec<Entry>,
}

impl Reading<'_> {
    fn read_records(&mut self, location: &Location) {
        for folder in &location.store {
            if self.query.skip_store_folder == Some(folder.path()) {
                continue;
            }
            let scan = folder.read(|trace| {
                let mut entry = Entry::from(trace);
                entry.project = Some(folder.key().to_string());
                self.add_stored(entry);
            });
            self.collection.skipped_lines += scan.skipped_lines;
            self.collection
                .problems
                .extend(scan.problems.iter().map(Problem::error));
        }
        for path in &location.records {
            self.read_file_of_records(path);
        }
    }

    fn read_file_of_records(&mut self, path: &Path) {
        let records = match records::read(path) {
            Ok(records) => records,
            Err(error) => {
                return self
                    .collection
                    .problems
                    .push(Problem::error_in(path, error));
            }
        };
        self.collection.skipped_lines += records.skipped_lines;
        for mut entry in records.stored {
            entry.project = entry.project.or_else(|| key_of_folder(path));
            self.add_stored(entry);
        }
        // An envelope names no project.
        if self.choice.allows(None) {
            self.received.extend(records.received);
        }
    }

    fn add_stored(&mut self, mut entry: Entry) {
        if let Some(project) = entry
            .project
            .as_deref()
            .and_then(|key| self.map.of_key(key))
        {
            entry.project = Some(project.key().to_string());
        }
        if !self.choice.allows(entry.project.as_deref()) {
            return;
        }
        let Period { first, last } = self.query.surroundings();
        if entry.trace.completed_at < first || entry.trace.started_at > last {
            self.collection.left_out.add_task(&entry.trace);
        } else {
            self.stored.push(entry);
        }
    }

    fn read_transcripts(&mut self, paths: &[PathBuf], progress: Progress<'_>) -> Vec<Entry> {
        let mut options = Options::new(self.query.key.clone())
            .thresholds(self.query.thresholds)
            .keep_asked()
            .max_calls(self.query.max_calls)
            .only_within(self.query.surroundings());
        if self.query.depth == Depth::Commands {
            options = options.keep_commands();
        }
        let done = AtomicUsize::new(0);
        let count_one = || progress(done.fetch_add(1, Ordering::Relaxed) + 1, paths.len());
        let history = tooltime_history::read(paths, &options, count_one);

        if history.dropped.is_some() {
            self.collection.left_out.add_transcript(history.dropped);
        }
        // An old file with no timestamps stays in a history for good, and must not fail every run.
        let is_all_lost = history.tasks.is_empty() && self.collection.left_out.transcripts == 0;
        let problem = if is_all_lost {
            Problem::error
        } else {
            Problem::note
        };
        self.collection
            .problems
            .extend(history.problems.iter().map(problem));
        self.collection.skipped_lines += history.skipped_lines;
        self.collection.drift = history.drift;

        // A piece at a time, so that the two lists never take twice the memory.
        let mut tasks = history.tasks;
        let mut entries = Vec::with_capacity(tasks.len());
        while !tasks.is_empty() {
            entries.extend(
                tasks
                    .drain(tasks.len().saturating_sub(1_024)..)
                    .map(|task| self.entry_of(task)),
            );
            tasks.shrink_to_fit();
        }
        entries
    }

    fn entry_of(&mut self, task: HistoryTask) -> Entry {
        self.collection.asked.add(&task.trace, task.asked);
        let mut entry = Entry::from(task.trace);
        let directory = task.repository.as_deref().or(task.project.as_deref());
        entry.project =
            directory.map(|directory| self.map.of_directory(directory).key().as_str().into());
        entry.directory = task.project;
        entry.commands = task.commands;
        entry
    }

    fn finish(
        self,
        transcribed: Vec<Entry>,
        transcripts: &[&Transcript],
        environment: &Environment,
    ) -> Collection {
        let Self {
            query,
            map,
            mut collection,
            ..
        } = self;
        let Merged {
            recorded,
            transcribed: mut entries,
            stored,
            received,
        } = merge(self.stored, self.received, transcribed);
        collection.stored = stored;

        // A task that was recorded was not off, whatever a file says now.
        let mut off_times = OffTimes::read(environment);
        collection.off = entries
            .extract_if(.., |entry| was_off(entry, query, &map, &mut off_times))
            .collect();
        collection.off.retain(|entry| query.allows(&entry.trace));
        entries.extend(recorded.into_iter().chain(received));

        for entry in entries.extract_if(.., |entry| !query.allows(&entry.trace)) {
            collection.left_out.add_task(&entry.trace);
        }
        sort_by_start(&mut entries);

        let directories = directories_by_session(transcripts);
        for entry in &mut entries {
            if let Some(project) = entry.project.as_deref().and_then(|key| map.of_key(key)) {
                entry.project_name = Some(project.name());
                collection
                    .projects
                    .entry(project.key().to_string())
                    .or_insert_with(|| project.clone());
            }
            if entry.directory.is_none() {
                entry.directory = directories
                    .get(entry.trace.session_id.as_str())
                    .map(|&it| it.into());
            }
        }
        collection.known_names = map.names();
        collection
            .projects
            .insert(map.here.key().to_string(), map.here);
        collection.entries = entries;
        collection
    }
}

fn was_off(entry: &Entry, query: &Query, map: &ProjectMap, off_times: &mut OffTimes) -> bool {
    let directory = entry.directory.as_deref().map(Path::new);
    // A worktree may be gone, and its main checkout still say off.
    let root = entry
        .project
        .as_deref()
        .and_then(|key| map.of_key(key))
        .map(Project::root);
    // Files that the user names may be anybody's, and this machine's config says nothing of those.
    let is_here = |directory: &Path| directory.is_dir() || root.is_some_and(Path::is_dir);
    let ran_here = query.paths.is_empty() || directory.is_some_and(is_here);
    off_times.was_off(
        &entry.trace,
        &Vec::from_iter(directory.into_iter().chain(root)),
        ran_here,
    )
}

fn directories_by_session<'a>(transcripts: &[&'a Transcript]) -> FxHashMap<&'a str, &'a str> {
    let sources = transcripts.iter().map(|transcript| &transcript.source);
    sources
        .filter_map(|source| {
            source
                .clues
                .session
                .as_deref()
                .zip(source.project.as_deref())
        })
        .collect()
}

/// A store's file lies in a folder that is named by its project's key.
fn key_of_folder(file: &Path) -> Option<String> {
    let name = file.parent()?.file_name()?.to_str()?;
    let is_key = name.len() == Id::hash("").as_str().len()
        && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_key.then(|| name.into())
}

//! Collects the tasks that the command line asks for, and says how that went.

mod empty;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Context as _;
use indicatif::{ProgressBar, ProgressStyle};
use jiff::tz::TimeZone;
use tooltime_host::process_key;
pub(crate) use tooltime_library::collect::Depth;
use tooltime_library::collect::{
    AskedCommands, Collection as Found, Drift, Location, Projects, Query, collect,
};
use tooltime_library::config::{Config, Sources};
use tooltime_library::{Environment, Project};
use tooltime_report::{Comparison, Entry, Options};

use crate::args::Paths;
use crate::commands::Context;

pub(crate) struct Collection {
    pub locations: Vec<Location>,
    pub config: Config,
    /// In order of start. Each names its project by key.
    pub entries: Vec<Entry>,
    /// Of the stored traces only: a transcript does not say whether its task was guided.
    pub comparison: Comparison,
    pub options: Options,
    pub skipped_lines: u64,
    /// How many tasks are left out because they were done in Off Mode.
    pub off_count: usize,
    /// The projects whose directories are known, by key.
    pub projects: BTreeMap<String, Project>,
    /// The key of the working directory's project, if that is among those asked for.
    pub here: Option<String>,
    pub asked: AskedCommands,
    pub drift: Vec<Drift>,
    /// Transcripts that [`Collection::read_newest`] passed over.
    pub older_transcripts: usize,
}

/// Where the program runs.
pub(crate) fn environment() -> anyhow::Result<Environment> {
    Ok(Environment::of_process(
        std::env::current_dir().context("cannot tell the current directory")?,
    ))
}

impl Collection {
    pub(crate) fn read(paths: &Paths, context: &Context, depth: Depth) -> anyhow::Result<Self> {
        let request = Request::new(paths, context, depth)?;
        Ok(request.tell(request.collect(), context))
    }

    /// The same, for a command that shows one task. An id that this project lacks is looked for in all.
    pub(crate) fn read_task(
        paths: &Paths,
        context: &Context,
        depth: Depth,
        task: &str,
    ) -> anyhow::Result<Self> {
        let mut request = Request::new(paths, context, depth)?;
        let mut found = request.collect();
        let is_id = !matches!(task, "last" | "slowest");
        let is_here = found
            .entries
            .iter()
            .any(|entry| entry.trace.task_id.as_str().starts_with(task));
        if is_id && !is_here && request.query.projects == Projects::This && paths.paths.is_empty() {
            request.query.projects = Projects::All;
            found = request.collect();
        }
        Ok(request.tell(found, context))
    }

    /// The same, with the Local Fingerprints that only an export of whole traces holds.
    pub(crate) fn read_with_fingerprints(
        paths: &Paths,
        context: &Context,
        depth: Depth,
    ) -> anyhow::Result<Self> {
        let mut request = Request::new(paths, context, depth)?;
        request.query.key = process_key();
        Ok(request.tell(request.collect(), context))
    }

    /// The same, with the tasks that `apply` kept in these files.
    pub(crate) fn read_with_baselines(
        paths: &Paths,
        context: &Context,
        depth: Depth,
        baselines: Vec<PathBuf>,
    ) -> anyhow::Result<Self> {
        let mut request = Request::new(paths, context, depth)?;
        request.query.baselines = baselines;
        Ok(request.tell(request.collect(), context))
    }

    /// Finds every file, and reads only each host's newest transcripts, up to about this many bytes.
    pub(crate) fn read_newest(
        paths: &Paths,
        context: &Context,
        bytes: u64,
    ) -> anyhow::Result<Self> {
        let mut request = Request::new(paths, context, Depth::Traces)?;
        request.query.newest_bytes = Some(bytes);
        Ok(request.tell(request.collect(), context))
    }
}

/// What the command line and the config ask of the library.
struct Request {
    environment: Environment,
    config: Config,
    query: Query,
}

impl Request {
    fn new(Paths { paths }: &Paths, context: &Context, depth: Depth) -> anyhow::Result<Self> {
        let environment = environment()?;
        let config = Config::load(&Sources::of_program(&environment));
        config
            .warnings
            .iter()
            .for_each(|warning| context.diagnostics.note(warning));

        let mut query = Query::new(process_key().without_fingerprints());
        query.paths.clone_from(paths);
        query.depth = depth;
        query.thresholds = config.thresholds();
        context.filters.narrow(&mut query);
        Ok(Self {
            environment,
            config,
            query,
        })
    }

    fn collect(&self) -> Found {
        // It draws on standard error, and only if that is a terminal.
        let style = ProgressStyle::with_template("Reading transcripts {bar:30} {pos}/{len}");
        let bar = ProgressBar::no_length().with_style(style.expect("a valid template"));
        let found = collect(&self.environment, &self.query, |done, total| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        });
        bar.finish_and_clear();
        found
    }

    /// Prints the problems, and puts what a report should say about its tasks into words.
    fn tell(
        &self,
        found: Found,
        Context {
            filters,
            diagnostics,
        }: &Context,
    ) -> Collection {
        for problem in &found.problems {
            if problem.is_error() {
                diagnostics.error(problem)
            } else {
                diagnostics.note(problem)
            }
        }
        if let Some(names) = empty::unknown_project(&found, &self.query) {
            diagnostics.note(names);
        }
        let mut title = vec![whose(&self.query)];
        title.extend(filters.describe());
        let options = Options::new(title.join(", "))
            .time_zone(TimeZone::system())
            .off_by_mistake(self.config.mode(None).mistake.is_some())
            .why_empty(empty::why(&found, &self.query));
        let options = found.caveats(options);
        let is_here =
            self.query.paths.is_empty() && !matches!(self.query.projects, Projects::Named(_));
        Collection {
            here: is_here.then(|| Project::here(&self.environment).key().to_string()),
            comparison: Comparison::new(found.stored()),
            locations: found.locations,
            config: self.config.clone(),
            entries: found.entries,
            options,
            skipped_lines: found.skipped_lines,
            off_count: found.off.len(),
            projects: found.projects,
            asked: found.asked,
            drift: found.drift,
            older_transcripts: found.left_out.older_transcripts,
        }
    }
}

/// A report gets shared, so this does not repeat a project's name or path.
fn whose(query: &Query) -> String {
    let whose = match (&query.projects, query.paths.len()) {
        (Projects::Named(_), _) => "the named project",
        (Projects::This, 0) => "this project",
        (_, 0) => "all projects",
        (_, 1) => "the given path",
        _ => "the given paths",
    };
    whose.into()
}

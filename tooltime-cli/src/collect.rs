//! Collects the tasks that the command line asks for, and says how that went.

mod empty;

use std::collections::BTreeSet;
use std::time::SystemTime;

use anyhow::Context as _;
use indicatif::{ProgressBar, ProgressStyle};
use jiff::tz::TimeZone;
use tooltime_agents::{Hooked, Overlooked, overlooked_folders};
use tooltime_analysis::advice::{Advice, Adviser, Facts, WINDOW};
use tooltime_analysis::{Accumulator, Figures, Gaps};
use tooltime_core::format::printable;
use tooltime_core::{Millis, TaskRecord, Timestamp};
pub(crate) use tooltime_library::collect::Depth;
use tooltime_library::collect::{Collection, Places, Projects, Query, collect, list};
use tooltime_library::config::{Config, Sources};
use tooltime_library::settings::{Error, Settings};
use tooltime_library::{Environment, Home, Project, trials};
use tooltime_report::{Choice, Earlier, View};

use crate::args::Paths;
use crate::commands::Context;

/// What the command line and the config ask of the library.
pub(crate) struct Request<'a> {
    pub query: Query,
    pub config: Config,
    /// How to show the answer. A reading adds why there was no task.
    pub view: View,
    environment: Environment,
    context: &'a Context,
}

/// Where the program runs.
pub(crate) fn environment() -> anyhow::Result<Environment> {
    Ok(Environment::of_process(
        std::env::current_dir().context("cannot tell the current directory")?,
    ))
}

/// The settings of the user who runs this program.
pub(crate) fn settings() -> anyhow::Result<Settings> {
    let environment = environment()?;
    anyhow::ensure!(
        environment.home().is_absolute(),
        "cannot tell your home directory: set HOME"
    );
    Ok(Settings::new(&environment))
}

impl<'a> Request<'a> {
    pub(crate) fn new(
        Paths { paths }: &Paths,
        context: &'a Context,
        depth: Depth,
    ) -> anyhow::Result<Self> {
        let environment = environment()?;
        let config = Config::load(&Sources::of_program(&environment));
        config
            .warnings
            .iter()
            .for_each(|warning| context.diagnostics.note(warning));

        let mut query = Query {
            depth,
            thresholds: config.thresholds(),
            ..Query::default()
        };
        if !paths.is_empty() {
            query.places = Places::Given(paths.clone());
        }
        context.filters.narrow(&mut query);
        let view = View {
            options: tooltime_library::options(TimeZone::system()),
            choice: Choice {
                has_paths: !paths.is_empty(),
                ..context.filters.choice()
            },
            ..View::default()
        };
        Ok(Self {
            query,
            config,
            view,
            environment,
            context,
        })
    }

    /// Takes the config that the hooks go by, if they are installed. It lacks the files that only an extension reads.
    pub(crate) fn follow_the_hooks(&mut self) {
        if Hooked::all().any(|host| host.is_installed(&self.environment)) {
            self.config = Config::load(&Sources::of_hook(&self.environment));
            self.query.thresholds = self.config.thresholds();
        }
    }

    /// Has titles, branches and prompts read if they are to be searched or shown.
    pub(crate) fn read_prompts(&mut self, are_searched: bool, are_shown: bool) {
        self.query.keeps_prompts = are_searched || are_shown;
        self.view.options.shows_prompts = are_shown;
    }

    /// Adds the tasks up.
    pub(crate) fn add_up<A: Accumulator>(&mut self, new: impl Fn() -> A + Sync) -> (A, Collection) {
        let (sum, found) =
            with_progress(|progress| collect(&self.environment, &self.query, new, progress));
        self.tell(&found);
        (sum, found)
    }

    /// The figures of the time before `--since`, for as long as the period that it begins.
    pub(crate) fn period_before(&self) -> Option<Earlier> {
        let (since, now) = (self.query.since?, SystemTime::now().into());
        let length = self.query.until.unwrap_or(now).min(now).since(since);
        let start = since - length;
        let query = Query {
            since: Some(start),
            until: Some(since),
            depth: Depth::Figures,
            ..self.query.clone()
        };
        // The reading of the period itself has told of what cannot be read.
        let new_figures = || Figures::new(&self.view.options);
        let (figures, found) =
            with_progress(|progress| collect(&self.environment, &query, new_figures, progress));
        let report = figures.finish(&found.gaps());
        let reaches_back = found.left_out.period.is_some_and(|it| it.first < start);
        // A week that begins with a weekend is whole all the same.
        let is_late = |&first: &Timestamp| !reaches_back && first > start + length.times(1.0 / 3.0);
        Some(Earlier {
            period: [start, since - Millis::new(1)],
            begins_late: report.first_started_at.filter(is_late),
            report,
        })
    }

    /// The tasks themselves, in order of start.
    pub(crate) fn list(&mut self) -> (Vec<TaskRecord>, Collection) {
        let (records, found) = self.list_quietly();
        self.tell(&found);
        (records, found)
    }

    /// The same, for a reading that another may replace. [`Request::tell`] must follow the one that counts.
    pub(crate) fn list_quietly(&self) -> (Vec<TaskRecord>, Collection) {
        with_progress(|progress| list(&self.environment, &self.query, progress))
    }

    /// Prints the problems, and puts what a report should say about its tasks into words.
    pub(crate) fn tell(&mut self, found: &Collection) {
        let Context {
            filters,
            diagnostics,
        } = self.context;
        for problem in &found.problems {
            if problem.is_error() {
                diagnostics.error(problem)
            } else {
                diagnostics.note(problem)
            }
        }
        if let Some(names) = empty::unknown_project(found, &self.query) {
            diagnostics.note(names);
        }
        let mut scope = vec![whose(&self.query).to_owned()];
        // A session is looked for everywhere, and is in one place.
        scope.retain(|_| filters.session.is_none() || filters.project.is_some());
        scope.extend(filters.describe());
        self.view.scope = scope.join(", ");
        self.view.why_empty = empty::why(found, &self.query);
    }

    /// For an answer that has no caveats to say it in.
    pub(crate) fn tell_skipped_lines(&self, found: &Collection) {
        if found.skipped_lines > 0 {
            let note = format!("lines that could not be read: {}", found.skipped_lines);
            self.context.diagnostics.note(note);
        }
    }

    /// A sentence for each folder that looks like an agent's history, and that this request does not read.
    pub(crate) fn overlooked(&self) -> Vec<String> {
        if !self.query.given_paths().is_empty() {
            return Vec::new();
        }
        let mut folders = overlooked_folders(&self.environment);
        let hosts = &self.query.hosts;
        folders.retain(|it| hosts.is_empty() || hosts.contains(&it.adapter.profile.agent));
        let sentence = |folder: Overlooked| {
            format!(
                "{} looks like more history of {}, and is not read. Give it as a path, or set {}.",
                printable(&folder.path.to_string_lossy()),
                folder.adapter.profile.name,
                folder.variable
            )
        };
        folders.into_iter().map(sentence).collect()
    }

    /// What a report must say of the reading and of the config.
    pub(crate) fn gaps(&self, found: &Collection) -> Gaps {
        Gaps {
            is_off_by_mistake: self.config.mode(None).mistake.is_some(),
            ..found.gaps()
        }
    }

    /// Whether it asks for the working directory's project, and for no other place or project.
    pub(crate) fn is_for_this_project(&self) -> bool {
        self.query.projects == Projects::This && self.query.given_paths().is_empty()
    }

    /// Makes the advisers that the report, `advise` and `apply` share, so that they have one ranking.
    pub(crate) fn advisers(&self) -> impl Fn() -> Adviser + Sync + use<> {
        let options = self.view.options.clone();
        let window = self.query.since.is_none().then_some(WINDOW);
        move || Adviser::new(&options, window)
    }

    /// Ranks the changes under the user's settings.
    pub(crate) fn advice(&self, mut adviser: Adviser, found: &Collection) -> Advice {
        let diagnostics = &self.context.diagnostics;
        if self.query.given_paths().is_empty() && !matches!(self.query.projects, Projects::Named(_))
        {
            adviser.include(Project::here(&self.environment).key().clone());
        }
        let settings = settings().inspect_err(|error| diagnostics.note(error));
        // The user's own settings are read for every project, and a fault in them is told once.
        let mut problems = BTreeSet::new();
        let mut advice = adviser.finish(|key, directories| {
            let warn = |error: Error| problems.extend([error.to_string()]);
            match (&settings, key.and_then(|key| found.projects.get(key))) {
                (Ok(settings), Some(project)) => settings.facts(project.root(), directories, warn),
                (Ok(settings), None) => settings.general_facts(warn),
                (Err(_), _) => Facts::default(),
            }
        });
        let home = Home::find(&self.environment);
        for change in advice.changes.iter_mut().filter(|it| it.action.is_some()) {
            match trials::result(&home, &change.id) {
                Ok(tried) => change.trial = tried,
                Err(error) => problems.extend([error.to_string()]),
            }
        }
        problems
            .iter()
            .for_each(|problem| diagnostics.note(problem));
        advice
    }
}

/// It draws on standard error, and only if that is a terminal.
fn with_progress<T>(read: impl FnOnce(&(dyn Fn(usize, usize) + Sync)) -> T) -> T {
    let style = ProgressStyle::with_template("Reading transcripts {bar:30} {pos}/{len}");
    let bar = ProgressBar::no_length().with_style(style.expect("a valid template"));
    let answer = read(&|done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    answer
}

/// A report gets shared, so this does not repeat a project's name or path.
fn whose(query: &Query) -> &'static str {
    match (&query.projects, query.given_paths().len()) {
        (Projects::Named(_), _) => "the named project",
        (Projects::This, 0) => "this project",
        (_, 0) => "all projects",
        (_, 1) => "the given path",
        _ => "the given paths",
    }
}

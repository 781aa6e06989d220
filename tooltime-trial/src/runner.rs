//! One run: a clone, `--prepare`, the agent and `--check`.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant, SystemTime};

use tempfile::TempDir;
use tooltime_agents::headless::{Assignment, CannotLaunch, Heard, Trouble};
use tooltime_agents::{Environment, ReadOptions, read_files};
use tooltime_analysis::advice::{Action, Change};
use tooltime_analysis::trial::{Ending, Run};
use tooltime_core::{Lever, Millis};
use tooltime_library::process_key;
use tooltime_library::settings::Settings;

use crate::clone::Throwaway;
use crate::error::Said;
use crate::git::command_in;
use crate::process::{Supervisor, end_all, last_words, shell};
use crate::{Error, Plan, SetUp, Site, transcripts};

/// Makes a plan's runs, one at a time.
pub struct Runner<'a> {
    plan: &'a Plan,
    environment: &'a Environment,
    supervisor: Supervisor<'a>,
    /// The variants whose agent has done any work.
    working: BTreeSet<usize>,
}

/// What a run is busy with.
#[derive(Clone, Copy)]
pub enum Step {
    /// The clone is made, and `--prepare` runs.
    Preparing,
    /// The agent runs.
    Working,
    /// `--check` runs.
    Checking,
}

/// A clone that is ready for its agent. Dropping it ends what still runs there, and deletes it.
struct Stage<'a> {
    site: &'a Path,
    folder: TempDir,
    clone: Throwaway,
    /// The agent's program, with its full path, and its arguments.
    command: Vec<String>,
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        end_all(self.site, None);
    }
}

impl Stage<'_> {
    /// A file beside the clone.
    fn log(&self, name: &str) -> PathBuf {
        self.folder.path().join(format!(".{name}.log"))
    }
}

impl<'a> Runner<'a> {
    /// Once `is_interrupted` is set, whatever runs is ended.
    pub fn new(
        plan: &'a Plan,
        site: &'a Site,
        environment: &'a Environment,
        is_interrupted: &'a AtomicBool,
    ) -> Self {
        Self {
            plan,
            environment,
            supervisor: Supervisor {
                site: site.path(),
                is_interrupted,
            },
            working: BTreeSet::new(),
        }
    }

    /// Sets a variant up, runs nothing, and gives the command that would start its agent.
    pub fn rehearse(&self, set_up: &SetUp) -> Result<Vec<String>, Error> {
        let stage = self.stage(set_up)?;
        let clone = stage.clone.root.to_string_lossy();
        let mut words = set_up.line.program.clone();
        let arguments = stage.command[words.len()..].iter();
        words.extend(arguments.map(|word| word.replace(&*clone, "CLONE")));
        Ok(words)
    }

    /// Whether the check passes in the baseline's clone with no work done.
    pub fn check_before_any_work(&self, on_step: impl Fn(Step)) -> Result<bool, Error> {
        if self.plan.check.is_none() {
            return Ok(false);
        }
        on_step(Step::Preparing);
        let stage = self.prepared_stage(&self.plan.set_ups[0])?;
        on_step(Step::Checking);
        Ok(self.check(&stage)? == Some(true))
    }

    /// Makes one run of the variant at this index. An error means that the trial cannot go on.
    pub fn run(&mut self, index: usize, on_step: impl Fn(Step)) -> Result<Run, Error> {
        let set_up = &self.plan.set_ups[index];
        on_step(Step::Preparing);
        let stage = self.prepared_stage(set_up)?;
        on_step(Step::Working);
        let (mut run, heard) = self.work(set_up, &stage)?;

        let (trouble, said) = match heard.error {
            Some((trouble, words)) => (trouble, Said(words)),
            None => (Trouble::Other, last_words(&stage.log("errors"))),
        };
        if trouble == Trouble::UsageLimit {
            return Err(Error::UsageLimit { said });
        }
        // A variant that has never got going is a mistake in the command, and no result.
        let has_worked = run.tasks.iter().any(|task| !task.trace.calls.is_empty());
        if has_worked || run.ending != Ending::Failed {
            self.working.insert(index);
        } else if trouble == Trouble::SignIn || !self.working.contains(&index) {
            let agent = set_up.line.adapter.profile.name;
            return Err(Error::NoWork {
                agent,
                trouble,
                said,
            });
        }

        if run.ending != Ending::TimedOut {
            on_step(Step::Checking);
            run.passed = self.check(&stage)?;
        }
        Ok(run)
    }

    fn work(&self, set_up: &SetUp, stage: &Stage<'_>) -> Result<(Run, Heard), Error> {
        let (line, output) = (&set_up.line, stage.log("output"));
        let mut command = command_in(&stage.clone.start, &stage.command[0]);
        command
            .args(&stage.command[1..])
            .envs(line.variables.clone());
        command
            .stdout(File::create(&output)?)
            .stderr(File::create(stage.log("errors"))?);
        let prompt = self.plan.prompt_for(&stage.clone.root);

        let (began, clock) = (SystemTime::now(), Instant::now());
        let status = self.supervisor.run(command, prompt, self.plan.timeout)?;
        let wall = Millis::new(clock.elapsed().min(self.plan.timeout).as_millis() as u64);

        let files = transcripts::of_run(
            line.agent(),
            &line.environment(self.environment),
            &stage.clone,
            began,
        );
        let mut heard = Heard::default();
        for file in files.iter().chain([&output]) {
            line.headless.listen(file, &mut heard);
        }
        let options = ReadOptions::new(process_key().without_fingerprints());
        let run = Run {
            ending: match status {
                None => Ending::TimedOut,
                Some(status) if status.success() && heard.error.is_none() => Ending::Finished,
                Some(_) => Ending::Failed,
            },
            passed: None,
            wall,
            refused_count: heard.refused_count,
            tasks: read_files(&files, &options).tasks,
        };
        Ok((run, heard))
    }

    /// `None` if there is no check.
    fn check(&self, stage: &Stage<'_>) -> Result<Option<bool>, Error> {
        let Some(line) = &self.plan.check else {
            return Ok(None);
        };
        let status = self.run_shell(line, stage, self.plan.timeout)?;
        Ok(Some(status.is_some_and(|status| status.success())))
    }

    fn prepared_stage(&self, set_up: &SetUp) -> Result<Stage<'a>, Error> {
        let stage = self.stage(set_up)?;
        if let Some(line) = &self.plan.prepare
            && let Some(status) = self.run_shell(line, &stage, Duration::MAX)?
            && !status.success()
        {
            let said = last_words(&stage.log("shell"));
            return Err(Error::Prepare { status, said });
        }
        Ok(stage)
    }

    fn run_shell(
        &self,
        line: &str,
        stage: &Stage<'_>,
        limit: Duration,
    ) -> Result<Option<ExitStatus>, Error> {
        let (mut command, log) = (
            shell(&stage.clone.start, line),
            File::create(stage.log("shell"))?,
        );
        command.stdout(log.try_clone()?).stderr(log);
        self.supervisor.run(command, String::new(), limit)
    }

    fn stage(&self, set_up: &SetUp) -> Result<Stage<'a>, Error> {
        let stage = self.try_to_stage(set_up);
        // Ctrl-C ends `git` too, and that failure is no news.
        self.supervisor.check_interrupt().and(stage)
    }

    /// Each run has a path of its own, since an agent may keep memories under the path that it works in.
    fn try_to_stage(&self, set_up: &SetUp) -> Result<Stage<'a>, Error> {
        let Plan { checkout, .. } = self.plan;
        let (line, site) = (&set_up.line, self.supervisor.site);
        let environment = line.environment(self.environment);
        let program = find_program(&line.program[0], &environment)?;

        let folder = tempfile::Builder::new().prefix("run-").tempdir_in(site)?;
        let root = folder
            .path()
            .join(checkout.project.file_name().unwrap_or("clone".as_ref()));
        let clone = Throwaway::make(checkout, &set_up.commit, &site.join(&set_up.commit.0), root)?;
        clone.take_settings(checkout, self.plan.keeps_committed_settings)?;
        if let Some(change) = &set_up.change {
            add_guidance(change, set_up, &clone, &environment, folder.path())?;
        }
        let tried: Vec<Lever> = self
            .plan
            .set_ups
            .iter()
            .filter_map(SetUp::lever)
            .cloned()
            .collect();
        let assignment = Assignment {
            line,
            environment: &environment,
            project: &checkout.project,
            clone: &clone.root,
            start: &clone.start,
            tried: &tried,
            lever: set_up.lever(),
            rules: set_up.rules.as_deref(),
        };
        let launch = assignment.launch()?;
        for (path, text) in &launch.files {
            clone.write(path, text)?;
        }
        clone.hide_changes()?;

        Ok(Stage {
            site,
            folder,
            clone,
            command: [&[program], &line.program[1..], &launch.arguments].concat(),
        })
    }
}

/// Its full path, since a relative one is meant from where the user is.
fn find_program(name: &str, environment: &Environment) -> Result<String, Error> {
    let is_path = Path::new(name).components().count() > 1;
    let wanted = if is_path {
        environment.resolve(name.as_ref())
    } else {
        name.into()
    };
    let found = which::which_in(
        wanted,
        environment.variable("PATH"),
        environment.directory(),
    );
    let found = found.map_err(|_| Error::NoProgram(name.into()))?;
    Ok(environment.resolve(&found).to_string_lossy().into())
}

/// Writes a change's lines as `apply` would. The record of that goes to `scratch`, and is deleted with it.
fn add_guidance(
    change: &Change,
    set_up: &SetUp,
    clone: &Throwaway,
    environment: &Environment,
    scratch: &Path,
) -> Result<(), Error> {
    let Some(Action::Guide { lines, .. }) = &change.action else {
        return Ok(());
    };
    if let Some(flag) = set_up.line.skips_instructions() {
        return Err(Error::SkipsInstructions(
            set_up.line.adapter.profile.name,
            flag,
        ));
    }
    let action = Action::Guide {
        hosts: vec![set_up.line.agent()],
        lines: lines.clone(),
    };
    let home = scratch.join(".tooltime");
    fs::create_dir(&home)?;
    let environment = environment.with_variables([("TOOLTIME_HOME".into(), home.into())].into());
    let records = change.applied(SystemTime::now().into()).into_iter().take(1);
    let projects: Vec<_> = records
        .map(|record| (clone.root.as_path(), record))
        .collect();
    let edit = Settings::new(&environment).plan_apply(&action, &projects)?;
    if edit.is_empty() {
        return Err(CannotLaunch::AlreadySet.into());
    }
    edit.files()
        .iter()
        .try_for_each(|file| clone.check_inside(file))?;
    Ok(edit.write()?)
}

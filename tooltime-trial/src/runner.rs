//! One run: a clone, `--prepare`, the agent and `--check`.

use std::collections::BTreeSet;
use std::fs::File;
use std::process::ExitStatus;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant, SystemTime};

use tooltime_agents::headless::{Heard, Trouble};
use tooltime_agents::settings::read::text_or_nothing;
use tooltime_agents::{Environment, ReadOptions, read_files};
use tooltime_analysis::trial::{Exit, Run};
use tooltime_core::Millis;
use tooltime_library::process_key;

use crate::git::command_in;
use crate::paths::Spellings;
use crate::process::{Supervisor, last_words, shell};
use crate::stage::Stage;
use crate::{Error, Plan, Said, SetUp, Site, transcripts};

/// A shell's exit codes for a command that it cannot start, or cannot find.
const CANNOT_RUN: [i32; 2] = [126, 127];

/// Makes a plan's runs, one at a time.
pub struct Runner<'a> {
    plan: &'a Plan,
    environment: &'a Environment,
    supervisor: Supervisor<'a>,
    /// The variants whose agent has done any work.
    working: BTreeSet<usize>,
    /// Whether there is a check that fails before any work, and so can show that a job is done.
    has_proof: bool,
}

/// What a run is busy with.
#[derive(Clone, Copy)]
pub enum Phase {
    /// The clone is made, and `--prepare` runs.
    Preparing,
    /// The agent runs.
    Working,
    /// `--check` runs.
    Checking,
}

/// What setting a variant up has shown.
pub struct Rehearsal {
    /// The command that would start its agent.
    pub command: Vec<String>,
    /// Whether the prompt holds the checkout's path.
    pub prompt_names_checkout: bool,
    /// The clone's settings, instructions and scripts of agents that hold it.
    pub files_naming_checkout: Vec<String>,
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
            has_proof: false,
        }
    }

    /// Sets a variant up, and runs nothing.
    pub fn rehearse(&self, set_up: &SetUp) -> Result<Rehearsal, Error> {
        let stage = self.stage(set_up)?;
        let clone = &stage.clone.root;
        let mut command = set_up.line.program.clone();
        let arguments = stage.command[command.len()..].iter();
        command.extend(arguments.map(|word| word.replace(&*clone.to_string_lossy(), "CLONE")));

        let spellings = &stage.spellings;
        let mut files = stage.clone.agents_files();
        files.retain(|file| spellings.are_in(&text_or_nothing(file)));
        let names = files.iter().flat_map(|file| file.strip_prefix(clone));
        let mut files_naming_checkout =
            Vec::from_iter(names.map(|name| name.display().to_string()));
        if self.own_settings_name(set_up, spellings) {
            files_naming_checkout.push(format!(
                "your own settings of {}",
                set_up.line.adapter.profile.name
            ));
        }
        Ok(Rehearsal {
            command,
            prompt_names_checkout: spellings.are_in(&self.plan.prompt),
            files_naming_checkout,
        })
    }

    /// Trust and permission rules name the checkout too, and do nothing there.
    fn own_settings_name(&self, set_up: &SetUp, spellings: &Spellings) -> bool {
        let settings = (set_up.line.adapter.settings)(&set_up.line.environment(self.environment));
        let files = settings.in_general(&mut drop).own;
        let mut keys = files.values().flat_map(|file| file.as_object()).flatten();
        keys.any(|(key, value)| {
            !["projects", "permissions"].contains(&key.as_str())
                && spellings.are_in(&value.to_string())
        })
    }

    /// Whether the check passes on any variant's commit with no work done.
    pub fn check_before_any_work(&mut self, on_phase: impl Fn(Phase)) -> Result<bool, Error> {
        let Some(line) = &self.plan.check else {
            return Ok(false);
        };
        let mut set_ups = Vec::from_iter(&self.plan.set_ups);
        set_ups.dedup_by_key(|set_up| &set_up.commit);
        let mut passes = false;
        for set_up in set_ups {
            on_phase(Phase::Preparing);
            let stage = self.prepared_stage(set_up)?;
            on_phase(Phase::Checking);
            let status = self.run_shell(line, &stage, self.plan.timeout)?;
            let code = status.and_then(|status| status.code());
            if code.is_some_and(|code| CANNOT_RUN.contains(&code)) {
                let said = last_words(&stage.log("shell"));
                return Err(Error::CheckCannotRun { said });
            }
            passes |= code == Some(0);
        }
        self.has_proof = !passes;
        Ok(passes)
    }

    /// Makes one run of the variant at this index, and gives the last words of a check that failed.
    ///
    /// An error means that the trial cannot go on.
    pub fn run(
        &mut self,
        index: usize,
        on_phase: impl Fn(Phase),
    ) -> Result<(Run, Option<Said>), Error> {
        let set_up = &self.plan.set_ups[index];
        on_phase(Phase::Preparing);
        let stage = self.prepared_stage(set_up)?;
        on_phase(Phase::Working);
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
        if has_worked || (run.exit != Exit::Failed && trouble != Trouble::SignIn) {
            self.working.insert(index);
        } else if trouble == Trouble::SignIn || !self.working.contains(&index) {
            let agent = set_up.line.adapter.profile.name;
            return Err(Error::NoWork {
                agent,
                trouble,
                said,
            });
        }

        if let Some(line) = self
            .plan
            .check
            .as_ref()
            .filter(|_| run.exit == Exit::Finished)
        {
            on_phase(Phase::Checking);
            let status = self.run_shell(line, &stage, self.plan.timeout)?;
            run.passed = Some(status.is_some_and(|status| status.success()));
        }
        let of_check = (run.passed == Some(false)).then(|| last_words(&stage.log("shell")));
        Ok((run, of_check))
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
        let prompt = stage
            .spellings
            .move_all(&self.plan.prompt, &stage.clone.root);

        let (began, clock) = (SystemTime::now(), Instant::now());
        let status = self
            .supervisor
            .run(command, prompt, &output, self.plan.timeout)?;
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
            exit: match status {
                // What still ran may have been a server, or the very work that it was asked for.
                None if heard.has_answered && heard.error.is_none() && self.has_proof => {
                    Exit::Finished
                }
                None => Exit::TimedOut,
                Some(status) if status.success() && heard.error.is_none() => Exit::Finished,
                Some(_) => Exit::Failed,
            },
            has_lingered: status.is_none() && heard.has_answered,
            passed: None,
            wall,
            refused_count: heard.refused_count,
            tasks: read_files(&files, &options).tasks,
        };
        Ok((run, heard))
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
        let (mut command, output) = (shell(&stage.clone.start, line), stage.log("shell"));
        let log = File::create(&output)?;
        command.stdout(log.try_clone()?).stderr(log);
        self.supervisor.run(command, String::new(), &output, limit)
    }

    fn stage(&self, set_up: &SetUp) -> Result<Stage<'a>, Error> {
        let stage = Stage::new(self.plan, set_up, self.supervisor.site, self.environment);
        // Ctrl-C ends `git` too, and that failure is no news.
        self.supervisor.check_interrupt().and(stage)
    }
}

//! Judges a trial: one task, run several times in each of some variants. The first variant is the baseline.

mod effect;
mod judge;
mod means;
mod run;
mod words;

use serde::{Deserialize, Serialize};
use tooltime_core::Millis;

pub use self::effect::Expected;
use self::judge::Sample;
pub use self::judge::{MOST_RUNS, Verdict};
pub use self::means::{ActivityTime, RunMeans, TokenUse};
pub use self::run::{Exit, Run};
use crate::distribution::median;

/// One way to run the agent, with its runs so far.
pub struct Variant {
    /// What the user knows it by.
    pub name: String,
    /// What its transcripts must show, if it took effect.
    pub expected: Vec<Expected>,
    /// In the order in which they ran.
    pub runs: Vec<Run>,
}

/// The answer of a trial. Its serialised form is the stable JSON.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trial {
    /// In the order given.
    pub variants: Vec<Row>,
    /// The share of such trials in which an interval holds the true ratio.
    pub confidence: f64,
    /// How many more runs of each variant would most likely settle what is inconclusive.
    pub more_runs: Option<u32>,
    #[serde(skip)]
    is_out_of_reach: bool,
    /// How it was run.
    #[serde(flatten)]
    pub course: Course,
    /// What the user must know to trust the figures, in sentences.
    pub notes: Vec<String>,
}

/// What is known of a trial besides its runs.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Course {
    /// It chose the order of the runs.
    pub seed: u32,
    /// Whether a command checked each run's work.
    pub has_check: bool,
    /// Whether that command passed before any work was done.
    pub check_passed_before: bool,
    /// How often runs were added after an answer.
    pub addition_count: u32,
    /// Why it ended before all its runs were made, if it did.
    pub stopped_by: Option<Stop>,
}

/// What ends a trial early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// Ctrl-C, or a signal to end.
    Interrupt,
    /// The provider refused further requests.
    UsageLimit,
    /// A run could not be set up or started.
    Error,
}

/// One variant's figures.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    /// As in [`Variant::name`].
    pub name: String,
    /// How many runs it had.
    pub run_count: u32,
    /// How many of them passed the check, if there is one.
    pub pass_count: Option<u32>,
    /// Whether no run did the job, with or without a check.
    #[serde(skip)]
    pub has_never_passed: bool,
    /// How many were ended at the time limit.
    pub timeout_count: u32,
    /// How many calls the host refused, in all runs.
    pub refused_count: u64,
    /// The middle time of the runs that count for speed. If none does, it is of all.
    pub median_active_ms: Option<Millis>,
    /// The shortest and the longest of those times.
    pub range_ms: Option<[Millis; 2]>,
    /// What one of those runs used, on average.
    #[serde(flatten)]
    pub means: RunMeans,
    /// `None` if its transcripts cannot show that.
    pub took_effect: Option<bool>,
    /// How it compares with the baseline. The baseline itself has none.
    #[serde(flatten)]
    pub result: Option<Judgement>,
}

/// A variant against the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    /// Its time as a multiple of the baseline's, by geometric means.
    pub ratio: Option<f64>,
    /// The least and the most that the true ratio is likely to be.
    pub interval: Option<[f64; 2]>,
    /// The answer in a word.
    pub verdict: Verdict,
}

/// What a finished trial found of one change. It is kept, and holds no content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tried {
    /// The change against today's set-up.
    #[serde(flatten)]
    pub judgement: Judgement,
    /// How many runs the change had.
    pub run_count: u32,
    /// How many of them passed the check, if there was one.
    pub pass_count: Option<u32>,
    /// Whether that check passed before any work, and so says little.
    pub check_passed_before: bool,
}

impl Trial {
    /// Judges these variants, of which there is at least one.
    pub fn of(variants: &[Variant], course: Course) -> Self {
        let comparison_count = variants.len().saturating_sub(1).max(1) as f64;
        let risk_after = |additions| judge::risk(additions) / comparison_count;
        let risk = risk_after(course.addition_count);
        let baseline = &variants[0];
        let baseline_sample = Sample::of(&baseline.runs);

        let (mut rows, mut notes) = (Vec::<Row>::new(), Vec::new());
        let (mut more_runs, mut is_out_of_reach) = (None, false);
        for variant in variants {
            let effect = effect::of(variant, baseline);
            let mut row = Row::of(variant, course);
            row.took_effect = effect.is_shown();
            notes.extend(words::notes(variant, &row, &effect));
            if let Some(first) = rows.first() {
                let sample = Sample::of(&variant.runs);
                let mut judgement = judge::judge(&baseline_sample, &sample, risk);
                if [first.took_effect, row.took_effect].contains(&Some(false)) {
                    // Whatever differs, it is not what was asked.
                    judgement.verdict = Verdict::Inconclusive;
                } else if judgement.verdict == Verdict::Inconclusive {
                    let next_risk = risk_after(course.addition_count + 1);
                    match judge::runs_to_settle(&baseline_sample, &sample, judgement, next_risk) {
                        Some(total) if total > MOST_RUNS => is_out_of_reach = true,
                        total => more_runs = more_runs.max(total.map(|it| it - row.run_count)),
                    }
                }
                row.result = Some(judgement);
            }
            rows.push(row);
        }
        notes.extend(course.notes());
        Self {
            variants: rows,
            confidence: 1.0 - risk,
            more_runs,
            is_out_of_reach,
            course,
            notes,
        }
    }

    /// What to keep of the variant at this index. There is nothing if the trial did not try it in full.
    pub fn tried(&self, index: usize) -> Option<Tried> {
        let row = self.variants.get(index)?;
        let is_sound = self.course.stopped_by.is_none()
            && ![self.variants[0].took_effect, row.took_effect].contains(&Some(false));
        Some(Tried {
            judgement: row.result.filter(|_| is_sound)?,
            run_count: row.run_count,
            pass_count: row.pass_count,
            check_passed_before: self.course.check_passed_before,
        })
    }
}

impl Row {
    fn of(variant: &Variant, course: Course) -> Self {
        let runs = || variant.runs.iter();
        let mut shown: Vec<&Run> = runs().filter(|run| run.counts_for_speed()).collect();
        if shown.is_empty() {
            shown = runs().collect();
        }
        let times = || shown.iter().map(|run| run.time());
        let range = times().min().zip(times().max());
        let pass_count = runs().filter(|run| run.has_succeeded()).count() as u32;
        Self {
            name: variant.name.clone(),
            run_count: variant.runs.len() as u32,
            pass_count: course.has_check.then_some(pass_count),
            has_never_passed: pass_count == 0,
            timeout_count: runs().filter(|run| run.exit == Exit::TimedOut).count() as u32,
            refused_count: runs().map(|run| run.refused_count).sum(),
            median_active_ms: range.map(|_| median(times())),
            range_ms: range.map(<[Millis; 2]>::from),
            means: RunMeans::of(&shown),
            took_effect: None,
            result: None,
        }
    }
}

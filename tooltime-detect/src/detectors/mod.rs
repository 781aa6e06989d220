//! The detectors, one a file. Their list is the table of findings in `tooltime-core/src/vocabulary/finding.rs`.

use tooltime_core::{Call, Confidence, Family, Intent};

use crate::runs::{Run, Runs, Task};

macro_rules! detectors {
    ($($code:ident = $text:literal, $rule:ident, $detector:ident;)+) => {
        $(mod $detector;)+

        /// In the order of `FindingCode::ALL`.
        pub(crate) static DETECTORS: &[Detector] =
            &[$(Detector { explanation: $detector::EXPLANATION, check: $detector::check }),+];
    };
}

tooltime_core::finding_table!(detectors);

pub(crate) struct Detector {
    pub explanation: Explanation,
    pub check: fn(&Task<'_>, &mut Hits),
}

/// What a finding means. Each field is one or more whole sentences, except `confidence` and the examples.
#[derive(Debug)]
pub struct Explanation {
    /// What was seen.
    pub happened: &'static str,
    /// What to do instead.
    pub instead: &'static str,
    /// Exactly which calls the finding refers to.
    pub refers_to: &'static str,
    /// When the detector says nothing.
    pub stays_silent: &'static str,
    /// The confidence that it gives.
    pub confidence: &'static str,
    /// An example that gets the finding, a turn a line.
    pub bad: &'static [&'static str],
    /// The same work without it.
    pub good: &'static [&'static str],
}

/// The calls that one detector refers to.
#[derive(Default)]
pub(crate) struct Hits(Vec<(Confidence, u32)>);

impl Hits {
    /// Refers to these runs, with their polls.
    fn runs<'a>(&mut self, confidence: Confidence, runs: impl IntoIterator<Item = &'a Run<'a>>) {
        self.calls(confidence, runs.into_iter().flat_map(Run::calls));
    }

    fn calls<'a>(&mut self, confidence: Confidence, calls: impl IntoIterator<Item = &'a Call>) {
        self.0
            .extend(calls.into_iter().map(|call| (confidence, call.sequence)));
    }

    /// The sequence numbers of one confidence, in order.
    pub(crate) fn sequences(&self, confidence: Confidence) -> Vec<u32> {
        let mut sequences: Vec<u32> = self
            .0
            .iter()
            .filter(|hit| hit.0 == confidence)
            .map(|hit| hit.1)
            .collect();
        sequences.sort_unstable();
        sequences.dedup();
        sequences
    }
}

fn high_if(is_sure: bool) -> Confidence {
    if is_sure {
        Confidence::High
    } else {
        Confidence::Medium
    }
}

/// The runs that came before the first use of the source that the prompt asked for.
fn before_source<'a>(runs: &'a Runs<'a>, intent: Intent, source: Family) -> Vec<&'a Run<'a>> {
    if runs.intent() != Some(intent) {
        return Vec::new();
    }
    let Some(first_use) = runs.iter().find(|run| run.call.family == source) else {
        return Vec::new();
    };
    let earlier = runs
        .iter()
        .take_while(|run| run.call.sequence < first_use.call.sequence);
    earlier.filter(|run| runs.follows(run, first_use)).collect()
}

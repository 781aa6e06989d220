//! The detectors, one a file. Each has a fixture of hits and near misses, named after its code.

mod batch_serial_reads;
mod call_timeout;
mod repeat_expensive_identical;
mod repeat_refiltered;
mod retry_unchanged_failure;
mod route_database_local_search;
mod route_repository_database_query;
mod route_web_local_search;
mod search_broad_scope;
mod search_slow_empty;
mod test_full_suite_loop;
mod wait_polling;

use tooltime_core::{Family, FindingCode, Intent};

use crate::runs::{Run, Runs};

pub(crate) static DETECTORS: &[Detector] = &[
    repeat_expensive_identical::DETECTOR,
    repeat_refiltered::DETECTOR,
    test_full_suite_loop::DETECTOR,
    search_broad_scope::DETECTOR,
    search_slow_empty::DETECTOR,
    route_web_local_search::DETECTOR,
    route_database_local_search::DETECTOR,
    route_repository_database_query::DETECTOR,
    retry_unchanged_failure::DETECTOR,
    call_timeout::DETECTOR,
    wait_polling::DETECTOR,
    batch_serial_reads::DETECTOR,
];

pub(crate) struct Detector {
    pub code: FindingCode,
    pub explanation: Explanation,
    pub check: fn(&Runs<'_>, &mut Hits),
}

/// What a finding means. Each field is one or more whole sentences, except `confidence`.
#[derive(Debug)]
#[non_exhaustive]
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
}

/// The sequence numbers of the calls that one detector refers to.
#[derive(Default)]
pub(crate) struct Hits {
    pub high: Vec<u32>,
    pub medium: Vec<u32>,
}

impl Hits {
    fn high<'a>(&mut self, runs: impl Iterator<Item = &'a Run<'a>>) {
        self.high.extend(runs.flat_map(sequences));
    }

    fn medium<'a>(&mut self, runs: impl Iterator<Item = &'a Run<'a>>) {
        self.medium.extend(runs.flat_map(sequences));
    }
}

fn sequences<'a>(run: &'a Run<'a>) -> impl Iterator<Item = u32> {
    std::iter::once(run.call.sequence).chain(run.polls.iter().copied())
}

/// The runs that came before the first use of the source that the prompt asked for.
fn before_source<'a>(
    runs: &'a Runs<'a>,
    intent: Intent,
    source: Family,
) -> impl Iterator<Item = &'a Run<'a>> {
    let first_use = runs.iter().find(|run| run.call.family == source).filter(|_| runs.intent == Some(intent));
    first_use.into_iter().flat_map(move |first_use| {
        runs.iter()
            .filter(move |run| run.call.sequence < first_use.call.sequence && runs.follows(run, first_use))
    })
}

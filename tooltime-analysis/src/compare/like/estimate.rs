//! How two sides differ within the strata that both have.

use std::collections::BTreeMap;

use tooltime_core::format::fraction;
use tooltime_core::{Id, Millis};

use super::doubt::Doubt;
use super::mix::{Mix, Sum, Weighted, totals};
use super::stratum::{Metric, Stratum};
use super::work::{Cell, Side};
use crate::compare::pair::Pair;
use crate::compare::welch::MIN_SAMPLE;

/// A session with this many like times counts half. Longer ones all count about once, so none decides alone.
const HALF_A_SESSION: f64 = 5.0;

pub(super) struct Estimate {
    pub metric: Metric,
    /// Like or not.
    pub baseline_session_count: usize,
    /// These four are of the like times only.
    pub session_counts: Pair<usize>,
    pub counts: Pair<u64>,
    pub inferred_counts: Pair<u64>,
    /// Their share of all the side's time of this kind.
    pub covered_shares: Pair<f64>,
    /// Each side's mean log time, on the same mix of strata. `None` if they share none.
    pub means: Option<Pair<f64>>,
    /// `None` with too few sessions.
    pub doubt: Option<Doubt>,
}

/// One stratum: each session's times, on each side.
type Cells<'a> = Pair<BTreeMap<&'a Id, Cell>>;

impl Estimate {
    pub(super) fn new(sides: &Pair<Side<'_>>, metric: Metric) -> Self {
        let shared = shared_strata(sides, metric);
        let sessions = Pair {
            treated: by_session(shared.iter().map(|cells| &cells.treated)),
            control: by_session(shared.iter().map(|cells| &cells.control)),
        };
        let weigh = |cells| Pair::zip(cells, &sessions, weighted);
        let strata: Vec<Weighted<'_>> = shared.iter().map(weigh).collect();
        let mut mix = Mix::default();
        for stratum in &strata {
            mix.add(1.0, totals(stratum));
        }

        let like = sessions.map(|sessions| {
            let mut all = Cell::default();
            sessions.values().for_each(|&cell| all.add(cell));
            all
        });
        let all_time = sides.map(|side| side.times(metric).map(|it| it.total).sum::<Millis>());
        let has_enough = sessions.both().all(|it| it.len() >= MIN_SAMPLE);
        Self {
            metric,
            baseline_session_count: sides.control.session_count(),
            session_counts: sessions.map(BTreeMap::len),
            counts: like.map(|cell| cell.count),
            inferred_counts: like.map(|cell| cell.inferred_count),
            covered_shares: like.zip(&all_time, |like, &all| fraction(like.total, all)),
            means: mix.means(),
            doubt: has_enough
                .then(|| Doubt::of(&strata, mix, &sides.map(Side::starts)))
                .flatten(),
        }
    }
}

fn shared_strata<'a>(sides: &Pair<Side<'a>>, metric: Metric) -> Vec<Cells<'a>> {
    let Pair { treated, control } = sides.map(|side| {
        let mut strata: BTreeMap<Stratum<'a>, Vec<_>> = BTreeMap::new();
        for (&stratum, sessions) in side.times(metric).flat_map(|times| &times.strata) {
            strata.entry(stratum).or_default().push(sessions);
        }
        strata
    });
    let shared = treated.iter().filter_map(|(stratum, treated)| {
        Some(Pair {
            control: by_session(control.get(stratum)?.iter().copied()),
            treated: by_session(treated.iter().copied()),
        })
    });
    shared.collect()
}

fn by_session<'a: 'b, 'b>(
    parts: impl Iterator<Item = &'b BTreeMap<&'a Id, Cell>>,
) -> BTreeMap<&'a Id, Cell> {
    let mut sessions: BTreeMap<&Id, Cell> = BTreeMap::new();
    for (&session, &cell) in parts.flatten() {
        sessions.entry(session).or_default().add(cell);
    }
    sessions
}

fn weighted<'a>(
    cells: &BTreeMap<&'a Id, Cell>,
    sessions: &BTreeMap<&Id, Cell>,
) -> BTreeMap<&'a Id, Sum> {
    let weigh = |(&session, cell): (&&'a Id, &Cell)| {
        let each = 1.0 / (sessions[session].count as f64 + HALF_A_SESSION);
        let sum = Sum {
            weight: each * cell.count as f64,
            logs: each * cell.log_sum,
        };
        (session, sum)
    };
    cells.iter().map(weigh).collect()
}

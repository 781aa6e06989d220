//! Divides a model's time into a fixed part, output and input, by fitting each turn's time to its tokens.
//!
//! The fit is `time = fixed + a × output + b × fresh input + c × cached input`, with no negative term. It
//! minimises absolute errors, not squared ones, so that a few turns on an overloaded server do not bend it.

use serde::Serialize;
use tooltime_core::Millis;

use super::samples::{Counted, Samples};

const MIN_TURNS: usize = 50;
/// More turns than this make the fit no better, so it takes an even sample of them.
const MAX_TURNS_FITTED: usize = 1_000;
/// A fit is poor if it misses the median turn by more than this share of that turn's time.
const MAX_MEDIAN_ERROR: f64 = 0.3;
/// It is also poor unless it removes this share of the error that guessing the median time would make.
const MIN_ERROR_REMOVED: f64 = 0.3;
/// Tokens that vary by less than this share of their mean cannot be told from the fixed part.
const MIN_VARIATION: f64 = 0.1;
/// Input that follows output this closely cannot be told from it.
const MAX_CORRELATION: f64 = 0.95;
/// Errors below this weigh the same, since clocks are no finer.
const NOISE_MS: f64 = 20.0;
const MAX_REWEIGHTINGS: usize = 30;
/// The fit is done when a round lowers its error by less than this share.
const SETTLED: f64 = 1e-4;
const SWEEPS: usize = 200;

const FIXED: usize = 0;
const OUTPUT: usize = 1;
const FRESH: usize = 2;
const CACHED: usize = 3;
/// A number for each of the four terms above.
type Terms = [f64; 4];

/// An estimate of where the time of some turns went. The four times add up to `model_ms`.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Estimate {
    /// The turns that it covers: those with known tokens and a measured time.
    pub turn_count: u64,
    pub model_ms: Millis,
    pub fixed_ms: Millis,
    pub output_ms: Millis,
    /// `None` if the input varied too little. Its time is then in the fixed part.
    pub input_ms: Option<Millis>,
    /// What the turns took beyond the fit.
    pub unexplained_ms: Millis,
    /// The part of `input_ms` that is due to input which was not in the cache.
    pub fresh_input_ms: Option<Millis>,
    pub fixed_per_turn_ms: Millis,
    /// The speed while it writes.
    pub output_tokens_per_second: f64,
    /// By what share of its time the fit misses the median turn.
    pub median_error: f64,
}

#[derive(Clone, Copy)]
struct Sample {
    terms: Terms,
    time: f64,
}

impl Estimate {
    /// There is none for too few turns, or where the fit is poor.
    pub(super) fn of(mut turns: Samples) -> Option<Self> {
        let kept = turns.in_order();
        if kept.len() < MIN_TURNS {
            return None;
        }
        let step = kept.len().div_ceil(MAX_TURNS_FITTED);
        let fitted: Vec<Sample> = kept.iter().step_by(step).map(Sample::of).collect();
        let used = distinct_terms(&fitted)?;
        let costs = least_absolute_errors(&fitted, &used);
        let median_error = median(
            fitted
                .iter()
                .map(|sample| sample.error(&costs) / sample.time),
        );
        if costs[OUTPUT] <= 0.0
            || median_error > MAX_MEDIAN_ERROR
            || !beats_a_guess(&fitted, &costs)
        {
            return None;
        }

        let [output, fresh, cached] = turns.tokens;
        let amounts: Terms = [turns.count, output, fresh, cached].map(|amount| amount as f64);
        // The parts cannot be more than the whole.
        let scale = (turns.time.get() as f64 / dot(&amounts, &costs)).min(1.0);
        let part = |term: usize| Millis::new((amounts[term] * costs[term] * scale) as u64);
        let (model_ms, input) = (turns.time, part(FRESH) + part(CACHED));
        Some(Self {
            turn_count: turns.count,
            model_ms,
            fixed_ms: part(FIXED),
            output_ms: part(OUTPUT),
            input_ms: (used.contains(&FRESH) || used.contains(&CACHED)).then_some(input),
            unexplained_ms: model_ms - part(FIXED) - part(OUTPUT) - input,
            fresh_input_ms: used.contains(&FRESH).then(|| part(FRESH)),
            fixed_per_turn_ms: Millis::round(costs[FIXED]),
            output_tokens_per_second: (10_000.0 / costs[OUTPUT]).round() / 10.0,
            median_error: (median_error * 1_000.0).round() / 1_000.0,
        })
    }
}

impl Sample {
    fn of(turn: &Counted) -> Self {
        let [output, fresh, cached] = turn.tokens;
        Self {
            terms: [1, output, fresh, cached].map(f64::from),
            time: turn.time_ms.into(),
        }
    }

    fn predicted(&self, costs: &Terms) -> f64 {
        dot(&self.terms, costs)
    }

    fn error(&self, costs: &Terms) -> f64 {
        (self.time - self.predicted(costs)).abs()
    }
}

/// The terms whose cost these turns can show, or `None` if output is not among them.
fn distinct_terms(samples: &[Sample]) -> Option<Vec<usize>> {
    let count = samples.len() as f64;
    let mean = |term: usize| samples.iter().map(|sample| sample.terms[term]).sum::<f64>() / count;
    let covariance = |a: usize, b: usize| {
        let (mean_a, mean_b) = (mean(a), mean(b));
        samples
            .iter()
            .map(|it| (it.terms[a] - mean_a) * (it.terms[b] - mean_b))
            .sum::<f64>()
            / count
    };
    let deviation = |term: usize| covariance(term, term).sqrt();
    let varies = |term: usize| deviation(term) > MIN_VARIATION * mean(term);
    if !varies(OUTPUT) {
        return None;
    }
    let mut used = vec![FIXED, OUTPUT];
    for input in [FRESH, CACHED].into_iter().filter(|&input| varies(input)) {
        let correlation = covariance(input, OUTPUT) / (deviation(input) * deviation(OUTPUT));
        if correlation.abs() > MAX_CORRELATION {
            return None;
        }
        used.push(input);
    }
    Some(used)
}

/// The milliseconds that one unit of each term costs, by iteratively reweighted least squares.
fn least_absolute_errors(samples: &[Sample], used: &[usize]) -> Terms {
    let mut costs = Terms::default();
    let mut last_error = f64::INFINITY;
    for _ in 0..MAX_REWEIGHTINGS {
        // The normal equations, `products × costs = targets`. Dividing by an error turns its square into its size.
        let (mut products, mut targets) = ([Terms::default(); 4], Terms::default());
        let mut total_error = 0.0;
        for sample in samples {
            let error = sample.error(&costs);
            total_error += error;
            let weight = 1.0 / error.max(NOISE_MS);
            add_multiple(&mut targets, weight * sample.time, &sample.terms);
            for (row, amount) in products.iter_mut().zip(sample.terms) {
                add_multiple(row, weight * amount, &sample.terms);
            }
        }
        if total_error > last_error * (1.0 - SETTLED) {
            break;
        }
        last_error = total_error;
        // Solving for one cost at a time lets each stop at zero.
        for _ in 0..SWEEPS {
            let before = costs;
            for &term in used {
                let shortfall = targets[term] - dot(&products[term], &costs);
                costs[term] = (costs[term] + shortfall / products[term][term]).max(0.0);
            }
            if costs == before {
                break;
            }
        }
    }
    costs
}

fn beats_a_guess(samples: &[Sample], costs: &Terms) -> bool {
    let guess = median(samples.iter().map(|sample| sample.time));
    let error_of_guess: f64 = samples
        .iter()
        .map(|sample| (sample.time - guess).abs())
        .sum();
    let error_of_fit: f64 = samples.iter().map(|sample| sample.error(costs)).sum();
    error_of_fit < error_of_guess * (1.0 - MIN_ERROR_REMOVED)
}

fn add_multiple(sum: &mut Terms, factor: f64, terms: &Terms) {
    for (sum, term) in sum.iter_mut().zip(terms) {
        *sum += factor * term;
    }
}

fn dot(a: &Terms, b: &Terms) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The lower of the two in the middle. There is at least one value.
fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let middle = (values.len() - 1) / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

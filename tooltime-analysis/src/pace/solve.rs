//! Fits each turn's time to its tokens, with no negative term.
//!
//! It minimises absolute errors, not squared ones, so that a few turns on an overloaded server do not bend it.

use super::Pace;
use super::samples::Counted;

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

#[derive(Clone, Copy)]
struct Sample {
    terms: Terms,
    time: f64,
}

impl Pace {
    /// There is none for fewer turns than `min_turns`, or where the fit is poor.
    pub(crate) fn of(turns: &[Counted], min_turns: usize) -> Option<Self> {
        if turns.len() < min_turns {
            return None;
        }
        let step = turns.len().div_ceil(MAX_TURNS_FITTED);
        let fitted: Vec<Sample> = turns.iter().step_by(step).map(Sample::of).collect();
        let used = distinct_terms(&fitted)?;
        let costs = least_absolute_errors(&fitted, &used);
        let errors = fitted.iter().map(|it| it.error(&costs) / it.time);
        let median_error = median(errors);
        let cost = |term: usize| used.contains(&term).then_some(costs[term]);
        let is_good = median_error <= MAX_MEDIAN_ERROR && beats_a_guess(&fitted, &costs);
        is_good.then(|| Self {
            start: costs[FIXED],
            per_output: cost(OUTPUT).filter(|&cost| cost > 0.0),
            per_fresh: cost(FRESH),
            per_cached: cost(CACHED),
            median_error,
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

/// The terms whose cost these turns can show, or `None` if input cannot be told from output.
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
    let mut used = vec![FIXED];
    used.extend(varies(OUTPUT).then_some(OUTPUT));
    for input in [FRESH, CACHED].into_iter().filter(|&input| varies(input)) {
        let correlation = covariance(input, OUTPUT) / (deviation(input) * deviation(OUTPUT));
        if varies(OUTPUT) && correlation.abs() > MAX_CORRELATION {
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

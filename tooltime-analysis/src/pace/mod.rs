//! How long a model takes for a turn, by the turn's tokens.

mod fit;
mod samples;
mod solve;

use tooltime_core::Millis;

pub use self::fit::Fit;
pub(crate) use self::samples::Samples;

/// `time = start + a × output + b × fresh input + c × cached input`, in milliseconds.
///
/// A kind of token that varied too little has no cost of its own, and its time is part of the start.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    pub start: f64,
    pub per_output: Option<f64>,
    pub per_fresh: Option<f64>,
    pub per_cached: Option<f64>,
    /// By what share of its time it misses the median turn.
    pub median_error: f64,
}

impl Pace {
    /// How long so many turns wait for their first token, with these sums of fresh and cached input.
    /// `None` if that cannot be told from their writing.
    pub(crate) fn wait(&self, turn_count: u64, fresh: u64, cached: u64) -> Option<Millis> {
        self.per_output?;
        Some(self.time(turn_count, 0, fresh, cached))
    }

    /// How long so many turns take, with these sums of tokens.
    pub(crate) fn time(&self, turn_count: u64, output: u64, fresh: u64, cached: u64) -> Millis {
        let cost = |each: Option<f64>, count: u64| each.unwrap_or(0.0) * count as f64;
        Millis::round(
            cost(Some(self.start), turn_count)
                + cost(self.per_output, output)
                + cost(self.per_fresh, fresh)
                + cost(self.per_cached, cached),
        )
    }
}

//! Welch's interval for a difference of means. It assumes neither equal sizes nor equal spread.

use distrs::StudentsT;

/// With fewer values than this on a side, the spread is too poorly known for an interval.
pub(super) const MIN_SAMPLE: usize = 5;

pub(super) struct Difference {
    pub means: [f64; 2],
    pub variances_of_means: [f64; 2],
    pub sizes: [usize; 2],
    pub min_sample: usize,
    /// 95%, for the first mean less the second.
    pub interval: Option<[f64; 2]>,
}

impl Difference {
    pub(super) fn effect(&self) -> f64 {
        self.means[0] - self.means[1]
    }

    pub(super) fn standard_error(&self) -> f64 {
        (self.variances_of_means[0] + self.variances_of_means[1]).sqrt()
    }
}

pub(super) fn difference(samples: &[Vec<f64>; 2], min_sample: usize) -> Difference {
    of_summaries(
        samples.each_ref().map(|sample| Summary::of(sample)),
        min_sample,
    )
}

#[derive(Clone, Copy)]
struct Summary {
    size: usize,
    mean: f64,
    variance: f64,
}

impl Summary {
    fn of(sample: &[f64]) -> Self {
        let size = sample.len();
        let mean = sample.iter().sum::<f64>() / size as f64;
        let squares: f64 = sample.iter().map(|value| (value - mean).powi(2)).sum();
        Self {
            size,
            mean,
            variance: squares / (size as f64 - 1.0),
        }
    }
}

fn of_summaries(sides: [Summary; 2], min_sample: usize) -> Difference {
    let sizes = sides.map(|side| side.size);
    let variances_of_means = sides.map(|side| side.variance / side.size as f64);
    let means = sides.map(|side| side.mean);
    let mut difference = Difference {
        means,
        variances_of_means,
        sizes,
        min_sample,
        interval: None,
    };
    if sizes.iter().all(|&size| size >= min_sample) {
        let ([a, b], [a_degrees, b_degrees]) =
            (variances_of_means, sizes.map(|size| size as f64 - 1.0));
        let degrees = (a + b).powi(2) / (a * a / a_degrees + b * b / b_degrees);
        let spread = if degrees.is_finite() {
            StudentsT::ppf(0.975, degrees)
        } else {
            0.0
        };
        let margin = spread * difference.standard_error();
        difference.interval = Some([difference.effect() - margin, difference.effect() + margin]);
    }
    difference
}

/// The same for means over all calls, given each session's sum and count.
///
/// Calls of one session resemble each other. So each session gives one value, its pull on the mean, and the
/// spread of those is the spread of the mean (the usual linearisation of a ratio).
pub(super) fn difference_of_pooled_means(
    sides: &[Vec<(f64, f64)>; 2],
    min_sample: usize,
) -> Difference {
    let [mut first, second] = sides.each_ref().map(|sessions| {
        let all_calls: f64 = sessions.iter().map(|&(_, count)| count).sum();
        let mean = sessions.iter().map(|&(sum, _)| sum).sum::<f64>() / all_calls;
        let mean_count = all_calls / sessions.len() as f64;
        let pull = |&(sum, count): &(f64, f64)| mean + (sum - mean * count) / mean_count;
        Summary::of(&sessions.iter().map(pull).collect::<Vec<_>>())
    });
    // Waits are skewed, so a few sessions with no long one look both quick and steady. They are taken to vary
    // at least as much, for their mean, as the other side does.
    if second.mean > 0.0 {
        first.variance = first
            .variance
            .max(second.variance * (first.mean / second.mean).powi(2));
    }
    of_summaries([first, second], min_sample)
}

#[cfg(test)]
mod tests {
    #[test]
    fn equal_spreads_give_the_textbook_interval() {
        // The standard error is 1 and there are 8 degrees of freedom, for which tables give t = 2.306.
        let samples = [vec![4.0, 5.0, 6.0, 7.0, 8.0], vec![1.0, 2.0, 3.0, 4.0, 5.0]];
        let [low, high] = super::difference(&samples, 5).interval.unwrap();
        assert!(
            (low - 0.694).abs() < 0.001 && (high - 5.306).abs() < 0.001,
            "{low} to {high}"
        );
    }
}

//! Welch's interval for a difference of means. It assumes neither equal sizes nor equal spread.

use distrs::StudentsT;

/// With fewer values than this on a side, the spread is too poorly known for an interval.
pub(super) const MIN_SAMPLE: usize = 5;

pub(super) struct Difference {
    pub means: [f64; 2],
    pub standard_error: f64,
    /// 95%, for the first mean less the second.
    pub interval: Option<[f64; 2]>,
}

pub(super) fn difference(samples: &[Vec<f64>; 2]) -> Difference {
    let [(first, a, a_degrees), (second, b, b_degrees)] = samples.each_ref().map(|sample| {
        let size = sample.len() as f64;
        let mean = sample.iter().sum::<f64>() / size;
        let variance = sample.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (size - 1.0);
        (mean, variance / size, size - 1.0)
    });
    let standard_error = (a + b).sqrt();
    let interval = samples.iter().all(|sample| sample.len() >= MIN_SAMPLE).then(|| {
        let degrees = (a + b).powi(2) / (a * a / a_degrees + b * b / b_degrees);
        let margin = if degrees.is_finite() { StudentsT::ppf(0.975, degrees) * standard_error } else { 0.0 };
        [first - second - margin, first - second + margin]
    });
    Difference { means: [first, second], standard_error, interval }
}

#[cfg(test)]
mod tests {
    #[test]
    fn equal_spreads_give_the_textbook_interval() {
        // The standard error is 1 and there are 8 degrees of freedom, for which tables give t = 2.306.
        let samples = [vec![4.0, 5.0, 6.0, 7.0, 8.0], vec![1.0, 2.0, 3.0, 4.0, 5.0]];
        let [low, high] = super::difference(&samples).interval.unwrap();
        assert!((low - 0.694).abs() < 0.001 && (high - 5.306).abs() < 0.001, "{low} to {high}");
    }
}

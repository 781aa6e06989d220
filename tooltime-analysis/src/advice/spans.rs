//! Arithmetic on spans and durations.

use tooltime_core::{Millis, Span, union};

/// How long one of `spans` is open while none of `others` is.
pub(crate) fn time_outside(spans: impl IntoIterator<Item = Span>, others: &[Span]) -> Millis {
    union(spans.into_iter().chain(others.iter().copied())) - union(others.iter().copied())
}

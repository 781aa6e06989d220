//! Ten times the calls should take about ten times as long.

use std::time::Duration;

use criterion::{BenchmarkId, Criterion};
use testkit::scenario::{Scenario, bash};
use tooltime_core::{Id, Mode, Task, Timestamp};
use tooltime_detect::{Thresholds, detect};

fn main() {
    let time = Duration::from_millis(500);
    let mut criterion = Criterion::default()
        .warm_up_time(time)
        .measurement_time(time)
        .configure_from_args();
    for calls in [50, 500, 5000] {
        // Repeats, suites, reads and waits, so that the detectors have work to do.
        let steps = (0..calls).map(|index| match index % 10 {
            0 | 1 => bash("rg tax /", 3000),
            2 => bash("cargo test", 9000),
            3..=5 => bash(&format!("cat {index}.rs"), 10),
            6..=8 => bash("sleep 5", 5000),
            _ => bash("touch a", 10),
        });
        let task =
            Task::new(Id::hash("task"), Id::hash("session"), Mode::Analytics).max_calls(calls);
        let (mut trace, evidence) = Scenario::serial(steps).record(task, Timestamp::default());
        criterion.benchmark_group("detect").bench_function(
            BenchmarkId::from_parameter(calls),
            |bencher| {
                bencher.iter(|| detect(&mut trace, &evidence, Thresholds::default()));
            },
        );
    }
}

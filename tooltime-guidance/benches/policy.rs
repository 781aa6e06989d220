//! What Coach Mode spends on choosing its rules.

use std::hint::black_box;
use std::time::Duration;

use criterion::Criterion;
use testkit::scenario::{Scenario, bash};
use tooltime_detect::totals;
use tooltime_guidance::{Limits, Policy};

fn main() {
    let time = Duration::from_millis(500);
    let mut criterion = Criterion::default()
        .warm_up_time(time)
        .measurement_time(time)
        .configure_from_args();
    let commands = [
        "rg tax /",
        "rg tax /",
        "cargo test",
        "sleep 5",
        "sleep 5",
        "sleep 5",
        "touch a",
    ];
    let trace = Scenario::serial(
        commands
            .iter()
            .cycle()
            .take(20)
            .map(|command| bash(command, 5000)),
    )
    .trace();
    let traces = vec![trace; 2000];
    criterion.bench_function("policy/2,000 traces", |bencher| {
        bencher.iter(|| Policy::select(&totals(black_box(&traces)), &Limits::default()));
    });
}

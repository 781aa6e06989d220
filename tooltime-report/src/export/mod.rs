//! Tasks and calls for other programs.

mod csv;
mod folded;
mod perfetto;

use std::collections::BTreeMap;

use tooltime_core::TaskTrace;

pub use self::csv::{write_calls_csv, write_tasks_csv};
pub use self::folded::write_folded;
pub use self::perfetto::write_perfetto;

/// The codes of the findings that refer to each call.
fn finding_codes(trace: &TaskTrace) -> BTreeMap<u32, Vec<&'static str>> {
    let mut codes = BTreeMap::<_, Vec<_>>::new();
    for finding in &trace.findings {
        for &sequence in &finding.call_sequences {
            codes
                .entry(sequence)
                .or_default()
                .push(finding.code.as_str());
        }
    }
    codes
}

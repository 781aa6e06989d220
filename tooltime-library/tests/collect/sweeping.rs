//! Tasks are let go while others are still to be read, and that changes no result.

use proptest::prelude::*;
use tooltime_analysis::{Figures, Options, Report};
use tooltime_core::Mode;
use tooltime_library::collect::{collect, merge};
use tooltime_remote::Envelope;

use super::*;

/// Where a session's tasks are, besides its transcript.
#[derive(Clone, Debug)]
struct Copies {
    /// The hour at which it begins, and how many hours lie between its three tasks.
    hours: (u64, u64),
    has_second_file: bool,
    is_stored: bool,
    /// Whether it is of Pi, whose stored tasks have ids of their own.
    is_live: bool,
    has_envelope: bool,
    /// Whether its transcript is joined onto that of the session before, which may be much later.
    is_joined: bool,
}

fn copies() -> impl Strategy<Value = Copies> {
    let hours = (0_u64..200, 1_u64..30);
    (hours, any::<[bool; 4]>(), prop::bool::weighted(0.2)).prop_map(
        |(hours, [has_second_file, is_stored, is_live, has_envelope], is_joined)| Copies {
            hours,
            is_live,
            has_envelope,
            has_second_file,
            is_stored,
            is_joined,
        },
    )
}

/// Makes each file heavy enough for a sweep to stop and let tasks go.
fn heavy(path: &Path, text: &str) {
    write(path, text.to_owned() + &" ".repeat(6 << 20));
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 20, ..testkit::seeded(6) })]

    #[test]
    fn each_task_counts_once_on_any_number_of_threads(all in prop::collection::vec(copies(), 4..8)) {
        let sandbox = Sandbox::default();
        let (mut files, mut stored, mut expected) = (Vec::<String>::new(), Vec::new(), Vec::new());
        let mut received = Vec::new();
        for (number, copies) in (0..).zip(&all) {
            let (first, step) = copies.hours;
            let start = |task| at(START) + Millis::new((first + task * step) * 3_600_000 + number * 60_000);
            let session = Session {
                starts: (0..3).map(start).collect(),
                ..Session::new(&format!("s{number}"), &sandbox.project)
            };
            expected.extend(session.starts.clone());
            let transcript = if copies.is_live { session.pi() } else { session.claude() };
            let mut first = TaskTrace { mode: Some(Mode::Analytics), ..first_trace(&transcript) };
            if copies.is_live {
                first.task_id = Id::hash(&session.id);
            }
            received.extend(copies.has_envelope.then(|| Envelope::new(&first, first.completed_at)));
            stored.extend(copies.is_stored.then_some(first));
            match files.last_mut().filter(|_| copies.is_joined) {
                Some(file) => *file += &transcript,
                None => files.push(transcript.clone()),
            }
            files.extend(copies.has_second_file.then_some(transcript));
        }
        for (number, text) in files.iter().enumerate() {
            heavy(&sandbox.home.join(format!("in/{number}.jsonl")), text);
        }
        write(&sandbox.home.join("in/stored.jsonl"), json_lines(&stored));
        write(&sandbox.home.join("in/received.jsonl"), json_lines(&received));
        expected.sort();

        let environment = environment(&sandbox, &sandbox.project, &[]);
        for threads in [1, 3] {
            let query = Query { threads, places: Places::Given(vec![sandbox.home.join("in")]), ..Query::default() };
            let found = find(&environment, &query);
            let traces = || found.entries.iter().map(|record| &record.trace);
            prop_assert_eq!(&Vec::from_iter(traces().map(|trace| trace.started_at)), &expected);
            prop_assert_eq!(traces().filter(|trace| trace.mode.is_some()).count(), stored.len());

            prop_assert_eq!(merge(found.entries.clone()).len(), found.entries.len());

            let options = Options::default();
            let (figures, _) = collect(&environment, &query, || Figures::new(&options), |_, _| {});
            let in_one_go = Report::of(&found.entries, &options, &found.gaps());
            prop_assert_eq!(json!(figures.finish(&found.gaps())), json!(in_one_go));
        }
    }
}

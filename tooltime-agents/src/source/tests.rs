//! A source that is no JSON Lines, with several sessions in one file, as a database has.

use tooltime_core::{Ending, Input, Key, Millis, Origin, Outcome};

use super::*;
use crate::tasks::draft::{CallResult, NewCall, mark};
use crate::tasks::timing::CallFacts;
use crate::{ReadOptions, settle};

const AGENT: Agent = Agent::named("table");
/// The session, the command, and the seconds at which it began and ended.
const ROWS: [(&str, &str, i64, i64); 3] = [
    ("one", "cargo test", 10, 16),
    ("two", "ls", 11, 12),
    ("one", "make", 20, 23),
];

struct Table;

impl Source for Table {
    fn list(&self, _: &Path) -> io::Result<Vec<Head>> {
        let head = |session: &str| Head {
            session: Some(session.into()),
            ..Head::default()
        };
        Ok(vec![head("one"), head("two")])
    }

    fn read(
        &self,
        transcript: &Transcript,
        _: &Bookmark,
        sink: &mut Sink<'_>,
    ) -> Result<(), Cause> {
        let at = |second: i64| Timestamp::from_unix_millis(second * 1_000);
        let session = transcript.head.session.as_deref().unwrap();
        sink.set_id(session);
        sink.whereabouts.set_project(Some("/home/dev/shop".into()));
        for (_, command, start, end) in ROWS.into_iter().filter(|row| row.0 == session) {
            sink.open(at(start), command, Origin::Prompt, "");
            let call = NewCall {
                mark: mark((session, start)),
                tool: "bash",
                input: &Input::command(command),
                parent: None,
                facts: CallFacts::default(),
            };
            let call = sink.start_call(at(start), &call).unwrap();
            sink.end_call(
                call,
                CallResult::new(at(end), Ending::Succeeded, Some("ok")),
            );
            sink.set_outcome(Outcome::Completed);
        }
        Ok(())
    }
}

#[test]
fn a_source_of_any_form_gives_tasks() {
    let (path, options) = (Path::new("table.db"), ReadOptions::new(Key::new([7; 32])));
    let transcript = |head| Transcript {
        agent: AGENT,
        path: path.into(),
        head,
        source: &Table,
    };
    let listed: Vec<Transcript> = Table
        .list(path)
        .unwrap()
        .into_iter()
        .map(transcript)
        .collect();
    assert!(listed[1].skim(Some("tw")).unwrap().names_session);
    assert!(!listed[0].skim(Some("tw")).unwrap().names_session);

    let transcripts = without_brought_in(&Vec::from_iter(&listed));
    let readings = transcripts.iter().map(|it| it.read(&options).0).collect();
    let tasks = settle(readings, &options).tasks;

    let seen: Vec<_> = tasks
        .iter()
        .map(|it| {
            (
                it.trace.host,
                it.trace.session_id.as_str(),
                it.trace.tool_wall_ms,
            )
        })
        .collect();
    let expected = [("one", 6_000), ("two", 1_000), ("one", 3_000)];
    assert_eq!(
        seen,
        expected.map(|(session, time)| (AGENT, session, Millis::new(time)))
    );
}

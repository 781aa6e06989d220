//! The table of a task's turns.

use tooltime_core::format::{Notation, duration};
use tooltime_core::{Millis, ModelTurn, TaskTrace};

use super::Precision;
use crate::outline::{Table, or_blank};

/// The columns of figures. The first is a turn's time.
pub(crate) const TURN_COLUMNS: [(&str, Notation); 6] = [
    ("Time", Notation::Duration),
    ("Thinking", Notation::Duration),
    ("Writing", Notation::Duration),
    ("Output", Notation::Number),
    ("Fresh", Notation::Number),
    ("Cached", Notation::Number),
];

/// What a turn has in each of [`TURN_COLUMNS`], where that is known.
pub(crate) fn turn_figures(turn: &ModelTurn) -> [Option<u64>; TURN_COLUMNS.len()] {
    let (time, tokens) = (turn.span.duration(), turn.tokens);
    [
        Some(time.get()),
        turn.thinking_ms.map(Millis::get),
        turn.thinking_ms.map(|thinking| (time - thinking).get()),
        tokens.output.map(u64::from),
        tokens.fresh.map(u64::from),
        tokens.cached.map(u64::from),
    ]
}

pub(crate) fn turn_precision(trace: &TaskTrace, turn: &ModelTurn) -> Precision {
    Precision::inferred_if(turn.inferred || trace.bounded_turns)
}

pub(super) fn turn_table(trace: &TaskTrace) -> Table {
    let row = |turn: &ModelTurn| {
        let purpose = turn.purpose.map_or("", |purpose| purpose.as_str());
        let inside = if turn.parent.is_some() { "└ " } else { "" };
        let start = duration(turn.span.start());
        let mut cells = vec![format!("{start:>7}  {inside}{purpose}")];
        for (figure, (_, notation)) in turn_figures(turn).into_iter().zip(TURN_COLUMNS) {
            cells.push(or_blank(figure, |figure| notation.write(figure, 1)));
        }
        cells[1].insert_str(0, turn_precision(trace, turn).mark());
        cells
    };
    let header = ["Turns"].into_iter().chain(TURN_COLUMNS.map(|it| it.0));
    let table = Table {
        header: header.map(String::from).collect(),
        rows: trace.model_turns.iter().map(row).collect(),
    };
    table.without_empty_columns()
}

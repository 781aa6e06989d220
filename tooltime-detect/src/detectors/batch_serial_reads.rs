use rustc_hash::FxHashSet;
use tooltime_core::{Ending, FindingCode};

use super::{Detector, Explanation, Hits};
use crate::runs::{Run, Runs};

pub(super) const DETECTOR: Detector = Detector {
    code: FindingCode::BatchSerialReads,
    explanation: Explanation {
        happened: "Files were read one a turn, each costing a round trip to the model.",
        instead: "Ask for independent files in the same turn.",
        refers_to: "Three or more turns in a row that each read one different file: all but the first.",
        stays_silent: "When a turn does anything else, a read fails, or a file is read in pieces.",
        confidence: "medium",
    },
    check,
};

fn check(runs: &Runs<'_>, hits: &mut Hits) {
    for agent in runs.by_agent() {
        let (mut streak, mut files) = (Vec::<&Run<'_>>::new(), FxHashSet::default());
        for turn in agent.chunk_by(|a, b| a.seen.turn == b.seen.turn) {
            let read = match turn {
                [run] if run.seen.turn.is_some() && run.ending == Ending::Succeeded => {
                    run.seen.file.zip(Some(*run))
                }
                _ => None,
            };
            // A further piece of a file ends the streak, and begins none.
            let is_piece = read.is_some_and(|(file, _)| files.contains(&file));
            let follows = read.zip(streak.last()).is_some_and(|((_, run), last)| runs.follows(last, run));
            if is_piece || !follows {
                report(&std::mem::take(&mut streak), hits);
                files = FxHashSet::default();
            }
            files.extend(read.map(|(file, _)| file));
            streak.extend(read.filter(|_| !is_piece).map(|(_, run)| run));
        }
        report(&streak, hits);
    }
}

fn report(streak: &[&Run<'_>], hits: &mut Hits) {
    if streak.len() >= 3 {
        hits.medium(streak[1..].iter().copied());
    }
}

//! How often `compare --by` gives a verdict on a real history whose labels are made up.
//!
//! ```sh
//! tooltime export --all | cargo run -p tooltime-analysis --example placebo
//! ```
//!
//! It takes the sessions of one host, model and effort, so that no true difference is left between them. Half of them
//! get a new label, and their turns take longer by a known factor.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::stdin;

use testkit::sample::Dice;
use tooltime_analysis::{Contrast, Factor, LikeForLike, Verdict};
use tooltime_core::{Agent, Effort, Id, Millis, ModelName, Span, TaskRecord};

/// The sizes of a side that are tried.
const SIZES: [usize; 6] = [5, 6, 8, 10, 12, 16];
/// How many times as long the turns of the second side take.
const EFFECTS: [f64; 3] = [1.0, 1.3, 2.0];
const SHUFFLES: usize = 40;

type Session = Vec<TaskRecord>;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Setting {
    host: Agent,
    model: Option<ModelName>,
    effort: Option<Effort>,
}

#[derive(Default)]
struct Tally {
    /// The runs that had sessions enough for an interval.
    runs: usize,
    /// With no effect any verdict on any measure, and with one the verdict `slower`.
    verdicts: usize,
}

fn main() -> Result<(), Box<dyn Error>> {
    let histories = read()?;
    println!("labels     sessions a side  effect  runs  verdicts");
    for by in [Factor::Model, Factor::Version] {
        for size in SIZES {
            for effect in EFFECTS {
                let (mut tally, mut dice) = (Tally::default(), Dice::new(1));
                for sessions in histories.iter().filter(|it| it.len() >= 2 * size) {
                    for draw in draws(sessions, by, size, &mut dice) {
                        tally.add(
                            &LikeForLike::new(&label(&draw, by, effect), by, &[]),
                            effect,
                        );
                    }
                }
                let Tally { runs, verdicts } = tally;
                let labels = if by == Factor::Model {
                    "random"
                } else {
                    "by date"
                };
                println!("{labels:<10} {size:>15} {effect:>7} {runs:>5} {verdicts:>9}");
            }
        }
    }
    Ok(())
}

/// The sessions of each setting, in order of start. A task has the setting of its first turn.
fn read() -> Result<Vec<Vec<Session>>, Box<dyn Error>> {
    let mut settings: BTreeMap<Setting, BTreeMap<Id, Session>> = BTreeMap::new();
    for line in stdin().lines() {
        let record = TaskRecord::from_line(line?.as_bytes())?;
        let Some(turn) = record.trace.own_turns().next() else {
            continue;
        };
        let setting = Setting {
            host: record.trace.host,
            model: turn.model.clone(),
            effort: turn.effort,
        };
        let sessions = settings.entry(setting).or_default();
        let session = sessions.entry(record.trace.session_id.clone());
        session.or_default().push(record);
    }
    let in_order = |sessions: BTreeMap<Id, Session>| {
        let mut sessions: Vec<Session> = sessions.into_values().collect();
        sessions.sort_by_key(|tasks| tasks[0].trace.started_at);
        sessions
    };
    Ok(settings.into_values().map(in_order).collect())
}

/// For versions every run of neighbouring sessions, and for models sessions at random.
fn draws<'a>(
    all: &'a [Session],
    by: Factor,
    size: usize,
    dice: &mut Dice,
) -> Vec<Vec<&'a Session>> {
    if by == Factor::Version {
        return all.windows(2 * size).map(Vec::from_iter).collect();
    }
    let shuffled = |_| {
        let mut sessions = Vec::from_iter(all);
        sessions.sort_by_cached_key(|_| dice.uniform().to_bits());
        sessions.truncate(2 * size);
        sessions
    };
    (0..SHUFFLES).map(shuffled).collect()
}

fn label(sessions: &[&Session], by: Factor, effect: f64) -> Vec<TaskRecord> {
    let mut records = Vec::new();
    for (index, &session) in sessions.iter().enumerate() {
        let is_second = index >= sessions.len() / 2;
        let (name, stretch) = if is_second { ("2", effect) } else { ("1", 1.0) };
        for mut record in session.iter().cloned() {
            record.trace.host_version = name.parse().ok();
            for turn in &mut record.trace.model_turns {
                if by == Factor::Model {
                    turn.model = name.parse().ok();
                }
                let time = Millis::round(turn.span.duration().get() as f64 * stretch);
                turn.span = Span::from([turn.span.start(), time]);
            }
            records.push(record);
        }
    }
    records
}

impl Tally {
    fn add(&mut self, comparison: &LikeForLike, effect: f64) {
        let contrasts = comparison.comparisons();
        let is_found = if effect == 1.0 {
            comparison.has_verdict()
        } else {
            contrasts.iter().any(|it| it.verdict() == Verdict::Slower)
        };
        self.runs += usize::from(contrasts.iter().any(Contrast::has_interval));
        self.verdicts += usize::from(is_found);
    }
}

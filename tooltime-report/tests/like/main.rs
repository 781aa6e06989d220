//! `compare --by`: which model, effort or version is faster.

mod alike;
mod history;
mod properties;
mod rates;
mod shown;
mod versions;

use serde_json::{Value, json};
use testkit::sample::Dice;
use tooltime_analysis::{Factor, LikeForLike};
use tooltime_core::*;
use tooltime_report::{Screen, View, like_for_like_text};

use self::history::{Setup, in_runs, in_turn};

fn figures(records: &[TaskRecord], by: Factor) -> Value {
    json!(LikeForLike::new(records, by, &[]))
}

/// The one comparison that there is.
fn only(records: &[TaskRecord], by: Factor) -> Value {
    let figures = figures(records, by);
    let [only] = &figures["comparisons"].as_array().unwrap()[..] else {
        panic!("not one comparison: {figures}")
    };
    only.clone()
}

fn measure(comparison: &Value, name: &str) -> Value {
    let mut measures = comparison["measures"].as_array().unwrap().iter();
    measures.find(|it| it["name"] == name).unwrap().clone()
}

fn text(records: &[TaskRecord], by: Factor) -> String {
    let comparison = LikeForLike::new(records, by, &[]);
    let mut view = View::new("this project");
    view.options.agents = tooltime_agents::profiles();
    like_for_like_text(&comparison, &view, Screen::plain(80))
}

/// The text as one line, so that a test need not know where it wraps.
fn words(records: &[TaskRecord], by: Factor) -> String {
    Vec::from_iter(text(records, by).split_whitespace()).join(" ")
}

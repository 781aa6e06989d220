//! Why the largest causes took so long, in a sentence each.

use tooltime_core::Millis;
use tooltime_core::format::{count, duration, fraction, percent};

use super::{Cause, Caveat, Report, Usage};

/// A second cause is explained from this share of active time.
const LARGE_SHARE: f64 = 0.15;
/// One thing is most of a cause from this share of it.
const MOST: f64 = 0.5;

impl Report {
    /// One sentence or two, or none if the figures explain nothing.
    pub fn why(&self) -> Vec<String> {
        let whole = self.totals.explained_ms();
        let causes = self.totals.ranked_causes().into_iter().enumerate();
        causes
            .take(2)
            .filter(|&(rank, (_, time))| rank == 0 || fraction(time, whole) >= LARGE_SHARE)
            .filter_map(|(_, (cause, time))| self.why_so_much(cause, time))
            .collect()
    }

    /// What a cause means, and whether its time is inferred here.
    pub fn meaning_of(&self, cause: Cause) -> String {
        let doubt = match (cause, self.inferred_reviews()) {
            (Cause::Review, Some((_, time))) if time < self.totals.causes.review_ms => {
                "partly inferred: "
            }
            (Cause::Review, Some(_)) | (Cause::Stall, _) => "inferred: ",
            _ => "",
        };
        format!("{doubt}{}", cause.meaning())
    }

    /// Their number and their time.
    fn inferred_reviews(&self) -> Option<(u64, Millis)> {
        self.caveats.iter().find_map(|caveat| match caveat {
            Caveat::InferredReviews {
                call_count,
                review_ms,
            } => Some((*call_count, *review_ms)),
            _ => None,
        })
    }

    /// Where the most time went, for when there is nothing to change.
    pub fn no_diagnosis(&self) -> String {
        let Some(row) = self.activities.first() else {
            return String::new();
        };
        format!(
            "The most time ({}) went to {}: {}. No diagnosis fits it.",
            percent(row.active_ms, self.totals.active_ms),
            row.activity.name(),
            row.activity.meaning(),
        )
    }

    fn why_so_much(&self, cause: Cause, time: Millis) -> Option<String> {
        match cause {
            Cause::Model => self.why_the_model(),
            Cause::Tool => self.why_tools(time),
            Cause::Approval => self.approvals.first().map(|row| {
                let (asked, wait) = (count(row.count, "time"), duration(row.wait_ms));
                format!(
                    "You were asked most about `{}`: {asked}, for {wait}.",
                    row.name
                )
            }),
            Cause::Hook => self.hooks.first().map(|row| {
                let (runs, median) = (count(row.count, "time"), duration(row.median_ms));
                format!("{} hooks ran {runs}, typically for {median}.", row.event)
            }),
            Cause::Review => Some(match self.inferred_reviews() {
                Some((calls, inferred)) if inferred == time => {
                    format!(
                        "A second model reviewed {}, by inference.",
                        count(calls, "call")
                    )
                }
                _ => "A second model reviewed calls before they ran.".into(),
            }),
            _ => None,
        }
    }

    fn why_the_model(&self) -> Option<String> {
        let thinking: Millis = self.models.iter().filter_map(|row| row.thinking_ms).sum();
        let known: Millis = self.models.iter().map(|row| row.thinking_known_ms).sum();
        let all: Millis = self.models.iter().map(|row| row.model_ms).sum();
        let fits = || self.models.iter().filter_map(|row| row.estimate);
        let fitted: Millis = fits().map(|fit| fit.model_ms).sum();
        let input: Millis = fits().filter_map(|fit| fit.input_ms).sum();

        let mut parts = Vec::new();
        if fraction(input, fitted) >= LARGE_SHARE * 2.0 {
            let share = percent(input, fitted);
            parts.push(format!(
                "an estimated {share} of its time went into reading its context"
            ));
        } else if fraction(known, all) >= MOST && thinking > Millis::ZERO {
            let share = percent(thinking, known);
            parts.push(format!(
                "{share} of its time passed before it had finished thinking"
            ));
        }
        let turns = &self.turns;
        if turns.calling_turn_count > 1
            && 2 * turns.single_call_turn_count > turns.calling_turn_count
        {
            let share = 100 * turns.single_call_turn_count / turns.calling_turn_count;
            parts.push(format!("{share}% of those with calls made just one"));
            parts.reverse();
        }
        let turn_count = count(turns.turn_count, "turn");
        (!parts.is_empty())
            .then(|| format!("The model took {turn_count}: {}.", parts.join(", and ")))
    }

    fn why_tools(&self, time: Millis) -> Option<String> {
        let in_subagents: Millis = self.activities.iter().map(|row| row.subagent_ms).sum();
        let unrecorded: Millis = self.subagents.iter().map(|row| row.unrecorded_ms).sum();
        // Time in the background held nobody up.
        let waited = |usage: &Usage| usage.call_ms - usage.background_ms;
        let rows = self.commands_and_tools.iter().rev();
        let top = rows.max_by_key(|row| waited(&row.usage))?;
        if fraction(unrecorded, time) >= MOST
            || (in_subagents > waited(&top.usage) && fraction(in_subagents, time) >= MOST)
        {
            let row = self.subagents.first()?;
            let model = row.model.as_ref().map(|model| format!(" on {model}"));
            return Some(format!(
                "Subagents took {}, chiefly {}{}.",
                duration(in_subagents),
                row.r#type
                    .map_or("of an unknown type", |known| known.as_str()),
                model.unwrap_or_default(),
            ));
        }
        let in_background = match top.usage.background_ms {
            Millis::ZERO => String::new(),
            time => format!(", with {} in the background", duration(time)),
        };
        Some(format!(
            "Of commands and tools, `{}` took the most: {} in {}{in_background}.",
            top.name,
            top.usage.total(),
            count(top.usage.call_count, "call"),
        ))
    }
}

//! Which model and effort took the time, and why.

use tooltime_analysis::Report;
use tooltime_analysis::figures::{ModelRow, Turns, purpose_name};
use tooltime_core::Millis;
use tooltime_core::format::{count, duration, fraction, number, percent, tokens};

use super::{Block, Outline, Table, or_blank};

/// A figure that rests on less of a model's time is marked.
const NEARLY_ALL: f64 = 0.9;

impl Outline<'_> {
    pub(super) fn models_in_full(&mut self, report: &Report) {
        self.all_about_models(report, |_, row| row.model_name().into());
    }

    pub(super) fn models_without_names(&mut self, report: &Report) {
        self.all_about_models(report, |index, _| format!("model {}", index + 1));
    }

    fn all_about_models(&mut self, report: &Report, name: fn(usize, &ModelRow) -> String) {
        self.model_table(&report.models, name);
        let in_subagents: Millis = report.models.iter().map(|row| row.subagent_ms).sum();
        if in_subagents > Millis::ZERO {
            self.remark(format!(
                "With {} inside subagents, which the causes count as tools.",
                duration(in_subagents)
            ));
        }
        self.estimates(&report.models, name);
        self.contexts(&report.models, name);

        let whole = report.turns.time();
        let rows = report.turns.purposes.iter().map(|row| {
            let [time, median] = [row.model_ms, row.median_ms].map(duration);
            [
                purpose_name(row.purpose).into(),
                time,
                percent(row.model_ms, whole),
                number(row.turn_count),
                median,
            ]
        });
        self.table(
            ["What turns were for", "Time", "Share", "Turns", "Median"],
            rows,
        );
        if report.turns.overlap_ms > Millis::ZERO {
            self.remark(format!(
                "With {} beside a call or a wait, which the causes count as that.",
                duration(report.turns.overlap_ms)
            ));
        }
        if let Some(sentence) = round_trips(&report.turns) {
            self.remark(sentence);
        }
    }

    fn model_table(&mut self, models: &[ModelRow], name: fn(usize, &ModelRow) -> String) {
        let share = |share: f64| format!("{:.0}%", share * 100.0);
        let rows = models.iter().enumerate().map(|(index, row)| {
            [
                name(index, row),
                or_blank(row.effort, |effort| effort.to_string()),
                duration(row.model_ms),
                number(row.turn_count),
                duration(row.median_ms),
                or_blank(row.tokens_per_second, |speed| format!("{speed:.0}")),
                or_blank(row.thinking_share, |it| {
                    share(it) + if thinks_unseen(row) { "*" } else { "" }
                }),
                or_blank(row.cached_share, share),
            ]
        });
        let table = Table::new(
            [
                "Models", "Effort", "Time", "Turns", "Median", "Tok/s", "Think", "Cached",
            ],
            rows,
        );
        if !models.is_empty() {
            self.blocks
                .push(Block::Table(table.without_empty_columns()));
        }
        if models.iter().any(thinks_unseen) {
            self.remark("* Of only those turns whose thinking is recorded.".into());
        }
    }

    fn contexts(&mut self, models: &[ModelRow], name: fn(usize, &ModelRow) -> String) {
        let rows = models.iter().enumerate().filter_map(|(index, row)| {
            let cost = row.estimate.and_then(|fit| fit.per_100k_context_ms);
            Some([
                name(index, row),
                or_blank(row.effort, |effort| effort.to_string()),
                tokens(row.median_context_tokens?),
                tokens(row.max_context_tokens?),
                or_blank(cost, |cost| format!("+{}", duration(cost))),
            ])
        });
        let table = Table::new(
            ["Context", "Effort", "Median", "Largest", "Each 100k"],
            rows,
        );
        if table.rows.is_empty() {
            return;
        }
        let has_costs = table.rows.iter().any(|row| !row[4].is_empty());
        self.blocks
            .push(Block::Table(table.without_empty_columns()));
        if has_costs {
            self.remark("The last is what 100k more tokens add to a turn, by estimate.".into());
        }
    }

    fn estimates(&mut self, models: &[ModelRow], name: fn(usize, &ModelRow) -> String) {
        let mut rows = Vec::new();
        let mut is_partial = false;
        for (index, row) in models.iter().enumerate() {
            let Some(estimate) = row.estimate else {
                continue;
            };
            let share = |time| percent(time, estimate.model_ms);
            let covers_little = fraction(estimate.model_ms, row.model_ms) < NEARLY_ALL;
            is_partial |= covers_little;
            rows.push([
                format!(
                    "{}{}",
                    name(index, row),
                    if covers_little { " *" } else { "" }
                ),
                or_blank(row.effort, |effort| effort.to_string()),
                share(estimate.output_ms),
                or_blank(estimate.input_ms, share),
                share(estimate.fixed_ms),
                share(estimate.unexplained_ms),
                duration(estimate.fixed_per_turn_ms),
            ]);
        }
        if rows.is_empty() {
            return;
        }
        let missing = if rows.len() < models.len() {
            " The others have too few turns, or fit poorly."
        } else {
            ""
        };
        let header = [
            "Why, by estimate",
            "Effort",
            "Output",
            "Input",
            "Fixed",
            "Rest",
            "Start",
        ];
        self.blocks.push(Block::Table(
            Table::new(header, rows).without_empty_columns(),
        ));
        let partial = if is_partial {
            " * Of only those turns whose tokens are known."
        } else {
            ""
        };
        self.remark(format!(
            "Fitted to each turn's tokens. Start is the fixed cost of a request.{partial}{missing}"
        ));
    }
}

fn thinks_unseen(row: &ModelRow) -> bool {
    row.thinking_share.is_some() && fraction(row.thinking_known_ms, row.model_ms) < NEARLY_ALL
}

fn round_trips(turns: &Turns) -> Option<String> {
    if turns.calling_turn_count == 0 {
        return None;
    }
    let share = 100.0 * turns.single_call_turn_count as f64 / turns.calling_turn_count as f64;
    let cost = or_blank(turns.round_trip_ms, |time| {
        format!(", and a round trip costs {}", duration(time))
    });
    Some(format!(
        "Of {} with calls, {share:.0}% made just one{cost}.",
        count(turns.calling_turn_count, "turn")
    ))
}

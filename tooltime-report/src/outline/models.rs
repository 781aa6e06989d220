//! Which model and effort took the time, and why.

use tooltime_analysis::Report;
use tooltime_analysis::figures::{ModelRow, Turns, purpose_name};
use tooltime_core::Millis;
use tooltime_core::format::{count, duration, fraction, number, percent};

use super::{Block, Outline, Table, or_blank};

const MODELS_IN_BRIEF: usize = 3;
const MODELS_IN_FULL: usize = 10;
/// A figure that rests on less of a model's time is marked.
const NEARLY_ALL: f64 = 0.9;

impl Outline<'_> {
    pub(super) fn models_in_brief(&mut self, report: &Report) {
        if report.models.iter().all(|row| row.model.is_none()) {
            return;
        }
        self.model_table(&report.models, MODELS_IN_BRIEF, |_, row| {
            row.model_name().into()
        });
        let mut sentences = Vec::new();
        if let Some(estimate) = report.models[0].estimate {
            let [output, fixed] = [estimate.output_ms, estimate.fixed_ms]
                .map(|time| percent(time, estimate.model_ms));
            let input = or_blank(estimate.input_ms, |time| {
                format!(", {} input", percent(time, estimate.model_ms))
            });
            sentences.push(format!(
                "The first, by estimate: {output} output{input}, {fixed} a fixed cost a request."
            ));
        }
        sentences.extend(round_trips(&report.turns));
        if !sentences.is_empty() {
            self.remark(sentences.join(" "));
        }
    }

    pub(super) fn models_in_full(&mut self, report: &Report) {
        self.all_about_models(report, |_, row| row.model_name().into());
    }

    pub(super) fn models_without_names(&mut self, report: &Report) {
        self.all_about_models(report, |index, _| format!("model {}", index + 1));
    }

    fn all_about_models(&mut self, report: &Report, name: fn(usize, &ModelRow) -> String) {
        self.model_table(&report.models, MODELS_IN_FULL, name);
        let in_subagents: Millis = report.models.iter().map(|row| row.subagent_ms).sum();
        if in_subagents > Millis::ZERO {
            self.remark(format!(
                "With {} inside subagents, which the causes count as tools.",
                duration(in_subagents)
            ));
        }
        self.estimates(&report.models, name);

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

    fn model_table(
        &mut self,
        models: &[ModelRow],
        limit: usize,
        name: fn(usize, &ModelRow) -> String,
    ) {
        let share = |share: f64| format!("{:.0}%", share * 100.0);
        let rows = models.iter().take(limit).enumerate().map(|(index, row)| {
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
        let heading = super::tables::some_of("Models", limit, models.len());
        let table = Table::new(
            [
                &heading, "Effort", "Time", "Turns", "Median", "Tok/s", "Think", "Cached",
            ],
            rows,
        );
        if !models.is_empty() {
            self.blocks
                .push(Block::Table(table.without_empty_columns()));
        }
        if models.iter().take(limit).any(thinks_unseen) {
            self.remark("* Of only those turns whose thinking is recorded.".into());
        }
    }

    fn estimates(&mut self, models: &[ModelRow], name: fn(usize, &ModelRow) -> String) {
        let mut rows = Vec::new();
        let mut is_partial = false;
        for (index, row) in models.iter().take(MODELS_IN_FULL).enumerate() {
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
                format!("{:.0}", estimate.output_tokens_per_second),
                duration(estimate.fixed_per_turn_ms),
            ]);
        }
        if rows.is_empty() {
            return;
        }
        let missing = if rows.len() < models.len().min(MODELS_IN_FULL) {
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
            "Tok/s",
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
        self.remark(format!("Fitted to each turn's tokens. Tok/s is while writing, and Start is the fixed cost of a request.{partial}{missing}"));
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

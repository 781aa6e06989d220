//! The list of changes, and the test of their figures on later work.

use tooltime_analysis::Report;
use tooltime_analysis::advice::{Action, Advice, Change, CheckedEstimate, Replay};
use tooltime_core::Millis;
use tooltime_core::format::{count, duration, percent, printable, rough};

use super::{BOLD, DIM, Page, Screen};
use crate::View;
use crate::outline::{NOTHING_TO_CHANGE, gain_in_words, total_gain};

const INDENT: usize = 3;

/// Every change in full, for a terminal. `period` says which of the report's tasks the advice rests on.
pub fn advice_text(
    advice: &Advice,
    report: &Report,
    period: &str,
    view: &View,
    screen: Screen,
) -> String {
    let mut page = Page::new(screen, &format!("Tooltime advice: {}", view.scope));
    if advice.task_count == 0 {
        page.paragraph(0, format!("No tasks. {}", view.why_empty).trim_end());
    } else {
        let (tasks, active) = (count(advice.task_count, "task"), duration(advice.active_ms));
        page.paragraph(
            0,
            &format!("From {period}: {tasks} and {active} of active time."),
        );
        page.paragraph(0, &total_gain(advice).unwrap_or_default());
        if advice.changes.is_empty() {
            page.heading(NOTHING_TO_CHANGE);
            page.paragraph(0, &report.no_diagnosis());
        }
    }
    for (rank, change) in (1..).zip(&advice.changes) {
        page.gap();
        page.styled(
            BOLD,
            0,
            &printable(&format!("{rank}. {}", change.headline())),
        );
        let share = change
            .saves_ms
            .map(|it| format!(" ({})", percent(it, advice.active_ms)));
        page.flush_right(BOLD, &(gain_in_words(change) + &share.unwrap_or_default()));
        details(&mut page, change);
    }
    page.notes(&advice.notes);
    page.finish()
}

fn details(page: &mut Page, change: &Change) {
    page.paragraph(INDENT, &change.evidence);
    match &change.action {
        Some(Action::Allow { rules, .. }) => {
            page.paragraph(INDENT, &format!("Allows: {}", rules.join(", ")))
        }
        Some(Action::Guide { lines, .. }) => {
            page.paragraph(INDENT, &format!("Adds: {}", lines.join(" ")))
        }
        Some(Action::Set { .. }) | None => {}
    }
    if let Some(estimate) = &change.estimate {
        page.styled(DIM, INDENT, &format!("The estimate: {}", estimate.basis));
    }
    page.styled(DIM, INDENT, &format!("The price: {}", change.gives_up));
    if let Some(trial) = change.trial_in_words() {
        page.paragraph(INDENT, &trial);
    }
    if let Some(next_step) = change.command().or(change.how.clone()) {
        page.paragraph(INDENT, &next_step);
    }
}

/// What the changes from the first half of the work would have done in the second, for a terminal.
pub fn replay_text(replay: &Replay, view: &View, screen: Screen) -> String {
    let mut page = Page::new(screen, &format!("Tooltime replay: {}", view.scope));
    if replay.active_ms == Millis::ZERO {
        page.paragraph(
            0,
            format!("There are too few tasks to cut in half. {}", view.why_empty).trim_end(),
        );
        return page.finish();
    }
    page.paragraph(
        0,
        &format!(
            "Changes were chosen from the first half of each project's time, as if you had no settings. The second \
             halves hold {} of active time.",
            duration(replay.active_ms),
        ),
    );
    let savings = [
        ("Permission rules", replay.rules_ms),
        ("Guidance Rules, at most", replay.guidance_ms),
        ("Hooks", replay.hook_ms),
        ("Other settings", replay.settings_ms),
        ("All", replay.saves_ms),
    ];
    let row = |(name, time): (&str, Millis)| {
        [name.into(), duration(time), percent(time, replay.active_ms)]
    };
    page.table(
        ["Savings in the second half", "Time", "Share"],
        savings.map(row),
    );
    if replay.refused_count > 0 {
        let refused = count(replay.refused_count, "call");
        page.paragraph(
            2,
            &format!("The rules would have let through {refused} that you refused."),
        );
    }
    estimates(&mut page, &replay.estimates);
    page.finish()
}

fn estimates(page: &mut Page, estimates: &[CheckedEstimate]) {
    if estimates.is_empty() {
        return;
    }
    let checked = || estimates.iter().filter_map(|estimate| estimate.is_within);
    let within = checked().filter(|&is_within| is_within).count();
    page.heading(&format!(
        "Estimates: {within} of the {} that can be checked held",
        checked().count()
    ));
    let is_easy = |it: &&CheckedEstimate| it.is_within == Some(true) && it.low_ms == Millis::ZERO;
    let easy = estimates.iter().filter(is_easy).count();
    if easy > 0 {
        page.paragraph(
            2,
            &format!("In {easy} of those the range begins at nothing, which is easy to meet."),
        );
    }
    for estimate in estimates {
        let range = format!("{} to {}", rough(estimate.low_ms), rough(estimate.high_ms));
        page.paragraph(2, &estimate.title);
        let outcome = match estimate.later_ms.zip(estimate.is_within) {
            Some((later, true)) => format!("{range}, and then {}: held", rough(later)),
            Some((later, false)) => format!("{range}, and then {}: missed", rough(later)),
            None => "too little later work to check".into(),
        };
        page.flush_right(DIM, &outcome);
    }
    page.notes(&[
        "Each range is scaled to the second half, and set against the same estimate from that half alone. That shows \
         whether it holds for later work, and not what the change would really do.",
    ]);
}

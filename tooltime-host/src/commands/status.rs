//! What Tooltime is doing, and what is wrong.

use tooltime_core::format::printable;
use tooltime_library::config::Chosen;

use crate::state::State;
use crate::worker::Worker;

pub(super) fn text(worker: &mut Worker) -> String {
    worker.read_store();
    let (library, project, setup) = (
        &worker.library,
        &worker.shared.project,
        &worker.shared.setup,
    );
    let state = worker.shared.state();
    let (values, Chosen { mode, source, .. }) = (&state.config.values, state.chosen_mode());

    let mut rows = vec![("Mode", format!("{mode}, from {source}"))];
    rows.extend(state.arm(setup).map(|arm| {
        (
            "Arm",
            format!("{arm} ({}% holdout)", values.coach_holdout_percent),
        )
    }));
    rows.extend(
        state
            .config
            .files
            .iter()
            .map(|(path, fate)| ("Config", format!("{} ({fate})", path.display()))),
    );
    rows.push(("Store", project.path().display().to_string()));
    let kept = match state.config.deletes_after_days() {
        Some(days) => format!("deleted after {days} days"),
        None => "none is deleted".into(),
    };
    rows.push((
        "Traces",
        format!("{}; {kept}", library.stored_tasks().count()),
    ));
    rows.push(("Skipped lines", library.skipped_lines().to_string()));
    let (waiting, lost) = (state.outbox.waiting.len(), state.outbox.lost);
    if waiting > 0 || lost > 0 {
        rows.push((
            "Not saved",
            format!("{waiting} waiting to be written, {lost} lost"),
        ));
    }
    rows.push((
        "Promotion",
        format!(
            "from {} tasks and {} ms of avoidable time",
            values.min_tasks, values.min_total_duration_ms
        ),
    ));
    rows.extend(
        remote_export(&state)
            .into_iter()
            .map(|line| ("Remote Export", line)),
    );
    rows.extend(
        state
            .config
            .warnings
            .iter()
            .map(|warning| ("Warnings", warning.clone())),
    );
    rows.extend(
        state
            .errors
            .iter()
            .map(|error| ("Latest errors", error.clone())),
    );

    let mut previous = "";
    let lines = rows.into_iter().map(|(name, value)| {
        let name = if std::mem::replace(&mut previous, name) == name {
            ""
        } else {
            name
        };
        format!("\n{name:14} {}", printable(&value))
    });
    format!(
        "Tooltime {}{}",
        env!("CARGO_PKG_VERSION"),
        lines.collect::<String>()
    )
}

fn remote_export(state: &State) -> Vec<String> {
    match &state.exporter {
        None => vec!["off".into()],
        Some(Err(cause)) => vec![format!("off, since {cause}")],
        Some(Ok(exporter)) => {
            let status = exporter.sender.status();
            let error = status.latest_error.as_deref().unwrap_or("none");
            vec![
                format!("on, to {}", exporter.origin),
                format!(
                    "{} pending, {} dropped, latest error: {error}",
                    status.pending, status.dropped
                ),
            ]
        }
    }
}

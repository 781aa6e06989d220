//! What Tooltime is doing, and what is wrong.

use tooltime_report::printable;

use crate::state::State;
use crate::worker::Worker;

pub(super) fn text(worker: &mut Worker) -> String {
    let mut count = 0;
    let loaded = worker.load(|_| {
        count += 1;
        None
    });
    let (state, setup) = (worker.shared.state(), &worker.shared.setup);
    let (values, (mode, source)) = (&state.config.values, state.mode(setup));

    let mut rows = vec![("Mode", format!("{mode}, from {source}"))];
    rows.extend(
        state.arm(setup).map(|arm| ("Arm", format!("{arm} ({}% holdout)", values.coach_holdout_percent))),
    );
    rows.extend(
        state.config.files.iter().map(|(path, fate)| ("Config", format!("{} ({fate})", path.display()))),
    );
    rows.push(("Store", worker.project.path().display().to_string()));
    rows.push(("Traces", format!("{count} within retention of {} days", values.retention_days)));
    rows.push(("Skipped lines", loaded.skipped_lines.to_string()));
    if !state.unsaved.is_empty() || state.lost > 0 {
        rows.push((
            "Not saved",
            format!("{} waiting to be written, {} lost", state.unsaved.len(), state.lost),
        ));
    }
    rows.push((
        "Promotion",
        format!("from {} tasks and {} ms of suspected time", values.min_tasks, values.min_total_duration_ms),
    ));
    rows.extend(remote_export(&state).into_iter().map(|line| ("Remote Export", line)));
    rows.extend(state.config.warnings().iter().map(|warning| ("Warnings", warning.clone())));
    rows.extend(state.errors.iter().map(|error| ("Latest errors", error.clone())));

    let mut previous = "";
    let lines = rows.into_iter().map(|(name, value)| {
        let name = if std::mem::replace(&mut previous, name) == name { "" } else { name };
        format!("\n{name:14} {}", printable(&value))
    });
    format!("Tooltime {}{}", env!("CARGO_PKG_VERSION"), lines.collect::<String>())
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
                format!("{} pending, {} dropped, latest error: {error}", status.pending, status.dropped),
            ]
        }
    }
}

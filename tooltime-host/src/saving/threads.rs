//! The thread that writes, and the one that syncs.

use std::sync::Arc;
use std::time::Duration;

use tooltime_store::{StoreError, Writer, Written};

use super::Unsaved;
use crate::jobs::{Jobs, Owner};
use crate::state::Shared;

const RETRY_TIME: Duration = Duration::from_secs(5);

pub(super) struct Scribe {
    shared: Arc<Shared>,
    writer: Writer,
    syncer: Jobs<Syncer>,
}

impl Owner for Scribe {
    const THREAD_NAME: &str = "tooltime-write";

    fn idle_time(&self) -> Option<Duration> {
        let has_work = !self.shared.state().outbox.waiting.is_empty();
        has_work.then_some(RETRY_TIME)
    }

    fn on_idle(&mut self) {
        self.write();
    }
}

impl Scribe {
    pub(super) fn new(shared: &Arc<Shared>) -> Self {
        Self {
            shared: shared.clone(),
            writer: shared.project.writer(),
            syncer: Jobs::start(shared, Syncer(shared.clone())),
        }
    }

    pub(super) fn write_as_asked(&mut self) {
        self.write();
        self.shared.state().outbox.open_writes -= 1;
        self.shared.announce_change();
    }

    pub(super) fn leave_behind(&mut self) {
        self.shared
            .state()
            .outbox
            .leave_behind(&self.shared.setup.agent_dir);
    }

    /// Writes the waiting traces until one fails. The rest stay for the next try.
    fn write(&mut self) {
        let mut wrote_any = false;
        loop {
            let Some(next) = self.shared.state().outbox.waiting.front().cloned() else {
                break;
            };
            match self.write_one(&next) {
                Ok(written) => {
                    let outbox = &mut self.shared.state().outbox;
                    outbox.failure = None;
                    outbox
                        .waiting
                        .retain(|other| !Arc::ptr_eq(&other.trace, &next.trace));
                    outbox.unsynced.push((written, next));
                    wrote_any = true;
                }
                Err(error) => {
                    note_failure(&self.shared, &error);
                    break;
                }
            }
        }
        if wrote_any {
            self.shared.state().outbox.open_syncs += 1;
            self.syncer.run(Syncer::sync);
        }
    }

    fn write_one(&mut self, unsaved: &Unsaved) -> Result<Written, StoreError> {
        if unsaved.project.key() == self.shared.project.key() {
            self.writer.write(&unsaved.trace)
        } else {
            unsaved.project.writer().write(&unsaved.trace)
        }
    }
}

struct Syncer(Arc<Shared>);

impl Owner for Syncer {
    const THREAD_NAME: &str = "tooltime-sync";
}

impl Syncer {
    /// Syncs each file once, for all the lines that it has gained.
    fn sync(&mut self) {
        let unsynced = std::mem::take(&mut self.0.state().outbox.unsynced);
        for lines in unsynced.chunk_by(|(one, _), (other, _)| one.shares_file_with(other)) {
            let (first, _) = &lines[0];
            if let Err(error) = first.sync() {
                note_failure(&self.0, &error);
                // A network disk may say only now that it is full. A trace that is written twice counts once.
                let outbox = &mut self.0.state().outbox;
                lines
                    .iter()
                    .for_each(|(_, unsaved)| outbox.add(unsaved.clone()));
            }
        }
        self.0.state().outbox.open_syncs -= 1;
        self.0.announce_change();
    }
}

fn note_failure(shared: &Shared, error: &StoreError) {
    let mut state = shared.state();
    state.outbox.failure = Some(error.to_string());
    state.note_error(error.to_string());
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use testkit::sandbox::Sandbox;

    use super::*;
    use crate::saving::Saver;
    use crate::{Reply, Setup};

    /// Saves seven traces and quits, while one of the two threads hangs as it would on a slow disk.
    fn quit_during(
        hang: impl FnOnce(&mut Scribe, mpsc::Receiver<()>) + Send + 'static,
    ) -> (usize, Reply) {
        let sandbox = Sandbox::default();
        let shared = Arc::new(Shared::new(
            Setup::new(&sandbox.agent_dir, &sandbox.project, "session").environment(|_| None),
        ));
        let saver = Saver::start(&shared);
        let (_release, held) = mpsc::channel();
        saver.scribe.run(|scribe| hang(scribe, held));
        for trace in testkit::sample::recent_history(7) {
            shared.state().outbox.add(Unsaved {
                project: shared.project.clone(),
                trace: trace.into(),
            });
            saver.save();
        }
        let reply = saver.quit().wait();
        let stored = sandbox.traces().len();
        shared.state().outbox.waiting.clear();
        (stored, reply)
    }

    #[test]
    fn a_slow_sync_holds_up_no_write() {
        let outcome =
            quit_during(|scribe, held| scribe.syncer.run(move |_| held.iter().for_each(drop)));
        assert_eq!(outcome, (7, Reply::default()));
    }

    #[test]
    fn what_a_hung_disk_costs_is_counted_aloud() {
        let warning = "Tooltime could not save 7 of its traces: the disk does not answer";
        assert_eq!(
            quit_during(|_, held| held.iter().for_each(drop)),
            (0, Reply::warning(warning))
        );
    }
}

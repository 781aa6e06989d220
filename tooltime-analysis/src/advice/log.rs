//! The little that advice keeps of each task.
//!
//! Advice rests on the 30 days before each project's last task, and which that is shows only once all are read. So
//! each kind of change notes its share of every task, in a small part of what the task takes, and old shares are forgotten.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use tooltime_core::{Id, TaskTrace, Timestamp};

use crate::Merge;

/// Names a task. They sort in order of start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskRef {
    pub(crate) started_at: Timestamp,
    /// Tells apart the tasks that began in one millisecond.
    task: u32,
    pub(crate) session: SessionRef,
}

/// Is equal for the tasks of one session. Among thousands, two may share one, which changes a count by one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SessionRef(u32);

impl TaskRef {
    /// That of a trace.
    pub fn of(trace: &TaskTrace) -> Self {
        let hash = |id: &Id| BuildHasherDefault::<DefaultHasher>::new().hash_one(id) as u32;
        Self {
            started_at: trace.started_at,
            task: hash(&trace.task_id),
            session: SessionRef(hash(&trace.session_id)),
        }
    }
}

/// For each key, the tasks that have a share in it.
pub(crate) struct Log<Key, Share>(BTreeMap<Key, Vec<Page<Share>>>);

/// One long list would move each time that it grew, and leave as much memory behind as it holds.
type Page<Share> = Vec<(TaskRef, Share)>;
const PAGE_LENGTH: usize = 64;

impl<Key, Share> Default for Log<Key, Share> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<Key: Ord, Share> Log<Key, Share> {
    pub(crate) fn add(&mut self, key: Key, task: TaskRef, share: Share) {
        let pages = self.0.entry(key).or_default();
        match pages.last_mut().filter(|page| page.len() < PAGE_LENGTH) {
            Some(page) => page.push((task, share)),
            None => pages.push(vec![(task, share)]),
        }
    }

    /// Keeps only the tasks that started from then on.
    pub(crate) fn keep_since(&mut self, since: Timestamp) {
        for pages in self.0.values_mut() {
            for page in &mut *pages {
                page.retain(|(task, _)| task.started_at >= since);
            }
            pages.retain(|page| !page.is_empty());
        }
        self.0.retain(|_, pages| !pages.is_empty());
    }

    /// A key's shares in order of start. Each call sorts them.
    pub(crate) fn of(&self, key: &Key) -> Vec<&(TaskRef, Share)> {
        self.0
            .get(key)
            .map_or_else(Vec::new, |pages| in_order(pages))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Key, Vec<&(TaskRef, Share)>)> {
        self.0.iter().map(|(key, pages)| (key, in_order(pages)))
    }

    /// In no order.
    pub(crate) fn all(&self) -> impl Iterator<Item = &(TaskRef, Share)> {
        self.0.values().flatten().flatten()
    }
}

fn in_order<Share>(pages: &[Page<Share>]) -> Vec<&(TaskRef, Share)> {
    let mut all = Vec::with_capacity(pages.iter().map(Vec::len).sum());
    all.extend(pages.iter().flatten());
    all.sort_by_key(|&&(task, _)| task);
    all
}

impl<Key: Ord, Share> Merge for Log<Key, Share> {
    fn merge(&mut self, other: Self) {
        Merge::merge(&mut self.0, other.0);
    }
}

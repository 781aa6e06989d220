//! What the working parts of a shell command add up to.

use super::Classification;
use super::effect::{Change, Effect};
use super::kind::Kind;
use super::label::Label;
use super::place::broader;
use crate::fingerprint::Digester;

pub(super) struct Sum {
    digester: Digester,
    /// The part that names the call.
    pub weightiest: Option<Effect>,
    pub change: Change,
    /// Whether it waits before it changes anything.
    waits: bool,
    commits: bool,
    is_instant: bool,
    pub loops: bool,
    /// Parts that do work, as opposed to glue.
    working_parts: usize,
    /// Parts that could take long.
    long_parts: usize,
}

impl Sum {
    pub(super) fn new(digester: Digester) -> Self {
        Self {
            digester,
            weightiest: None,
            change: Change::Nothing,
            waits: false,
            commits: false,
            is_instant: true,
            loops: false,
            working_parts: 0,
            long_parts: 0,
        }
    }

    pub(super) fn add(&mut self, effect: Effect) {
        self.waits |= effect.kind == Kind::Wait && self.change == Change::Nothing;
        self.change = self.change.max(effect.change());
        self.commits |= effect.commits();
        self.is_instant &= effect.is_instant();
        self.working_parts += usize::from(effect.kind != Kind::Glue);
        self.long_parts +=
            usize::from(effect.may_take_long()) + usize::from(effect.has_several_steps);
        self.weightiest = Some(match self.weightiest {
            Some(earlier) => self.weightier(earlier, effect),
            None => effect,
        });
    }

    fn weightier(&self, earlier: Effect, mut later: Effect) -> Effect {
        let is_nameless_glue = later.kind == Kind::Glue && later.label == Label::OTHER;
        let would_hide_suite = earlier.suite.is_some() && later.suite.is_none();
        // In `git push && gh run watch` the time is the watch's.
        let is_quick_change = matches!(earlier.kind, Kind::Write | Kind::IssueWrite);
        if is_quick_change && later.watches_checks() {
            return later;
        }
        if earlier.kind.outweighs(later.kind) || is_nameless_glue || would_hide_suite {
            return earlier;
        }
        // Of equals the later one names the call, as the earlier ones tend to prepare for it.
        if earlier.kind == later.kind {
            later.scope = earlier.scope.into_iter().chain(later.scope).reduce(broader);
            later.reach = later.reach.max(earlier.reach);
            if let (Some(first), Some(second)) = (earlier.suite, later.suite) {
                later.suite = Some(self.digester.of((first, second)));
            }
        }
        later
    }

    /// Whether the call is there to wait, and perhaps to look afterwards.
    pub(super) fn is_wait(&self) -> bool {
        self.waits
            && self
                .weightiest
                .is_some_and(|top| !top.kind.builds_or_verifies())
    }

    pub(super) fn classification(&self) -> Classification {
        let top = self.weightiest.unwrap_or(Effect::GLUE);
        let (family, operation) = top.terms();
        let mut class = Classification::new(family, operation, self.change != Change::Nothing);
        class.scope = top.scope;
        class.label = Some(top.label);
        let evidence = &mut class.evidence;
        evidence.suite = top.suite;
        evidence.file = top
            .file
            .filter(|_| self.working_parts == 1 && !class.mutates);
        evidence.reach = top.reach;
        evidence.build = self.change == Change::BuildOutput;
        evidence.opaque = self.change == Change::Unknown;
        evidence.commits = self.commits;
        evidence.chained = self.long_parts > 1;
        evidence.instant = self.is_instant && !self.loops;
        evidence.loops = self.loops;
        class
    }
}

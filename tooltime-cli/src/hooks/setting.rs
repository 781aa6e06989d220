//! Which conversations get Guidance Rules, and which count for the holdout's comparison.

use tooltime_core::{Arm, Mode};
use tooltime_library::notes::{Guidance, Setting};

/// A conversation at the moment of a hook.
pub(crate) struct Situation {
    pub mode: Mode,
    /// The side of the holdout that the session's id falls on, if there is a holdout.
    pub drawn_arm: Option<Arm>,
    pub is_fork: bool,
    /// The rules that its context already has. A hook can add text, and never remove it.
    pub held: Option<Guidance>,
}

impl Situation {
    pub(crate) fn needs_rules(&self) -> bool {
        self.mode == Mode::Coach && !self.is_held_out() && self.held.is_none()
    }

    /// What is in force once the context has been `given` these rules.
    pub(crate) fn setting(self, given: Option<Guidance>) -> Setting {
        // A fork has another session's past, and a holdout that was raised can take in a guided session.
        let is_spoilt = self.is_fork || (self.is_held_out() && self.held.is_some());
        let arm = self
            .drawn_arm
            .filter(|_| self.mode == Mode::Coach && !is_spoilt);
        Setting {
            mode: self.mode,
            arm,
            guidance: self.held.or(given),
        }
    }

    fn is_held_out(&self) -> bool {
        self.drawn_arm == Some(Arm::Holdout)
    }
}

#[cfg(test)]
mod tests {
    use tooltime_core::Arm::{Guided, Holdout};
    use tooltime_core::Mode::{Analytics, Coach, Off};
    use tooltime_guidance::{Limits, Policy};

    use super::*;

    #[test]
    fn only_chance_gives_an_arm_and_only_an_empty_guided_context_gets_rules() {
        let rules = Guidance::from(&Policy::select(&[], &Limits::default()).unwrap());
        // The mode, the drawn arm, whether it is a fork, whether it has rules; then the expected need and arm.
        let cases = [
            (Coach, None, false, false, true, None),
            (Coach, Some(Guided), false, false, true, Some(Guided)),
            (Coach, Some(Guided), false, true, false, Some(Guided)),
            (Coach, Some(Guided), true, false, true, None),
            (Coach, Some(Holdout), false, false, false, Some(Holdout)),
            (Coach, Some(Holdout), false, true, false, None),
            (Coach, Some(Holdout), true, false, false, None),
            (Analytics, Some(Guided), false, true, false, None),
            (Off, Some(Guided), false, false, false, None),
        ];
        for case @ (mode, drawn_arm, is_fork, has_rules, needs_rules, arm) in cases {
            let situation = Situation {
                mode,
                drawn_arm,
                is_fork,
                held: has_rules.then(|| rules.clone()),
            };
            assert_eq!(situation.needs_rules(), needs_rules, "{case:?}");
            let setting = situation.setting(None);
            assert_eq!(
                (setting.arm, setting.guidance.is_some()),
                (arm, has_rules),
                "{case:?}"
            );
        }
    }
}

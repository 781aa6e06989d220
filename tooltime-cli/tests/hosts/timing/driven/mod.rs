//! The scenes that a [`Driver`](testkit::hosts::Driver) plays: the same two in Copilot CLI, OpenCode and Gemini CLI.
//!
//! On a busy machine these hosts can take seconds between two steps. So a true time here is a range, which
//! [`moments`] widens by just as much as the host was slow, and no scene gets a second attempt.

pub(super) mod hosts;
mod moments;
pub(super) mod scenes;
mod witness;

use testkit::hosts::isolated;

use self::hosts::DrivenHost;
use self::witness::Witness;
use super::truth::TrueTask;
use super::{fixture_to_record, judge, recording};

pub(super) fn play(
    host: &'static DrivenHost,
    name: &str,
    scene: fn(&mut Witness) -> Vec<TrueTask>,
) {
    isolated(|| {
        let mut witness = Witness::new(host);
        let truth = scene(&mut witness);
        if let Some(fixture) = fixture_to_record(host.fixtures, name) {
            recording::driven::save(&witness.driver, &truth, &fixture);
        }
        let faults = judge::faults(&truth, &witness.driver.history());
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    });
}

//! The randomised holdout.

use sha2::{Digest, Sha256};
use tooltime_core::{Arm, Id};

/// The arm of a session, or `None` when there is no holdout.
///
/// The whole session gets one arm, since guidance lingers in a conversation. Raising the percentage
/// only ever moves sessions into the holdout.
pub fn arm(session: &Id, holdout_percent: u8) -> Option<Arm> {
    let hash = Sha256::digest(session.as_str());
    let percentile = u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]) % 100;
    (holdout_percent > 0).then_some(if percentile < holdout_percent.into() {
        Arm::Holdout
    } else {
        Arm::Guided
    })
}

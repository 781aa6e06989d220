//! What each host's history records. Tooltime must get that right, and may mark the rest as unclear or bounded.

use testkit::hosts::{self, Program};

pub(crate) struct DrivenHost {
    pub program: &'static dyn Program,
    /// Its folder in `fixtures/hosts`.
    pub fixtures: &'static str,
    /// When an approval was asked for, and when it was given.
    pub records_approvals: bool,
    /// When a command began to run, from which a long enough approval follows.
    pub records_starts: bool,
    /// When each call ended, not just the last of a response's calls.
    pub records_each_end: bool,
    /// When a request's last attempt began. Otherwise its turn takes in the failed ones.
    pub records_last_attempt: bool,
    /// When the model's reasoning ended.
    pub records_thinking: bool,
    /// The tokens of a response whose call was then interrupted.
    pub records_interrupted_usage: bool,
}

pub(crate) const COPILOT: DrivenHost = DrivenHost {
    program: hosts::COPILOT,
    fixtures: "copilot",
    records_approvals: true,
    records_starts: true,
    records_each_end: true,
    records_last_attempt: true,
    records_thinking: false,
    records_interrupted_usage: true,
};

pub(crate) const GEMINI: DrivenHost = DrivenHost {
    program: hosts::GEMINI,
    fixtures: "gemini",
    records_approvals: false,
    records_starts: false,
    records_each_end: false,
    records_last_attempt: false,
    records_thinking: false,
    records_interrupted_usage: true,
};

pub(crate) const OPENCODE: DrivenHost = DrivenHost {
    program: hosts::OPENCODE,
    fixtures: "opencode",
    records_approvals: false,
    records_starts: true,
    records_each_end: true,
    records_last_attempt: false,
    records_thinking: true,
    records_interrupted_usage: false,
};

pub(crate) const OPENCODE_1_18: DrivenHost = DrivenHost {
    program: hosts::OPENCODE_1_18,
    fixtures: "opencode-1.18",
    ..OPENCODE
};

pub(crate) const OPENCODE_2: DrivenHost = DrivenHost {
    program: hosts::OPENCODE_2,
    fixtures: "opencode2",
    records_last_attempt: true,
    // With this API, it ends the reasoning only when the whole response is over.
    records_thinking: false,
    records_interrupted_usage: true,
    ..OPENCODE
};

//! The fixed Guidance Rules, and how a project's findings choose among them.
//!
//! Findings only select rules. Every word that reaches a model is a constant.
//!
//! ```
//! use tooltime_guidance::{Limits, Policy};
//!
//! // With no findings yet, Baseline Guidance fills the prompt.
//! let policy = Policy::select(&[], &Limits::default()).unwrap();
//! assert_eq!(policy.rules.len(), 3);
//! assert!(policy.text.chars().count() <= 500);
//! ```

mod holdout;
mod policy;
mod rules;

pub use holdout::arm;
pub use policy::{Limits, Policy, Promotion};

//! Runs an agent on one task, again and again, in throwaway clones. `tooltime-analysis` judges the runs.
//!
//! A [`Plan`] says what to run. A [`Site`] is the temporary folder that holds every clone, and a [`Runner`] makes one
//! run at a time there. The user's checkout and settings are only read.
//!
//! It serves Tooltime's own program, and its items may change in any release.

mod checkout;
mod clone;
mod error;
mod git;
mod past;
mod paths;
mod plan;
mod process;
mod runner;
mod site;
mod stage;
mod transcripts;

pub use self::checkout::{Checkout, Commit};
pub use self::error::{Error, Said};
pub use self::past::PastTask;
pub use self::plan::{Plan, SetUp};
pub use self::runner::{Phase, Rehearsal, Runner};
pub use self::site::{Site, clear_away};

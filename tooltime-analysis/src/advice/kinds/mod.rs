//! One kind of change a module.

pub(crate) mod command;
pub(crate) mod guidance;
pub(crate) mod hook;
pub(crate) mod model;
pub(crate) mod notify;
pub(crate) mod permission;
pub(crate) mod undo;

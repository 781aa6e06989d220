//! The table of programs. A new runner is one row, and its name becomes its label.
//!
//! Labels are stored, so a name is never taken out. A subcommand with no row falls to its program's
//! row, and a program with no row of its own is a mutating command.

#[rustfmt::skip] mod compiled;
#[rustfmt::skip] mod javascript;
#[rustfmt::skip] mod scripting;
#[rustfmt::skip] mod services;
#[rustfmt::skip] mod system;
#[rustfmt::skip] mod version_control;

use super::row::Row;

pub(super) static TABLES: &[&[Row]] = &[
    system::ROWS,
    version_control::ROWS,
    services::ROWS,
    javascript::ROWS,
    scripting::ROWS,
    compiled::ROWS,
];

mod prelude {
    pub(super) use crate::classify::kind::Kind::*;
    pub(super) use crate::classify::row::{Paths, Role, Row, cmdlet, does, formats, row};
    pub(super) use crate::classify::writers;
    pub(super) use crate::shell::Dialect;
}

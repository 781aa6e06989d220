//! Replacing small files: other programs' settings, the config, and Tooltime's own notes.

mod draft;
mod error;
mod snapshot;

pub(crate) use self::draft::{Draft, create_private_folder};
pub use self::error::Error;
pub(crate) use self::error::{At, Problem};
pub(crate) use self::snapshot::{File, missing_folders};

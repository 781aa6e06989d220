//! Decides what a call does from its tool's name and its input.
//!
//! Whatever is unknown or cannot be parsed counts as mutating, since a change that passes as harmless
//! would make honest work look like a repeat.

mod args;
mod catalogue;
mod command;
mod effect;
mod filter;
mod flags;
mod grammar;
mod kind;
mod label;
mod place;
mod powershell;
mod programs;
mod reach;
mod row;
mod script;
mod script_name;
mod settings;
mod sql;
mod step;
mod sum;
mod tool;
mod writers;

pub use self::label::Label;
pub use self::place::Place;
pub use self::script::{is_name_of_a_wait, script_of};
use crate::shell::Dialect;
use crate::{CallEvidence, Family, Input, Key, Operation, Scope};

/// What a call does, in fixed terms.
#[derive(Clone, Copy, Debug)]
pub struct Classification {
    /// Tool Family.
    pub family: Family,
    /// Tool Operation.
    pub operation: Operation,
    /// Tool Scope, where the call has a target.
    pub scope: Option<Scope>,
    /// Whether it may change something.
    pub mutates: bool,
    /// For a shell call, the kind of command.
    pub label: Option<Label>,
    pub(crate) asks_user: bool,
    pub(crate) evidence: CallEvidence,
}

impl Classification {
    fn new(family: Family, operation: Operation, mutates: bool) -> Self {
        let evidence = CallEvidence::default();
        Self {
            family,
            operation,
            scope: None,
            mutates,
            label: None,
            asks_user: false,
            evidence,
        }
    }
}

/// Classifies one call. The [`Recorder`](crate::Recorder) does this for every call that it is given.
///
/// ```
/// use tooltime_core::{Input, Key, Place, Scope, classify};
///
/// let place = Place::new("/home/dev/shop").home("/home/dev");
/// let call = classify("bash", &Input::command("cd ~ && rg cart"), &place, &Key::new([0; 32]));
/// assert_eq!((call.scope, call.mutates), (Some(Scope::Root), false));
/// ```
pub fn classify(tool: &str, input: &Input<'_>, place: &Place, key: &Key) -> Classification {
    let digester = key.digester();
    match tool {
        "bash" => command::classify(input, Dialect::Posix, place, digester),
        "powershell" => command::classify(input, Dialect::PowerShell, place, digester),
        _ => tool::classify(tool, input, place, digester),
    }
}

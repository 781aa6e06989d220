//! One row of the table of programs.

use super::args::Args;
use super::kind::Kind;
use crate::shell::Dialect;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Does(Kind),
    /// Runs the command that follows its own operands. It never lends that command its label.
    Prefix {
        operands: usize,
    },
    /// Runs a command in the container that its first operand names.
    Container,
    /// Runs a file, which is known only if it is an installed tool.
    Interpreter,
    /// Names a member of a workspace, and goes on as its program would.
    Member,
    /// Runs the command that follows, and lends an unknown one its label.
    Launcher,
    /// Runs a command on what it reads.
    Xargs,
    /// Runs one of the project's scripts, and passes on the other arguments.
    Script,
    /// Runs each operand as one of the project's targets.
    Targets,
    /// Runs the text given with `-c`.
    Shell(Dialect),
    ChangeDirectory,
}

/// Which operands are paths.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Paths {
    All,
    /// None, as it works on the current directory.
    None,
    /// None, as it works on its standard input.
    Stdin,
    /// All but the pattern, which comes first unless one of these flags gives it.
    AfterPattern(&'static str),
    /// Those before the first flag, and each `-exec` runs a command.
    Find,
    /// All, and it writes to them.
    Written,
    /// It searches an index of the whole disk.
    Disk,
}

/// How flags are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// `-abc` is three flags.
    Clustered,
    /// `-abc` is one.
    Long,
    /// `-abc` is one, in any case and perhaps cut short.
    Cmdlet,
}

/// Flags are listed without their dashes, separated by spaces.
#[derive(Clone, Copy)]
pub(super) struct Row {
    /// Commands separated by `, `, each with its own label. `a|b` are two spellings of one word, and a
    /// command that starts with `~` shares the leading words of the one before it.
    pub names: &'static str,
    pub role: Role,
    pub paths: Paths,
    pub takes: &'static str,
    pub writes: &'static str,
    pub outputs: &'static str,
    pub moves: &'static str,
    pub narrows: &'static str,
    pub unless: Option<(&'static str, Kind)>,
    pub writes_if: Option<fn(&Args<'_>) -> bool>,
    pub targets: &'static str,
    pub bare: Kind,
    pub style: Style,
}

pub(super) const fn row(role: Role, names: &'static str) -> Row {
    Row {
        names,
        role,
        paths: Paths::All,
        takes: "",
        writes: "",
        outputs: "",
        moves: "",
        narrows: "",
        unless: None,
        writes_if: None,
        targets: "",
        bare: Kind::Command,
        style: Style::Clustered,
    }
}

pub(super) const fn does(kind: Kind, names: &'static str) -> Row {
    row(Role::Does(kind), names)
}

pub(super) const fn cmdlet(kind: Kind, names: &'static str) -> Row {
    Row {
        style: Style::Cmdlet,
        ..does(kind, names)
    }
}

/// A formatter that rewrites files unless one of these flags makes it a check.
pub(super) const fn formats(names: &'static str, check_flags: &'static str) -> Row {
    does(Kind::Write, names).unless(check_flags, Kind::Check)
}

impl Row {
    pub(super) const fn paths(self, paths: Paths) -> Self {
        Self { paths, ..self }
    }

    /// Flags that take a value, which is then no operand.
    pub(super) const fn takes(self, takes: &'static str) -> Self {
        Self { takes, ..self }
    }

    /// Flags that make it mutate.
    pub(super) const fn writes(self, writes: &'static str) -> Self {
        Self { writes, ..self }
    }

    /// Flags whose value is a path that it writes.
    pub(super) const fn outputs(self, outputs: &'static str) -> Self {
        Self { outputs, ..self }
    }

    /// Flags whose value is the directory that it works in.
    pub(super) const fn moves(self, moves: &'static str) -> Self {
        Self { moves, ..self }
    }

    /// Flags that choose some of the tests.
    pub(super) const fn narrows(self, narrows: &'static str) -> Self {
        Self { narrows, ..self }
    }

    /// Flags whose values are more targets.
    pub(super) const fn targets(self, targets: &'static str) -> Self {
        Self { targets, ..self }
    }

    /// What it does when it is given no target.
    pub(super) const fn bare(self, bare: Kind) -> Self {
        Self { bare, ..self }
    }

    /// Flags that make it do something else.
    pub(super) const fn unless(self, flags: &'static str, kind: Kind) -> Self {
        Self {
            unless: Some((flags, kind)),
            ..self
        }
    }

    /// A test for mutation that flags alone cannot express.
    pub(super) const fn writes_if(self, test: fn(&Args<'_>) -> bool) -> Self {
        Self {
            writes_if: Some(test),
            ..self
        }
    }

    /// `-abc` is one flag, not three.
    pub(super) const fn long_flags(self) -> Self {
        Self {
            style: Style::Long,
            ..self
        }
    }
}

//! What the flags and variables of any test runner or checker say, whatever its row lists.

use super::flags::has_flag;
use crate::words::{listed, mentions};

/// Words that ask for snapshots to be rewritten or faults to be fixed.
pub(super) const WRITING: &str = "update updates bless overwrite record regen regenerate rewrite fix autofix autocorrect accept \
                       approve apply write golden promote init generate clear";
const NARROWING_VARIABLES: &str =
    "test tests file files filter pkg package args pattern spec run name k t";
/// Variables that change how a suite prints or where it caches, and not what it tests.
const NEUTRAL_VARIABLES: &str = "ci color colors term log backtrace debug verbose cache gocache gomodcache tmpdir \
                                 pythonpath pythonunbuffered";
/// Flags that change how a suite prints, caches or stops. Any other may make a different suite of it.
const NEUTRAL_FLAGS: &str = "q quiet s silent v vv vvv verbose verbosity V color colors colour no-color no-colors no-ansi \
                             tb r a A l showlocals no-header no-summary disable-warnings durations capture nocapture \
                             no-capture show-output json format message-format reporter reporters logger console plain \
                             stacktrace info output-on-failure trace log-level loglevel progress no-progress testdox B \
                             batch-mode ntp nologo x exitfirst maxfail bail failfast fail-fast no-fail-fast continue \
                             timeout testTimeout forceExit ci run watch watchAll no-watch passWithNoTests y yes locked \
                             frozen offline no-sync no-daemon no-cache no-build no-restore no-coverage no-cov rm T i t it";
/// Flags that make a test runner list its tests, and run none.
pub(super) const LISTING_FLAGS: &str =
    "collect-only co list listTests list-tests show-only dry-run";
/// Operands that stand for every test.
const WHOLE_SUITE: &[&str] = &[
    ".", "./...", "...", "//...", "test", "tests", "spec", "src", "all", "run",
];

/// Splits `NAME=value`.
pub(super) fn assignment(word: &str) -> Option<(&str, &str)> {
    let length = word
        .bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
        .count();
    let (name, rest) = word.split_at(length);
    Some((name, rest.strip_prefix('=').filter(|_| !name.is_empty())?))
}

/// Whether a variable asks for writing, as `TRYBUILD=overwrite` does.
pub(super) fn variable_writes((name, value): (&str, &str)) -> bool {
    let value_asks = listed(WRITING, value)
        || value == "-u"
        || value.starts_with('-') && mentions(value, WRITING);
    value_asks || mentions(name, WRITING) && !is_off(value)
}

/// The same for a flag, such as `-update-golden` or `-Dsnapshot.update=true`.
pub(super) fn flag_writes((name, value): (&str, Option<&str>)) -> bool {
    let name = match name.strip_prefix(['D', 'P']) {
        Some("") => value.unwrap_or_default(),
        property => property.unwrap_or(name),
    };
    name.len() > 2
        && mentions(name, WRITING)
        && !mentions(name, "no dry")
        && !value.is_some_and(is_off)
}

pub(super) fn sets_up(subcommand: &str) -> bool {
    listed(
        "init clean bootstrap generate migrate install fix autocorrect",
        subcommand,
    )
}

pub(super) fn is_off(value: &str) -> bool {
    listed("0 false no none off", value)
}

pub(super) fn variable_narrows(name: &str) -> bool {
    mentions(name, NARROWING_VARIABLES)
}

pub(super) fn variable_makes_variant(name: &str) -> bool {
    !mentions(name, NEUTRAL_VARIABLES)
}

pub(super) fn flag_makes_variant(flag: (&str, Option<&str>)) -> bool {
    // The first is how Go is told not to answer from its cache, and the second how pytest is told to keep none.
    !matches!(flag, ("count", Some("1")) | ("p", Some("no:cacheprovider")))
        && !has_flag(NEUTRAL_FLAGS, flag.0)
}

/// `python3.12` runs another suite than `python3.13`, and so does the `pytest` of another environment.
pub(super) fn program_makes_variant(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, minor)| minor.parse::<u8>().is_ok())
        || path
            .rsplit_once('/')
            .is_some_and(|(folder, _)| folder.ends_with("/bin"))
}

/// The tests beside the source are others than those that a runner finds by itself.
pub(super) fn is_source_folder(operand: &str) -> bool {
    operand.trim_start_matches("./").trim_end_matches('/') == "src"
}

pub(super) fn operand_narrows(operand: &str) -> bool {
    let path = operand.trim_end_matches('/');
    let is_whole = WHOLE_SUITE.contains(&path)
        || path
            .strip_prefix("./")
            .is_some_and(|path| WHOLE_SUITE.contains(&path));
    let is_solution = [".sln", ".slnx"]
        .iter()
        .any(|suffix| path.ends_with(suffix));
    // A number is the value of a flag that the row does not list.
    !is_whole && !is_solution && path.parse::<f64>().is_err()
}

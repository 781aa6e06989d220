//! Programs that read or write according to more than their flags.

use super::args::Args;
use super::sql;
use crate::words::{listed, mentions};

/// `git remote`, `hostname` and their like only read when they are given nothing.
pub(super) fn has_operand(args: &Args<'_>) -> bool {
    !args.operands.is_empty()
}

/// `uniq IN OUT`, `git config KEY VALUE`.
pub(super) fn has_second_operand(args: &Args<'_>) -> bool {
    args.operands.len() > 1
}

/// Only the usual files that set up an environment are harmless to `source`.
pub(super) fn source(args: &Args<'_>) -> bool {
    let file = args.operands.first().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
    !(file.starts_with("activate")
        || file.starts_with(".env")
        || listed("env nvm.sh .bashrc .zshrc .profile .bash_profile", file))
}

pub(super) fn git_branch_or_tag(args: &Args<'_>) -> bool {
    has_operand(args) && !args.has("l list contains no-contains merged no-merged points-at verify")
}

pub(super) fn sed(args: &Args<'_>) -> bool {
    let inline = args.operands.first().filter(|_| !args.has("e expression"));
    args.values("e expression").chain(inline.copied()).any(|script| sed_script_writes(script.as_bytes()))
}

/// Looks for the commands `w` and `e`, and for the same letters as flags of `s`.
fn sed_script_writes(script: &[u8]) -> bool {
    let mut bytes = script.iter().copied().peekable();
    let skip_to = |bytes: &mut dyn Iterator<Item = u8>, end: u8| {
        while let Some(byte) = bytes.next().filter(|&byte| byte != end) {
            if byte == b'\\' {
                bytes.next();
            }
        }
    };
    while let Some(byte) = bytes.next() {
        match byte {
            b'w' | b'W' | b'e' => return true,
            b'/' => skip_to(&mut bytes, b'/'),
            b'\\' | b's' | b'y' => {
                let Some(delimiter) = bytes.next() else { break };
                (0..if byte == b'\\' { 1 } else { 2 }).for_each(|_| skip_to(&mut bytes, delimiter));
                while bytes.next_if(|flag| b"giIpmM".contains(flag)).is_some() {}
            }
            b'a' | b'i' | b'c' | b'#' => skip_to(&mut bytes, b'\n'),
            // A shell variable, as in `${start},${end}p`.
            b'$' if bytes.peek() == Some(&b'{') => skip_to(&mut bytes, b'}'),
            b'$' => while bytes.next_if(|byte| byte.is_ascii_alphabetic() || *byte == b'_').is_some() {},
            _ => {}
        }
    }
    false
}

pub(super) fn awk(args: &Args<'_>) -> bool {
    let Some(program) = args.operands.first() else { return false };
    let code = program.split('"').step_by(2).collect::<String>().replace("||", "");
    let redirects = |after_print: &str| {
        after_print.split([';', '}', '\n']).next().is_some_and(|rest| rest.contains(['>', '|']))
    };
    code.contains("system")
        || code.contains("getline") && code.contains('|')
        || code.split("print").skip(1).any(redirects)
}

fn changes_by_method(args: &Args<'_>, flags: &str) -> Option<bool> {
    args.values(flags).last().map(|method| !listed("get head options", method))
}

pub(super) fn curl(args: &Args<'_>) -> bool {
    let posts = args.has("d data data-raw data-binary data-urlencode data-ascii json") && !args.has("G get");
    changes_by_method(args, "X request").unwrap_or(posts)
}

/// It saves a file in the current directory unless told where else.
pub(super) fn wget(args: &Args<'_>) -> bool {
    changes_by_method(args, "method") == Some(true) || !args.has("O output-document spider")
}

pub(super) fn httpie(args: &Args<'_>) -> bool {
    let sends_field =
        |item: &&str| !item.contains("://") && !item.contains("==") && item.contains(['=', '@']);
    args.stdin.is_some()
        || args.operands.iter().any(|item| listed("post put patch delete", item) || sends_field(item))
}

pub(super) fn powershell_request(args: &Args<'_>) -> bool {
    changes_by_method(args, "Method method") == Some(true)
}

pub(super) fn gh_api(args: &Args<'_>) -> bool {
    const FIELDS: &str = "f F field raw-field";
    if args.operands.first() == Some(&"graphql") {
        return args.has("input")
            || args.values(FIELDS).any(|field| {
                mentions(field, "mutation") || field.contains("=@") || field.starts_with("query=$")
            });
    }
    changes_by_method(args, "X method").unwrap_or(args.has(FIELDS) || args.has("input"))
}

/// A statement that cannot be seen may be anything.
fn statements_write<'a>(statements: impl Iterator<Item = &'a str>) -> bool {
    statements.map(sql::only_reads).reduce(|a, b| a && b) != Some(true)
}

pub(super) fn psql(args: &Args<'_>) -> bool {
    !args.has("l list") && statements_write(args.values("c command").chain(args.stdin))
}

pub(super) fn mysql(args: &Args<'_>) -> bool {
    statements_write(args.values("e execute q query").chain(args.stdin))
}

pub(super) fn sqlite(args: &Args<'_>) -> bool {
    statements_write(args.operands.iter().copied().skip(1).chain(args.values("c cmd")).chain(args.stdin))
}

pub(super) fn redis(args: &Args<'_>) -> bool {
    const READS: &str = "get mget keys scan exists ttl type info ping dbsize hget hgetall hkeys lrange llen smembers \
                         scard zrange zcard xrange xlen strlen";
    !args.operands.first().is_some_and(|command| listed(READS, command))
}

pub(super) fn mongo(args: &Args<'_>) -> bool {
    const READS: &str = "find findOne count countDocuments estimatedDocumentCount distinct limit sort skip toArray \
                         pretty printjson print getCollectionNames getCollection getIndexes stats ObjectId ISODate";
    let only_reads = |code: &str| {
        let callees = code
            .rsplit('(')
            .skip(1)
            .filter_map(|before| before.rsplit(|c: char| !c.is_alphanumeric()).next());
        callees.into_iter().all(|callee| listed(READS, callee))
    };
    !args.values("eval").next().is_some_and(only_reads)
}

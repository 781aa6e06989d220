//! Source Intent: whether a prompt asks, in so many words, for one source.

use crate::Intent;
use crate::words::listed;

/// A request stands near the start. Beyond this a prompt is pasted material.
const MAX_EXAMINED: usize = 4096;
/// How many words may lie between a verb and its source, as in "look the limits up online".
const MAX_GAP: usize = 6;

const NEGATIONS: &str = "not no never without don't dont don’t avoid skip cannot can't can’t shouldn't shouldn’t \
                         needn't won't stop instead rather";
const DETERMINERS: &str =
    "the our my this your production prod staging local live dev postgres sql sqlite mysql";
/// Words that may follow a source. Any other turns it into a modifier: "the database schema", "the web app".
const FOLLOWERS: &str = "for to and or about if whether on how what which why when where who is are do does did first \
                         please directly with using that we i you it again now then so before only";

struct Request {
    intent: Intent,
    sources: &'static str,
    /// Verbs whose object is the source: "search the web".
    verbs: &'static str,
    /// Words that ask for a lookup in it: "find it on the web".
    lookups: &'static str,
}

const REQUESTS: &[Request] = &[
    Request {
        intent: Intent::Web,
        sources: "web internet",
        verbs: "search searching browse browsing check use consult",
        lookups: "search searching look find check research verify read",
    },
    Request {
        intent: Intent::Database,
        sources: "database db postgres postgresql mysql sqlite",
        verbs: "query querying check search inspect ask consult",
        lookups: "look find check count many query search",
    },
    Request {
        intent: Intent::Repository,
        sources: "codebase repo repository",
        verbs: "search searching grep scan explore check",
        lookups: "where look find search grep locate which",
    },
];

pub(crate) fn source_intent(prompt: &str) -> Option<Intent> {
    let end = (0..=prompt.len().min(MAX_EXAMINED)).rfind(|&end| prompt.is_char_boundary(end))?;
    let mut found = None;
    let mut clause = Vec::new();
    // Text between backticks is code.
    let tokens =
        prompt[..end].split('`').step_by(2).flat_map(|prose| prose.split_inclusive(char::is_whitespace));
    for token in tokens.chain(["."]) {
        // URLs, paths and identifiers keep their inner punctuation, so they match no word.
        let word = token.trim_matches(|c: char| !c.is_alphanumeric() && !"/_-$@".contains(c));
        if !word.is_empty() {
            clause.push(word);
        }
        let ends_clause = token.ends_with('\n') || token.trim_end().ends_with(['.', ',', ';', ':', '!', '?']);
        if ends_clause || word.eq_ignore_ascii_case("but") {
            for intent in (0..clause.len()).filter_map(|index| requested_at(&clause, index)) {
                if found.replace(intent).is_some_and(|earlier| earlier != intent) {
                    return None;
                }
            }
            clause.clear();
        }
    }
    found
}

fn requested_at(clause: &[&str], index: usize) -> Option<Intent> {
    let (before, word) = (&clause[..index], clause[index]);
    let stands_alone = || clause.get(index + 1).is_none_or(|next| listed(FOLLOWERS, next));
    let recently = |words: &[&str], list| words.iter().rev().take(MAX_GAP).any(|word| listed(list, word));
    let follows = |words: &[&str], list| words.last().is_some_and(|word| listed(list, word));

    let intent = if word.eq_ignore_ascii_case("online") {
        (recently(before, REQUESTS[0].lookups) && !follows(before, "is are it's be goes") && stands_alone())
            .then_some(Intent::Web)?
    } else if word.eq_ignore_ascii_case("google") {
        let imperative = before.is_empty() || follows(before, "please you just then");
        (imperative
            && clause.get(index + 1).is_some_and(|next| listed("it for the how what this that", next)))
        .then_some(Intent::Web)?
    } else if word.eq_ignore_ascii_case("search") {
        let asked = follows(before, "web") && recently(&before[..index - 1], "do use run try perform");
        (asked && stands_alone()).then_some(Intent::Web)?
    } else {
        let request = REQUESTS.iter().find(|request| listed(request.sources, word))?;
        let lead = &before[..before.iter().rposition(|word| !listed(DETERMINERS, word))? + 1];
        let located = follows(lead, "in on from across through against") && recently(lead, request.lookups);
        ((follows(lead, request.verbs) || located) && stands_alone()).then_some(request.intent)?
    };
    (!before.iter().any(|word| listed(NEGATIONS, word))).then_some(intent)
}

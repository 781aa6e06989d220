//! Source Intent: whether a prompt asks, in so many words, for one source.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::Intent;
use crate::words::listed;

/// A request stands near the start. Beyond this a prompt is pasted material.
const MAX_EXAMINED: usize = 4096;
/// How many words may lie between a verb and its source, as in "look the limits up online".
const MAX_GAP: usize = 6;

const NEGATIONS: &str = "not no never without don't dont don’t avoid skip cannot can't can’t shouldn't shouldn’t \
                         needn't won't stop instead rather";
/// Words that may come before a request's verb.
const OPENERS: &str = "please kindly can could would you i we i'd i’d need want like to should must first then and also just now so \
                       ok quickly maybe try let's let’s go ahead tell show me how";
const DETERMINERS: &str =
    "the our my this your production prod staging local live dev postgres sql sqlite mysql";
/// Words that may follow a source. Any other turns it into a modifier: "the database schema", "the web app".
const FOLLOWERS: &str = "for to and or about if whether on how what which why when where who is are do does did first \
                         please directly with using that we i you it again now then so before only docs documentation";

struct Phrasing {
    intent: Intent,
    sources: &'static str,
    /// Verbs whose object is the source: "search the web".
    verbs: &'static str,
    /// Words that ask for a lookup in it: "find it on the web".
    lookups: &'static str,
}

const PHRASINGS: &[Phrasing] = &[
    Phrasing {
        intent: Intent::Web,
        sources: "web internet",
        verbs: "search searching browse browsing check use consult",
        lookups: "search searching look find check research verify read",
    },
    Phrasing {
        intent: Intent::Database,
        sources: "database db postgres postgresql mysql sqlite",
        verbs: "query querying check search inspect ask consult",
        lookups: "look find check count many query search",
    },
    Phrasing {
        intent: Intent::Repository,
        sources: "codebase repo repository",
        verbs: "search searching grep scan explore check",
        lookups: "where look find search grep locate which",
    },
    Phrasing {
        intent: Intent::Repository,
        sources: "code project",
        verbs: "search grep",
        lookups: "where search grep",
    },
];

/// Lookups that are named as things: "do a web search".
const ACTS: &[(&str, &str, Intent)] = &[
    ("web", "search", Intent::Web),
    ("sql database db", "query", Intent::Database),
];

/// The words that a request can end on. Any other is passed over at once.
static LAST_WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let lists = PHRASINGS
        .iter()
        .map(|request| request.sources)
        .chain(ACTS.iter().map(|act| act.1));
    lists
        .flat_map(|list| list.split(' '))
        .chain(["online", "google"])
        .collect()
});

static SOURCES: LazyLock<Vec<Finder<'_>>> = LazyLock::new(|| {
    let sources = PHRASINGS
        .iter()
        .flat_map(|request| request.sources.split(' '));
    sources
        .chain(["online", "google", "sql"])
        .map(Finder::new)
        .collect()
});

pub(crate) fn source_intent(prompt: &str) -> Option<Intent> {
    let end = (0..=prompt.len().min(MAX_EXAMINED)).rfind(|&end| prompt.is_char_boundary(end))?;
    let lowered = prompt[..end].to_ascii_lowercase();
    // Most prompts name no source, and need not be read word by word.
    SOURCES
        .iter()
        .find(|source| source.find(lowered.as_bytes()).is_some())?;
    let mut found = None;
    let mut clause = Vec::new();
    // Text between backticks is code.
    let tokens = prompt[..end]
        .split('`')
        .step_by(2)
        .flat_map(|prose| prose.split_inclusive(char::is_whitespace));
    for token in tokens.chain(["."]) {
        // URLs, paths and identifiers keep their inner punctuation, so they match no word.
        let word = token.trim_matches(|c: char| !c.is_alphanumeric() && !"/_-$@".contains(c));
        if !word.is_empty() {
            clause.push(word);
        }
        let ends_clause =
            token.ends_with('\n') || token.trim_end().ends_with(['.', ',', ';', ':', '!', '?']);
        if ends_clause || word.eq_ignore_ascii_case("but") {
            for intent in (0..clause.len()).filter_map(|index| requested_at(&clause, index)) {
                if found
                    .replace(intent)
                    .is_some_and(|earlier| earlier != intent)
                {
                    return None;
                }
            }
            clause.clear();
        }
    }
    found
}

fn requested_at(clause: &[&str], index: usize) -> Option<Intent> {
    let (before, word, next) = (&clause[..index], clause[index], clause.get(index + 1));
    if !LAST_WORDS
        .iter()
        .any(|last| last.eq_ignore_ascii_case(word))
    {
        return None;
    }
    let stands_alone = || next.is_none_or(|next| listed(FOLLOWERS, next));
    let follows = |words: &[&str], list| words.last().is_some_and(|word| listed(list, word));
    // Whether one of the last few words is such a verb, and is meant for the agent.
    let asks = |words: &[&str], verbs, gap| {
        (0..words.len())
            .rev()
            .take(gap)
            .any(|at| listed(verbs, words[at]) && addresses_agent(&words[..at]))
    };

    if word.eq_ignore_ascii_case("online") {
        let is_state = follows(before, "is are it's be goes stays")
            || before.iter().any(|word| listed("why that if", word));
        (asks(before, PHRASINGS[0].lookups, MAX_GAP) && !is_state && stands_alone())
            .then_some(Intent::Web)
    } else if word.eq_ignore_ascii_case("google") {
        let has_object = next.is_some_and(|next| listed("it for the how what this that", next));
        (has_object && addresses_agent(before)).then_some(Intent::Web)
    } else if let Some(&(.., intent)) = ACTS
        .iter()
        .find(|act| listed(act.1, word) && follows(before, act.0))
    {
        (asks(&before[..index - 1], "do use run try perform", 3) && stands_alone())
            .then_some(intent)
    } else {
        let request = PHRASINGS
            .iter()
            .find(|request| listed(request.sources, word))?;
        let lead = &before[..before.iter().rposition(|word| !listed(DETERMINERS, word))? + 1];
        let located = follows(lead, "in on from across through against")
            && asks(lead, request.lookups, MAX_GAP);
        ((asks(lead, request.verbs, 1) || located) && stands_alone()).then_some(request.intent)
    }
}

/// Whether a verb after these words is a request, and no account of what some code does or should do.
fn addresses_agent(before: &[&str]) -> bool {
    let Some(last) = before.iter().rposition(|word| !listed(OPENERS, word)) else {
        return true;
    };
    let is_joined = before
        .get(last + 1)
        .is_some_and(|word| listed("and then", word));
    is_joined
        && !before[..=last]
            .iter()
            .any(|word| listed(NEGATIONS, word) || listed("to that should must will", word))
}

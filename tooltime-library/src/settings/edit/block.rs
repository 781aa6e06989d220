//! Adding lines to a marked block and taking them out. A new block goes at the end of the file.

use tooltime_agents::settings::read::split_mark;

use super::line_end;
use crate::file::Problem;
use crate::settings::block::{Block, Markers};

/// The text with one more entry.
pub(super) fn add(text: &str, markers: Markers, entry: &str) -> Result<String, Problem> {
    let (mark, body) = split_mark(text);
    let Markers { begin, end, bullet } = markers;
    if let Some(block) = markers.find(body)? {
        let (head, tail) = body.split_at(block.end.start);
        let eol = line_end(&body[block.begin]);
        return Ok(format!("{mark}{head}{bullet}{entry}{eol}{tail}"));
    }
    let eol = line_end(body);
    let block = format!("{begin}{eol}{bullet}{entry}{eol}{end}");
    // The file ends as it did before, with a line end or without, which is how `remove` knows.
    let longer = if body.is_empty() {
        format!("{mark}{block}{eol}")
    } else if body.ends_with('\n') {
        format!("{text}{eol}{block}{eol}")
    } else {
        format!("{text}{eol}{eol}{block}")
    };
    match markers.find(split_mark(&longer).1)? {
        Some(_) => Ok(longer),
        None => Err(Problem::OpenFence),
    }
}

/// The text without the last entry that is wanted, if there is one. A block that is left empty goes too.
pub(super) fn remove(
    text: &str,
    markers: Markers,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Option<String>, Problem> {
    let (mark, body) = split_mark(text);
    let Some(block) = markers.find(body)? else {
        return Ok(None);
    };
    let Some(line) = block
        .lines
        .iter()
        .rfind(|&line| is_wanted(markers.entry(&body[line.clone()])))
    else {
        return Ok(None);
    };
    let has_more = block
        .lines
        .iter()
        .any(|other| other != line && !body[other.clone()].trim().is_empty());
    let (head, tail) = if has_more {
        (&body[..line.start], &body[line.end..])
    } else {
        around(body, &block)
    };
    Ok(Some(format!("{mark}{head}{tail}")))
}

/// The text before and after a block, less the line ends that came with it.
fn around<'a>(body: &'a str, block: &Block) -> (&'a str, &'a str) {
    let eol = line_end(&body[block.begin.clone()]);
    let mut head = &body[..block.begin.start];
    let tail = &body[block.end.end..];
    // The blank line above the block is then all that parts two paragraphs.
    if tail
        .lines()
        .next()
        .is_some_and(|line| !line.trim().is_empty())
    {
        return (head, tail);
    }
    if let Some(shorter) = head
        .strip_suffix(eol)
        .filter(|shorter| shorter.ends_with('\n'))
    {
        head = shorter;
    }
    if !body[block.end.clone()].ends_with('\n') {
        head = head.strip_suffix(eol).unwrap_or(head);
    }
    (head, tail)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const MARKERS: Markers = Markers::MARKDOWN;

    proptest! {
        #![proptest_config(testkit::seeded(512))]

        #[test]
        fn entries_come_out_in_any_order_and_leave_the_old_bytes(
            original in "\u{feff}?(# é|- a|\n|\r\n|\r| |\t){0,8}",
            order in Just(vec!["One.", "Two.", "Three."]).prop_shuffle(),
        ) {
            let mut text = original.clone();
            for entry in ["One.", "Two.", "Three."] {
                text = add(&text, MARKERS, entry).unwrap();
            }
            prop_assert!(text.starts_with(&original));
            prop_assert_eq!(MARKERS.entries(split_mark(&text).1).unwrap(), ["One.", "Two.", "Three."]);
            for entry in order {
                text = remove(&text, MARKERS, |it| it == entry).unwrap().unwrap();
            }
            prop_assert_eq!(text, original);
        }
    }
}

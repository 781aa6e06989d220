//! What a user typed, without what a host or an editor has put around it.

use super::content::texts;
use super::json::Json;

/// Of each text in a message. Anything longer is a paste that nobody searches by its end.
const MAX_BYTES: usize = 256 << 10;
/// Elements whose content the user did type: a slash command and its arguments.
const TYPED_ELEMENTS: [&str; 2] = ["command-name", "command-args"];
/// An editor's extension puts the open files before this.
const REQUEST_HEADING: &str = "## My request for ";

pub(crate) fn typed_text(content: Json<'_>) -> String {
    let blocks = texts(content).filter_map(|text| text.head(MAX_BYTES));
    let mut blocks = Vec::from_iter(blocks.map(|block| unwrapped(&block)));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

fn unwrapped(block: &str) -> String {
    let (mut rest, mut typed) = (block.trim(), Vec::new());
    while let Some((name, inside, after)) = hosts_element(rest) {
        if TYPED_ELEMENTS.contains(&name) {
            typed.push(inside.trim());
        }
        rest = after.trim_start();
    }
    let request = rest.split_once(REQUEST_HEADING);
    let request = request.and_then(|(_, heading_on)| heading_on.split_once('\n'));
    typed.push(request.map_or(rest, |(_, request)| request));
    typed.join(" ").trim().into()
}

/// The element that the text begins with, if its name is of two words as hosts' are, and what follows it.
fn hosts_element(text: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = text.strip_prefix('<')?.split_once('>')?;
    if !name.contains(['-', '_']) || name.contains(' ') {
        return None;
    }
    let (inside, after) = rest.split_once(&format!("</{name}>"))?;
    Some((name, inside, after))
}

#[cfg(test)]
mod tests {
    use super::unwrapped;

    #[test]
    fn only_what_the_user_wrote_is_left() {
        for (block, typed) in [
            (
                "<system-reminder>Be kind</system-reminder>\n Fix it",
                "Fix it",
            ),
            ("<ide_opened_file>cart.rs</ide_opened_file>", ""),
            (
                "<command-message>ship</command-message>\n<command-name>/ship</command-name>\n<command-args>cart</command-args>",
                "/ship cart",
            ),
            (
                "# Context\ncart.rs\n## My request for the agent:\nFix it\n",
                "Fix it",
            ),
            ("<div>a</div> is broken", "<div>a</div> is broken"),
            ("<my-button> is broken", "<my-button> is broken"),
        ] {
            assert_eq!(unwrapped(block), typed);
        }
    }
}

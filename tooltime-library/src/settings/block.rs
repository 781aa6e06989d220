//! Finding Tooltime's marked block in a text file.

use std::ops::Range;

use tooltime_agents::settings::{Form, ProjectFile};

use crate::file::Problem;

/// The two comments that a block stands between.
#[derive(Clone, Copy)]
pub(crate) struct Markers {
    pub begin: &'static str,
    pub end: &'static str,
    /// What stands before each entry.
    pub bullet: &'static str,
}

/// Byte ranges of whole lines, each with its line end.
pub(crate) struct Block {
    pub begin: Range<usize>,
    pub lines: Vec<Range<usize>>,
    pub end: Range<usize>,
}

impl Markers {
    pub(crate) const MARKDOWN: Self = Self {
        begin: "<!-- tooltime:begin -->",
        end: "<!-- tooltime:end -->",
        bullet: "- ",
    };
    /// For a file whose comments start with `#`.
    pub(crate) const HASH: Self = Self {
        begin: "# tooltime:begin",
        end: "# tooltime:end",
        bullet: "",
    };

    /// Those of a file's block. A list of rules has none.
    pub(crate) fn of(file: ProjectFile) -> Option<Self> {
        match file.form {
            Form::Page => Some(Self::MARKDOWN),
            Form::Retired(_) => Some(Self::HASH),
            Form::RuleList(_) => None,
        }
    }

    /// Markers in a code fence are an example, and do not count.
    pub(crate) fn find(self, text: &str) -> Result<Option<Block>, Problem> {
        let mut lines = Vec::new();
        let (mut begins, mut ends) = (Vec::new(), Vec::new());
        let mut offset = 0;
        let mut fence = None;
        for (index, line) in text.split_inclusive('\n').enumerate() {
            if let Some(opening) = fence {
                fence = (!closes_fence(line, opening)).then_some(opening);
            } else if let Some(opening) = opening_fence(line) {
                fence = Some(opening);
            } else if line.trim() == self.begin {
                begins.push(index);
            } else if line.trim() == self.end {
                ends.push(index);
            }
            lines.push(offset..offset + line.len());
            offset += line.len();
        }
        match (&begins[..], &ends[..]) {
            ([], []) => Ok(None),
            (&[begin], &[end]) if begin < end => Ok(Some(Block {
                begin: lines[begin].clone(),
                lines: lines[begin + 1..end].to_vec(),
                end: lines[end].clone(),
            })),
            _ => Err(Problem::BrokenBlock {
                begin: self.begin,
                end: self.end,
            }),
        }
    }

    /// What a line of the block says. A formatter may have given it another bullet.
    pub(crate) fn entry(self, line: &str) -> &str {
        if self.bullet.is_empty() {
            line.trim()
        } else {
            line.trim().trim_start_matches(['-', '*', '+']).trim()
        }
    }

    /// The most that a file can grow by for these entries, with a new block and CRLF line ends.
    pub(crate) fn most_bytes_for(self, entries: &[String]) -> usize {
        let lines = ["", "", self.begin, self.end].map(str::len).into_iter();
        let of_entries = entries.iter().map(|entry| self.bullet.len() + entry.len());
        lines
            .chain(of_entries)
            .map(|length| length + "\r\n".len())
            .sum()
    }

    /// What the block says, line by line.
    pub(crate) fn entries(self, text: &str) -> Result<Vec<&str>, Problem> {
        let lines = self
            .find(text)?
            .map(|block| block.lines)
            .unwrap_or_default();
        let entries = lines.into_iter().map(|line| self.entry(&text[line]));
        Ok(entries.filter(|entry| !entry.is_empty()).collect())
    }
}

/// The backticks or tildes with which a line opens a Markdown code fence, also as an item of a list.
fn opening_fence(line: &str) -> Option<&str> {
    let line = line
        .trim_start_matches(|letter: char| letter.is_ascii_digit() || " \t-*+.)".contains(letter));
    let sign = line
        .chars()
        .next()
        .filter(|sign| matches!(sign, '`' | '~'))?;
    let info = line.trim_start_matches(sign);
    let fence = &line[..line.len() - info.len()];
    let is_inline_code = sign == '`' && info.contains('`');
    (fence.len() >= 3 && !is_inline_code).then_some(fence)
}

fn closes_fence(line: &str, opening: &str) -> bool {
    line.trim()
        .strip_prefix(opening)
        .is_some_and(|rest| rest.chars().all(|sign| opening.starts_with(sign)))
}

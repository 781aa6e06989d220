//! Setting a value in a TOML file, with every other byte left as it is.
//!
//! As for JSON, the parser only says where things are. An editor that writes the whole file anew would change its
//! line ends, and the order of its dotted keys.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use tooltime_agents::settings::Segment;
use tooltime_agents::settings::read::{parse_toml, split_mark};

use super::line_end;
use super::values::{Values, name, wrong_type};
use crate::file::Problem;
use crate::settings::ledger::Was;

pub(super) struct Tables {
    mark: String,
    /// It ends with a line end, so that lines can come and go whole.
    body: String,
    /// Whether that last line end is missing in the file.
    ends_in_line: bool,
    scaffold: BTreeMap<String, Was>,
}

/// How a value is written.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// The top of the file.
    Root,
    /// A table under its own `[header]`.
    Header,
    /// A table in `{ braces }`.
    Inline,
    /// A table that is only named in other keys or headers, as `a` is in `a.b = 1` and in `[a.b]`.
    Implied,
    /// No table.
    Plain,
}

/// Where a value stands in the text.
struct Node {
    form: Form,
    /// The value, or the table's header.
    span: Range<usize>,
    /// Where a table's last `key = value` ends, if it has one.
    last_entry: Option<usize>,
}

impl Tables {
    pub(super) fn parse(text: &str, scaffold: BTreeMap<String, Was>) -> Result<Self, Problem> {
        let (mark, body) = split_mark(text);
        parse_toml(body)?;
        let ends_in_line = !body.is_empty() && !body.ends_with('\n');
        let missing = if ends_in_line { line_end(body) } else { "" };
        Ok(Self {
            mark: mark.into(),
            body: format!("{body}{missing}"),
            ends_in_line,
            scaffold,
        })
    }

    /// The top of the file, and then each value on the way for as long as there is one.
    fn way(&self, path: &[Segment]) -> Result<Vec<Node>, Problem> {
        let root = DeTable::parse(&self.body).map_err(|_| Problem::NoSafeEdit)?;
        let mut table = Some(root.get_ref());
        let mut nodes = vec![Node {
            form: Form::Root,
            span: 0..0,
            last_entry: self.last_entry(root.get_ref()),
        }];
        for (depth, segment) in path.iter().enumerate() {
            let (Some(holder), Segment::Key(key)) = (table, segment) else {
                return Err(wrong_type(&path[..depth], "a table"));
            };
            let Some(value) = holder.get(*key) else {
                break;
            };
            table = value.get_ref().as_table();
            nodes.push(Node {
                form: self.form(value),
                span: value.span(),
                last_entry: table.and_then(|table| self.last_entry(table)),
            });
        }
        Ok(nodes)
    }

    fn node(&self, path: &[Segment]) -> Result<Option<Node>, Problem> {
        Ok(self.way(path)?.into_iter().nth(path.len()))
    }

    fn form(&self, value: &Spanned<DeValue<'_>>) -> Form {
        match (value.get_ref(), self.body[value.span()].chars().next()) {
            (DeValue::Table(_), Some('[')) => Form::Header,
            (DeValue::Table(_), Some('{')) => Form::Inline,
            (DeValue::Table(_), _) => Form::Implied,
            // Tables under `[[headers]]`.
            (DeValue::Array(list), _) if list.iter().any(|it| self.form(it) == Form::Header) => {
                Form::Header
            }
            _ => Form::Plain,
        }
    }

    fn last_entry(&self, table: &DeTable<'_>) -> Option<usize> {
        let end = |value: &Spanned<DeValue<'_>>| match self.form(value) {
            Form::Root | Form::Header => None,
            Form::Implied => self.last_entry(value.get_ref().as_table()?),
            Form::Inline | Form::Plain => Some(value.span().end),
        };
        table.values().filter_map(end).max()
    }

    /// The line that holds an offset, with its line end.
    fn line_at(&self, offset: usize) -> Range<usize> {
        let start = self.body[..offset].rfind('\n').map_or(0, |end| end + 1);
        let rest = self.body[offset..].find('\n');
        start..rest.map_or(self.body.len(), |end| offset + end + 1)
    }

    /// Adds a table at the end of the file.
    fn add_table(&mut self, path: &[Segment], entry: &str) {
        let eol = line_end(&self.body);
        let gap = if self.body.is_empty() { "" } else { eol };
        self.body += &format!("{gap}[{}]{eol}{entry}{eol}", dotted(path));
        self.scaffold.insert(name(path), Was::Missing);
    }

    /// Adds a line after the table's last entry, or else after its header.
    fn add_line(&mut self, table: &Node, entry: &str) {
        let (offset, indent) = match table.last_entry {
            Some(end) => (
                self.line_at(end).end,
                indent_of(&self.body[self.line_at(end)]),
            ),
            // An editor looks for `#:schema` on the first line.
            None if table.form == Form::Root && !self.body.starts_with("#:") => (0, ""),
            None => (self.line_at(table.span.end).end, ""),
        };
        let line = format!("{indent}{entry}{}", line_end(&self.body));
        self.body.insert_str(offset, &line);
    }

    /// Takes out the `key = value` whose value this is, and the comma that came with it.
    fn remove_inline(&mut self, value: Range<usize>) {
        let start = self.body[..value.start]
            .rfind([',', '{'])
            .unwrap_or_default();
        let rest = &self.body[value.end..];
        let range = if self.body[start..].starts_with(',') {
            start..value.end
        } else if let Some(next) = rest.trim_start().strip_prefix(',') {
            start + 1..self.body.len() - next.trim_start_matches(' ').len()
        } else {
            start + 1..value.end
        };
        self.body.replace_range(range, "");
    }

    /// Takes out the line whose text ends here. A comment that the user has put after it stays.
    fn remove_line(&mut self, end: usize) {
        let line = self.line_at(end);
        let comment = self.body[end..line.end].trim_start().len();
        self.body.replace_range(line.start..line.end - comment, "");
    }

    /// Takes out a header of ours that has no entry left, and the blank line above it.
    fn remove_empty_table(&mut self, path: &[Segment]) -> Result<(), Problem> {
        let is_empty = |node: &Node| node.form == Form::Header && node.last_entry.is_none();
        let Some(table) = self.node(path)?.filter(is_empty) else {
            return Ok(());
        };
        if self.scaffold.remove(&name(path)).is_some() {
            let start = self.line_at(table.span.start).start;
            self.remove_line(table.span.end);
            let above = self.line_at(start.saturating_sub(1));
            if start > 0
                && self.body[above.clone()]
                    .trim_matches(['\r', '\n'])
                    .is_empty()
            {
                self.body.replace_range(above, "");
            }
        }
        Ok(())
    }
}

impl Values for Tables {
    fn text(&self) -> String {
        let mut body = self.body.as_str();
        if self.ends_in_line {
            body = body.strip_suffix('\n').unwrap_or(body);
            body = body.strip_suffix('\r').unwrap_or(body);
        }
        format!("{}{body}", self.mark)
    }

    fn scaffold(&self) -> &BTreeMap<String, Was> {
        &self.scaffold
    }

    fn value(&self) -> Result<Value, Problem> {
        parse_toml(&self.body).map_err(|_| Problem::NoSafeEdit)
    }

    fn literal(&self, path: &[Segment]) -> Result<Option<String>, Problem> {
        match self.node(path)? {
            Some(node) if node.form != Form::Plain => Err(wrong_type(path, "a plain value")),
            node => Ok(node.map(|node| self.body[node.span].into())),
        }
    }

    fn replace(&mut self, path: &[Segment], literal: &str) -> Result<(), Problem> {
        let node = self.node(path)?.ok_or_else(|| wrong_type(path, "there"))?;
        self.body.replace_range(node.span, literal);
        Ok(())
    }

    fn insert(&mut self, parent: &[Segment], key: &str, value: &Value) -> Result<(), Problem> {
        let path = [parent, &[Segment::Key(key)]].concat();
        let way = self.way(&path)?;
        let nearest = &way[way.len() - 1];
        // A key is written from the nearest table that is spelled out.
        let depth = way
            .iter()
            .rposition(|node| node.form != Form::Implied)
            .unwrap_or_default();
        let entry = format!("{} = {value}", dotted(&path[depth..]));

        let is_dotted = nearest.form == Form::Implied && nearest.last_entry.is_some();
        match (way[depth].form, nearest.last_entry) {
            (Form::Inline, Some(end)) => self.body.insert_str(end, &format!(", {entry}")),
            (Form::Inline, None) => self.body.insert_str(nearest.span.start + 1, &entry),
            _ if depth == parent.len() || is_dotted => self.add_line(nearest, &entry),
            _ => self.add_table(parent, &format!("{key} = {value}")),
        }
        Ok(())
    }

    fn delete(&mut self, path: &[Segment]) -> Result<(), Problem> {
        let way = self.way(path)?;
        let node = way
            .get(path.len())
            .ok_or_else(|| wrong_type(path, "there"))?;
        if way.iter().any(|node| node.form == Form::Inline) {
            self.remove_inline(node.span.clone());
            return Ok(());
        }
        self.remove_line(node.span.end);
        self.remove_empty_table(&path[..path.len() - 1])
    }
}

/// The keys joined by dots, each in quotes if it needs them.
fn dotted(path: &[Segment]) -> String {
    let is_bare = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    let spelled = |segment: &Segment| match name(&[*segment]) {
        key if key.chars().all(is_bare) => key,
        key => Value::from(key).to_string(),
    };
    Vec::from_iter(path.iter().map(spelled)).join(".")
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

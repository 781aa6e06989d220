//! Adding to a JSON file and taking out of it, with every other byte left as it is.
//!
//! The parser only says where things are. Each edit is one splice of the text, and removing an item is the
//! exact reverse of adding it, which an editor that tidies white space cannot promise.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Range;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Value, json};
use tooltime_agents::settings::read::{parse_json, split_mark};
use tooltime_agents::settings::{FileFault, Segment};

use super::line_end;
use super::values::{Values, name, wrong_type};
use crate::file::Problem;
use crate::settings::ledger::Was;

pub(super) struct Document {
    mark: String,
    body: String,
    /// What the containers were before their first item, by [`name`].
    scaffold: BTreeMap<String, Was>,
}

/// Where an object or a list stands in the text.
struct Container {
    is_list: bool,
    /// Between its brackets.
    inside: Range<usize>,
    /// Its elements, or its keys together with their values.
    items: Vec<Range<usize>>,
    /// Where the item starts that holds it, and that item's index in its own container.
    holder: (usize, usize),
}

/// Any value, where it stands in the text.
struct Node<'a> {
    value: ast::Value<'a>,
    /// As in [`Container`].
    holder: (usize, usize),
}

impl Document {
    pub(super) fn parse(text: &str, scaffold: BTreeMap<String, Was>) -> Result<Self, Problem> {
        let (mark, body) = split_mark(text);
        parse_json(body)?;
        Ok(Self {
            mark: mark.into(),
            body: body.into(),
            scaffold,
        })
    }

    /// Refuses a file where these keys lead to anything but one list, or to nothing.
    pub(super) fn check_list(&self, keys: &[&str]) -> Result<(), Problem> {
        let path: Vec<Segment> = keys.iter().copied().map(Segment::Key).collect();
        match self.find(&path)? {
            Some(container) if !container.is_list => Err(wrong_type(&path, "a list")),
            _ => Ok(()),
        }
    }

    /// Adds an item at the end of the list that these keys lead to, and makes what is missing on the way.
    pub(super) fn push(&mut self, keys: &[&str], item: &impl Serialize) -> Result<(), Problem> {
        self.check_list(keys)?;
        let path: Vec<Segment> = keys.iter().copied().map(Segment::Key).collect();
        let made = self.make_way(&path, json!([]))?;
        self.append(&path, None, item)?;
        self.scaffold.extend(made);
        Ok(())
    }

    /// Makes the objects that are missing on the way to a container, and that container as `empty`.
    fn make_way(&mut self, path: &[Segment], empty: Value) -> Result<Vec<(String, Was)>, Problem> {
        let mut made = Vec::new();
        for depth in 0..=path.len() {
            if self.node(&path[..depth])?.is_some() {
                continue;
            }
            let new = if depth == path.len() {
                &empty
            } else {
                &json!({})
            };
            match path[..depth].split_last() {
                None => self.body = format!("{}{{}}{}", self.body, line_end(&self.body)),
                Some((Segment::Key(key), parent)) => self.append(parent, Some(key), new)?,
                Some(_) => return Err(wrong_type(&path[..depth], "there")),
            }
            made.push((name(&path[..depth]), Was::Missing));
        }
        Ok(made)
    }

    /// Takes an item out of a container. If that leaves it empty, it becomes what it was before.
    pub(super) fn remove(&mut self, path: &[Segment], index: usize) -> Result<(), Problem> {
        let container = self.existing(path)?;
        let items = &container.items;
        if index > 0 {
            self.body
                .replace_range(items[index - 1].end..items[index].end, "");
        } else if items.len() > 1 {
            self.body.replace_range(items[0].start..items[1].start, "");
        } else {
            match (self.scaffold.remove(&name(path)), path.split_last()) {
                (Some(Was::Missing), Some((_, parent))) => {
                    self.remove(parent, container.holder.1)?
                }
                (Some(Was::Missing), None) => {
                    let eol = line_end(&self.body);
                    let tail = &self.body[container.inside.end + 1..];
                    let tail = tail.strip_prefix(eol).unwrap_or(tail);
                    self.body = format!("{}{tail}", &self.body[..container.inside.start - 1]);
                }
                (Some(Was::Empty(space)), _) if space.trim_ascii().is_empty() => {
                    self.body.replace_range(container.inside, &space);
                }
                _ => self.body.replace_range(container.inside, ""),
            }
        }
        Ok(())
    }

    /// Lays the new item out like the one before it, or like the container's own line if it is the first.
    fn append(
        &mut self,
        path: &[Segment],
        key: Option<&str>,
        value: &impl Serialize,
    ) -> Result<(), Problem> {
        let container = self.existing(path)?;
        let (eol, unit) = (line_end(&self.body), self.indent_unit()?);
        let render = |indent: Option<&str>| {
            let key = key
                .map(|key| format!("{}: ", Value::from(key)))
                .unwrap_or_default();
            match indent {
                Some(indent) => {
                    key + &pretty(value, &unit).replace('\n', &format!("{eol}{indent}"))
                }
                None => key + &serde_json::to_string(value).expect("its keys are text"),
            }
        };

        if let Some(last) = container.items.last() {
            let new = match self.indent_at(last.start) {
                Some(indent) => format!(",{eol}{indent}{}", render(Some(indent))),
                None => format!(", {}", render(None)),
            };
            self.body.insert_str(last.end, &new);
            return Ok(());
        }
        let outer = if path.is_empty() {
            Some("")
        } else {
            self.indent_at(container.holder.0)
        };
        let new = match outer {
            Some(outer) => {
                format!(
                    "{eol}{outer}{unit}{}{eol}{outer}",
                    render(Some(&format!("{outer}{unit}")))
                )
            }
            None => render(None),
        };
        self.scaffold.insert(
            name(path),
            Was::Empty(self.body[container.inside.clone()].into()),
        );
        self.body.replace_range(container.inside, &new);
        Ok(())
    }

    /// The indentation before an offset, if nothing else is before it on its line.
    fn indent_at(&self, offset: usize) -> Option<&str> {
        let before = self.body[..offset].trim_end_matches([' ', '\t']);
        before
            .ends_with('\n')
            .then(|| &self.body[before.len()..offset])
    }

    /// One level of indentation: that of the first key, or else two spaces.
    fn indent_unit(&self) -> Result<String, Problem> {
        let first = self.existing(&[])?.items.first().map(|item| item.start);
        Ok(first
            .and_then(|start| self.indent_at(start))
            .unwrap_or("  ")
            .into())
    }

    fn existing(&self, path: &[Segment]) -> Result<Container, Problem> {
        self.find(path)?.ok_or_else(|| wrong_type(path, "there"))
    }

    fn find(&self, path: &[Segment]) -> Result<Option<Container>, Problem> {
        let Some(Node { value, holder }) = self.node(path)? else {
            return Ok(None);
        };
        let (is_list, items) = match &value {
            ast::Value::Object(object) => (false, object.properties.iter().map(range).collect()),
            ast::Value::Array(list) => (true, list.elements.iter().map(range).collect()),
            _ => return Err(wrong_type(path, "a list")),
        };
        Ok(Some(Container {
            is_list,
            inside: value.start() + 1..value.end() - 1,
            items,
            holder,
        }))
    }

    fn node(&self, path: &[Segment]) -> Result<Option<Node<'_>>, Problem> {
        let parsed =
            jsonc_parser::parse_to_ast(&self.body, &Default::default(), &Default::default())
                .map_err(|error| FileFault::NotJson(error.to_string()))?;
        let Some(mut value) = parsed.value.as_ref() else {
            return Ok(None);
        };
        let mut holder = (value.start(), 0);
        for (depth, step) in path.iter().enumerate() {
            match (step, value) {
                (Segment::Key(key), ast::Value::Object(object)) => {
                    let properties = object.properties.iter().enumerate();
                    let mut named =
                        properties.filter(|(_, property)| property.name.as_str() == *key);
                    let Some((index, property)) = named.next() else {
                        return Ok(None);
                    };
                    if named.next().is_some() {
                        return Err(Problem::DuplicateKey(name(&path[..=depth])));
                    }
                    holder = (property.start(), index);
                    value = &property.value;
                }
                (&Segment::Index(index), ast::Value::Array(list)) => {
                    let Some(element) = list.elements.get(index) else {
                        return Ok(None);
                    };
                    holder = (element.start(), index);
                    value = element;
                }
                (Segment::Key(_), _) => return Err(wrong_type(&path[..depth], "an object")),
                (Segment::Index(_), _) => return Err(wrong_type(&path[..depth], "a list")),
            }
        }
        let value = value.clone();
        Ok(Some(Node { value, holder }))
    }
}

impl Values for Document {
    fn text(&self) -> String {
        format!("{}{}", self.mark, self.body)
    }

    fn scaffold(&self) -> &BTreeMap<String, Was> {
        &self.scaffold
    }

    fn value(&self) -> Result<Value, Problem> {
        Ok(parse_json(&self.body)?)
    }

    fn literal(&self, path: &[Segment]) -> Result<Option<String>, Problem> {
        Ok(self
            .node(path)?
            .map(|node| self.body[range(&node.value)].into()))
    }

    fn replace(&mut self, path: &[Segment], literal: &str) -> Result<(), Problem> {
        let node = self.node(path)?.ok_or_else(|| wrong_type(path, "there"))?;
        let old = range(&node.value);
        self.body.replace_range(old, literal);
        Ok(())
    }

    fn insert(&mut self, parent: &[Segment], key: &str, value: &Value) -> Result<(), Problem> {
        let made = self.make_way(parent, json!({}))?;
        self.append(parent, Some(key), value)?;
        self.scaffold.extend(made);
        Ok(())
    }

    fn delete(&mut self, path: &[Segment]) -> Result<(), Problem> {
        let node = self.node(path)?.ok_or_else(|| wrong_type(path, "there"))?;
        let index = node.holder.1;
        self.remove(&path[..path.len() - 1], index)
    }
}

fn range(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

fn pretty(value: &impl Serialize, unit: &str) -> String {
    let mut bytes = Vec::new();
    let formatter = PrettyFormatter::with_indent(unit.as_bytes());
    value
        .serialize(&mut serde_json::Serializer::with_formatter(
            &mut bytes, formatter,
        ))
        .expect("its keys are text");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

//! Prompts, branches and titles. Unless the reading was asked for them, none is even decoded.

use rustc_hash::FxHashMap;
use tooltime_core::{Id, Origin};

use super::Sink;
use crate::lines::json::Json;
use crate::lines::typed::typed_text;

/// By session. One that the user gave holds against any that the host makes up.
pub(super) type Titles = FxHashMap<Id, (Author, String)>;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Author {
    Host,
    User,
}

impl Sink<'_> {
    pub(crate) fn keeps_prompts(&self) -> bool {
        self.options.keep_prompts
    }

    /// What the user typed of a message's content, for a reader that must hold it until its task is open.
    pub(crate) fn typed_text(&self, content: Json<'_>) -> String {
        if self.keeps_prompts() {
            typed_text(content)
        } else {
            String::new()
        }
    }

    /// Notes the message that began or steered the open task.
    pub(crate) fn typed(&mut self, content: Json<'_>) {
        self.add_prompt(self.typed_text(content));
    }

    pub(crate) fn add_prompt(&mut self, text: String) {
        if let Some(draft) = self.current.as_mut().filter(|_| !text.is_empty()) {
            let prompts = &mut draft.beside.about.prompts;
            // Some hosts write a prompt in two kinds of record.
            if prompts.last() != Some(&text) {
                prompts.push(text);
            }
        }
    }

    /// That of the tasks that open from now on.
    pub(crate) fn set_branch(&mut self, branch: Json<'_>) {
        if self.keeps_prompts() {
            // Where no branch is checked out, one host writes `HEAD`.
            let name = branch.text().filter(|it| !matches!(&**it, "" | "HEAD"));
            self.branch = name.map(String::from);
        }
    }

    /// That of the session that is being read, or of the one with this id. It holds for its earlier tasks too.
    pub(crate) fn set_title(&mut self, session: &str, author: Author, title: Option<&str>) {
        let title = title.filter(|it| self.keeps_prompts() && !it.trim().is_empty());
        let session = match session {
            "" => self.id.clone(),
            id => Id::or_hash(id),
        };
        let earlier = self.titles.get(&session);
        if let Some(title) = title.filter(|_| earlier.is_none_or(|&(by, _)| by <= author)) {
            self.titles.insert(session, (author, title.into()));
        }
    }

    pub(super) fn give_titles(&mut self) {
        for task in &mut self.harvest.tasks {
            let record = &mut task.record;
            let Some(about) = &mut record.about else {
                continue;
            };
            let title = self.titles.get(&record.trace.session_id);
            about.title = title.map(|(_, title)| title.clone());
            // A subagent's prompt is the model's own writing.
            if record.trace.origin == Origin::Background {
                about.prompts.clear();
            }
        }
    }
}

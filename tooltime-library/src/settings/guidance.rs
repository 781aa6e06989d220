//! Where Tooltime's block of guidance can go, given what every agent reads in a project.

use std::collections::BTreeMap;
use std::path::Path;

use tooltime_agents::settings::{FileError, Instructions, NoPlace, ProjectFile, Workplace, read};
use tooltime_agents::{profiles, runs_as_extension};
use tooltime_core::Agent;

use crate::file::{At, Error};
use crate::settings::Settings;
use crate::settings::block::Markers;

/// What the agents read in one project.
pub(crate) struct Readers<'a> {
    project: &'a Path,
    all: Vec<(Agent, Box<dyn Instructions + 'a>)>,
}

impl<'a> Readers<'a> {
    /// `warn` hears of each settings file that cannot be read, and whose it is.
    pub(crate) fn new(
        settings: &Settings,
        place: Workplace<'a>,
        mut warn: impl FnMut(Agent, FileError),
    ) -> Self {
        let mut all = Vec::new();
        for (agent, of_user) in settings.agents.iter() {
            all.push((
                *agent,
                of_user.instructions(place, &mut |error| warn(*agent, error)),
            ));
        }
        Self {
            project: place.project,
            all,
        }
    }

    /// The lines of Tooltime's blocks that reach each host's model.
    pub(crate) fn lines(&self, warn: &mut dyn FnMut(Error)) -> BTreeMap<Agent, Vec<String>> {
        let mut lines = BTreeMap::<Agent, Vec<String>>::new();
        for page in ProjectFile::pages() {
            let path = self.project.join(page.path);
            let text =
                read::or_warn(read::text(&path).map_err(Error::from), warn).unwrap_or_default();
            let text = read::split_mark(&text).1;
            let Some(block) = read::or_warn(Markers::MARKDOWN.find(text).at(&path), warn) else {
                continue;
            };
            let entries = Markers::MARKDOWN.entries(text).unwrap_or_default();
            for host in self
                .all
                .iter()
                .map(|(agent, _)| *agent)
                .chain([Agent::OTHER])
            {
                if self.of(host).reads_block(page, block.end.start) {
                    lines
                        .entry(host)
                        .or_default()
                        .extend(entries.iter().map(|&entry| entry.into()));
                }
            }
        }
        lines
    }

    /// The page to which `added_bytes` of guidance can go for this host. `chosen` are getting it already.
    pub(crate) fn place(
        &self,
        host: Agent,
        chosen: &[ProjectFile],
        added_bytes: usize,
    ) -> Result<ProjectFile, NoPlace> {
        let mut first_refusal = None;
        for page in self.of(host).places(chosen)? {
            match self.check(page, host, added_bytes) {
                Ok(()) => return Ok(page),
                Err(refusal) => first_refusal = first_refusal.or(Some(refusal)),
            }
        }
        Err(first_refusal.unwrap_or(NoPlace::NotRead {
            agent: profiles().name(host),
        }))
    }

    /// Whether the host can often share another's page.
    pub(crate) fn has_a_choice(&self, host: Agent) -> bool {
        self.of(host).has_a_choice()
    }

    /// Whether Tooltime's block, or a page that holds nothing else, stands in the way of the user's instructions.
    pub(crate) fn hides_others(&self, page: ProjectFile) -> bool {
        let text = read::text_or_nothing(&self.project.join(page.path));
        let block = Markers::MARKDOWN.find(&text).ok().flatten();
        let is_all_block = block.is_some_and(|it| {
            text[..it.begin.start].trim().is_empty() && text[it.end.end..].trim().is_empty()
        });
        self.all.iter().any(|(_, reader)| {
            (is_all_block && reader.hidden_by(page).is_some()) || reader.is_cut_after(page)
        })
    }

    /// A page that is right for one host may do harm in another.
    fn check(&self, page: ProjectFile, host: Agent, added_bytes: usize) -> Result<(), NoPlace> {
        for (_, reader) in &self.all {
            reader.check_hiding(page)?;
        }
        for (agent, reader) in &self.all {
            reader.check_room(page, added_bytes, *agent == host)?;
        }
        Ok(())
    }

    /// A host that embeds Tooltime is taken to read what one reads that has it as an extension.
    fn of(&self, host: Agent) -> &dyn Instructions {
        let own = self.all.iter().find(|(agent, _)| *agent == host);
        let alike = || self.all.iter().find(|(agent, _)| runs_as_extension(*agent));
        &*own.or_else(alike).unwrap_or(&self.all[0]).1
    }
}

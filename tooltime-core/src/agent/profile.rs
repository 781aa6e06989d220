//! The fixed facts of an agent that advice and reports put into words.

use std::fmt;

use super::{Agent, AgentSettings, Lever, Levers, Offer, RuleBook};
use crate::HostVersion;

/// The fixed facts of one agent.
pub struct Profile {
    /// Its word in a line and on the command line.
    pub agent: Agent,
    /// Its name in a sentence.
    pub name: &'static str,
    /// What resumes a session when its id follows.
    pub resume_command: Option<&'static str>,
    /// `None` if it never asks for permission by itself.
    pub approvals: Option<Approvals>,
    /// The settings that a change can move, if Tooltime knows any.
    pub levers: Option<&'static dyn Levers>,
    /// Whether a trial can run it.
    pub can_be_tried: bool,
    /// Whether a hook of its own can be told to run in the background.
    pub has_async_hooks: bool,
    /// Whether this version of it can leave a command running while it goes on.
    pub has_background_commands: fn(Option<&HostVersion>) -> bool,
}

/// What can be done about an agent's approvals.
pub struct Approvals {
    /// Whether its transcripts have always told a command's run from the wait for its approval.
    pub are_told_from_runs: bool,
    /// Its permission rules, or why none is safe to propose. The reason completes "in this agent, where …".
    pub rules: Result<&'static dyn RuleBook, &'static str>,
}

/// The agents that are known. The default knows of none.
#[derive(Clone, Copy, Default)]
pub struct Profiles(pub &'static [&'static Profile]);

impl Profiles {
    /// That of one agent.
    pub fn of(self, agent: Agent) -> Option<&'static Profile> {
        self.0
            .iter()
            .copied()
            .find(|profile| profile.agent == agent)
    }

    /// An agent's name in a sentence.
    pub fn name(self, agent: Agent) -> &'static str {
        self.of(agent).map_or("your agent", |profile| profile.name)
    }

    /// These agents in the order in which they are always named. Unknown ones come last.
    pub fn in_order(self, agents: impl IntoIterator<Item = Agent>) -> Vec<Agent> {
        let mut agents = Vec::from_iter(agents);
        agents.sort_by_key(|&agent| {
            let place = self.0.iter().position(|profile| profile.agent == agent);
            place.unwrap_or(usize::MAX)
        });
        agents
    }

    /// The agents that ask for approvals.
    pub fn that_ask(self) -> impl Iterator<Item = (&'static Profile, &'static Approvals)> {
        self.0
            .iter()
            .filter_map(|&profile| Some((profile, profile.approvals.as_ref()?)))
    }

    /// What can be done with a lever of this agent. `None` if it has no such setting.
    pub fn offer(self, agent: Agent, lever: &Lever, settings: &AgentSettings) -> Option<Offer> {
        self.of(agent)?.levers?.offer(lever, settings)
    }

    /// An agent's permission rules, if any is safe to propose.
    pub fn rule_book(self, agent: Agent) -> Option<&'static dyn RuleBook> {
        self.of(agent)?.approvals.as_ref()?.rules.ok()
    }
}

impl fmt::Debug for Profiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.0.iter().map(|profile| profile.agent))
            .finish()
    }
}

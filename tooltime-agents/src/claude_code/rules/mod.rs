//! The permission rules that Tooltime can propose for Claude Code.

mod matching;
mod objection;
mod rule;
mod table;
mod user_rules;

use std::collections::BTreeSet;

use tooltime_core::{AgentSettings, AskedCall, Objection, Rule, RuleBook};

use self::matching::Matcher;
pub(super) use self::objection::is_inert;

pub(super) struct Rules;

impl RuleBook for Rules {
    fn needs(&self, asked: AskedCall<'_>, settings: &AgentSettings) -> Option<BTreeSet<Rule>> {
        Matcher { settings }.needs(asked)
    }

    fn ruled_out_by(&self, refused: AskedCall<'_>, settings: &AgentSettings) -> BTreeSet<Rule> {
        Matcher { settings }.ruled_out_by(refused)
    }

    fn objection(&self, rule: &str, settings: &AgentSettings) -> Option<Objection> {
        objection::to(rule, settings)
    }

    fn allows_any_arguments(&self, rule: &str) -> bool {
        rule.ends_with(" *)")
    }
}

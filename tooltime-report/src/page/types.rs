//! The types of the page's data, as TypeScript.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use super::Data;
use super::ledgers::Entries;
use super::tasks::Context;
use super::waterfalls::PageWaterfall;

/// The content of `templates/script/types.d.ts`.
pub fn script_types() -> String {
    let mut found = Declarations {
        // JSON has one kind of number.
        config: Config::new().with_large_int("number"),
        by_name: BTreeMap::new(),
    };
    found.visit::<Data>();
    found.visit::<Entries>();
    found.visit::<Context>();
    found.visit::<PageWaterfall>();

    let mut text =
        String::from("// Made from the Rust types by `cargo xtask fixtures`. Do not edit.\n");
    for declaration in found.by_name.values() {
        text += "\n";
        text.extend(declaration.lines().flat_map(|line| [line.trim_end(), "\n"]));
    }
    text
}

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Lists, numbers and the like have no declaration.
        if T::output_path().is_none() || self.by_name.contains_key(&T::ident(&self.config)) {
            return;
        }
        let docs = T::docs().unwrap_or_default();
        let declaration = format!("{docs}export {}", T::decl(&self.config));
        self.by_name.insert(T::ident(&self.config), declaration);
        T::visit_dependencies(self);
    }
}

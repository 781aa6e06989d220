//! A few tasks in the real Pi, with real tools and a scripted model.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use testkit::model::{Model, Turn, bash, call, read};
use testkit::pi::{Rig, Version};

use crate::{build, tools};

const PROJECT: &[(&str, &str)] = &[
    ("package.json", r#"{ "type": "module", "scripts": { "test": "node --test", "lint": "node lint.js" } }"#),
    ("cart.js", "export const total = (items) => items.reduce((sum, item) => sum + item.price, 1);\n"),
    ("price.js", "export const cents = (euros) => Math.round(euros * 100);\n"),
    ("tax.js", "export const withTax = (cents) => cents * 1.2;\n"),
    ("lint.js", "setTimeout(() => console.log('tax.js: magic number\\n1 warning'), 2100);\n"),
    (
        "cart.test.js",
        "import { equal } from 'node:assert';\nimport { total } from './cart.js';\n\
         await new Promise((done) => setTimeout(done, 2100));\nequal(total([{ price: 2, count: 3 }]), 6);\n",
    ),
];

pub(crate) fn run() -> Result<()> {
    build::release()?;
    tools::install_packages()?;
    let rig = Rig::with_model(Version::Newest, Model::start(Duration::from_millis(600)));
    PROJECT.iter().for_each(|(path, content)| rig.file(path, content));

    let edit =
        |old, new| call("edit", json!({ "path": "cart.js", "edits": [{ "oldText": old, "newText": new }] }));
    let both = Turn::Calls(["cart.js", "cart.test.js"].map(|path| ("read", json!({ "path": path }))).into());
    let tasks = [
        ("Explain the pricing code", vec![bash("ls"), read("cart.js"), read("price.js"), read("tax.js")]),
        (
            "Fix the failing test",
            vec![
                both,
                bash("npm test"),
                edit(", 1)", ", 0)"),
                bash("npm test"),
                edit("item.price", "item.price * item.count"),
                bash("npm test"),
            ],
        ),
        (
            "Is the code clean?",
            vec![bash("npm run lint"), bash("grep -rn TODO . || true"), bash("npm run lint")],
        ),
    ];

    let mut pi = rig.start();
    for (prompt, turns) in tasks {
        eprintln!("> {prompt}");
        pi.task(prompt, turns);
    }
    eprintln!("> /tooltime report\n");
    println!("{}", pi.tooltime("report"));
    pi.quit();
    Ok(())
}

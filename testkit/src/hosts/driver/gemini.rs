//! Gemini CLI, with an API key instead of an account.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::{Action, Controls, Driver, Program};
use crate::hosts::api::Api;
use crate::hosts::{Call, MADE_UP_KEY};
use crate::node;
use crate::sandbox::write;

pub const GEMINI: &dyn Program = &Gemini;

struct Gemini;

impl Program for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    /// With no model named, it would first ask one model which other to use.
    fn model_name(&self) -> &'static str {
        "gemini-2.5-pro"
    }

    fn api(&self) -> Api {
        Api::GenerateContent
    }

    fn configure(&self, driver: &Driver) {
        let folder = driver.sandbox.home.join(".gemini");
        let settings = json!({
            "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
            "model": { "name": self.model_name() },
            "privacy": { "usageStatisticsEnabled": false },
            "security": { "auth": { "selectedType": "gemini-api-key" } },
        });
        write(&folder.join("settings.json"), settings.to_string());

        let project = driver.sandbox.project.to_str().unwrap();
        let trusted = json!({ project: "TRUST_FOLDER" });
        write(&folder.join("trustedFolders.json"), trusted.to_string());
    }

    fn command(&self, driver: &Driver) -> Command {
        let mut command = driver.command(node::program());
        command
            .arg(node::package("@google/gemini-cli").join("bundle/gemini.js"))
            .env("GOOGLE_GEMINI_BASE_URL", driver.model.url(""))
            .env("GEMINI_API_KEY", MADE_UP_KEY);
        command
    }

    fn headless(&self, driver: &Driver, prompt: &str, resumes: bool) -> Command {
        let mut command = self.command(driver);
        command.args(["--yolo", "--prompt", prompt]);
        if resumes {
            command.args(["--resume", "latest"]);
        }
        command
    }

    fn interactive(&self, driver: &Driver) -> Command {
        self.command(driver)
    }

    fn controls(&self) -> Controls {
        Controls {
            greeting: None,
            ready: "Type your message",
            busy: "esc to cancel",
            asking: "Allow once",
            interrupt: &["Escape"],
        }
    }

    fn call(&self, action: Action<'_>) -> Call {
        match action {
            Action::Read(file) => Call::Tool("read_file", json!({ "file_path": file })),
            Action::Edit { file, old, new } => Call::Tool(
                "replace",
                json!({
                    "file_path": file,
                    "old_string": old,
                    "new_string": new,
                    "instruction": "A small edit",
                }),
            ),
            Action::Ask { question, choices } => {
                let options = choices.map(|it| json!({ "label": it, "description": "A choice" }));
                let asked = json!({
                    "type": "choice",
                    "header": "Choice",
                    "question": question,
                    "options": options,
                });
                Call::Tool("ask_user", json!({ "questions": [asked] }))
            }
            Action::Delegate(prompt) => Call::Tool(
                "invoke_agent",
                json!({ "agent_name": "generalist", "prompt": prompt }),
            ),
        }
    }

    fn hand_in(&self) -> Vec<Call> {
        let result = json!({ "result": { "response": "Done." } });
        vec![Call::Tool("complete_task", result)]
    }

    fn history_folder(&self) -> &'static str {
        ".gemini/tmp"
    }

    fn is_history(&self, file: &Path) -> bool {
        let is_in_chats = file.ancestors().any(|folder| folder.ends_with("chats"));
        is_in_chats && file.extension().is_some_and(|it| it == "jsonl")
    }
}

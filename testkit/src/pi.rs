//! The real Pi, driven through its RPC mode.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::model::{Model, Turn};
use crate::sandbox::{Sandbox, write};
use crate::{node, root};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(90);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Version {
    Oldest,
    Newest,
}

impl Version {
    pub const BOTH: [Self; 2] = [Self::Oldest, Self::Newest];

    /// As in the name of its npm alias.
    pub fn name(self) -> &'static str {
        if self == Self::Oldest {
            "oldest"
        } else {
            "newest"
        }
    }
}

/// A version of Pi, with a sandbox and a scripted model.
pub struct Rig {
    pub version: Version,
    pub sandbox: Sandbox,
    pub model: Model,
}

impl Rig {
    pub fn new(version: Version) -> Self {
        Self::with_model(version, Model::start(Duration::from_millis(10)))
    }

    pub fn with_model(version: Version, model: Model) -> Self {
        let sandbox = Sandbox::default();
        write(
            &sandbox.agent_dir.join("models.json"),
            model.declaration().to_string(),
        );
        let settings = json!({ "defaultProvider": "scripted", "defaultModel": "scripted", "retry": { "baseDelayMs": 20 } });
        write(
            &sandbox.agent_dir.join("settings.json"),
            settings.to_string(),
        );
        Self {
            version,
            sandbox,
            model,
        }
    }

    /// The `pi` program, offline and with no extension.
    pub fn pi(&self) -> Command {
        let package = node::package(&format!("pi-{}", self.version.name()));
        let manifest: Value =
            serde_json::from_slice(&std::fs::read(package.join("package.json")).unwrap()).unwrap();
        let mut command = self.sandbox.command(node::program());
        command.arg(package.join(manifest["bin"]["pi"].as_str().unwrap()));
        command
            .env("PATH", node::path())
            .env("PI_OFFLINE", "1")
            .env("npm_config_update_notifier", "false");
        command
    }

    /// Pi with Tooltime.
    pub fn start(&self) -> Pi<'_> {
        self.start_with(|pi| pi)
    }

    /// `adjust` comes first, so an extension that it adds runs before Tooltime.
    pub fn start_with(&self, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Pi<'_> {
        self.spawn(adjust(&mut self.pi()).arg("-e").arg(root()))
    }

    /// Pi with one of the extensions in `fixtures/extensions`, and then Tooltime.
    pub fn start_after(&self, extension: &str) -> Pi<'_> {
        self.start_with(|pi| {
            pi.arg("-e")
                .arg(crate::fixture("extensions").join(extension))
        })
    }

    pub fn spawn(&self, command: &mut Command) -> Pi<'_> {
        let mut child = command
            .args(["--mode", "rpc"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (lines, (sender, events)) = (
            BufReader::new(child.stdout.take().unwrap()).lines(),
            mpsc::channel(),
        );
        std::thread::spawn(move || {
            // Pi may write lone surrogates, in events that no test reads.
            lines
                .map_while(Result::ok)
                .filter_map(|line| serde_json::from_str(&line).ok())
                .try_for_each(|event| sender.send(event))
        });
        Pi {
            model: &self.model,
            child,
            events,
            seen: Vec::new(),
        }
    }

    pub fn file(&self, path: impl AsRef<Path>, content: &str) {
        write(&self.sandbox.project.join(path), content);
    }
}

pub struct Pi<'a> {
    model: &'a Model,
    child: Child,
    events: Receiver<Value>,
    /// Everything that Pi has said.
    pub seen: Vec<Value>,
}

impl Pi<'_> {
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn send(&mut self, request: Value) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{request}").unwrap();
    }

    pub fn until(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let event: Value = self
                .events
                .recv_timeout(PATIENCE)
                .unwrap_or_else(|error| panic!("{error} after {:#?}", self.seen.last()));
            assert_ne!(event["type"], "extension_error", "{event}");
            self.seen.push(event.clone());
            if wanted(&event) {
                return event;
            }
        }
    }

    pub fn until_type(&mut self, kind: &str) -> Value {
        self.until(|event| event["type"] == kind)
    }

    /// Sends a request, and returns the data of its response.
    pub fn request(&mut self, mut request: Value) -> Value {
        let id = format!("request-{}", self.seen.len());
        request["id"] = json!(id);
        self.send(request);
        let response = self.until(|event| event["type"] == "response" && event["id"] == id);
        assert_eq!(response["success"], true, "{response}");
        response["data"].clone()
    }

    pub fn begin(&mut self, prompt: &str, turns: impl IntoIterator<Item = Turn>) {
        self.model.script(turns);
        self.send(json!({ "type": "prompt", "message": prompt }));
    }

    pub fn task(&mut self, prompt: &str, turns: impl IntoIterator<Item = Turn>) {
        self.begin(prompt, turns);
        self.until_type("agent_settled");
    }

    /// Runs `/tooltime` with these arguments, and returns its last notification.
    pub fn tooltime(&mut self, arguments: &str) -> String {
        let before = self.notifications().len();
        self.request(json!({ "type": "prompt", "message": format!("/tooltime {arguments}") }));
        self.notifications()
            .split_off(before)
            .pop()
            .unwrap_or_default()
    }

    pub fn notifications(&self) -> Vec<String> {
        self.shown("notify", "message")
    }

    pub fn footer(&self) -> Option<String> {
        let latest = self
            .seen
            .iter()
            .rfind(|event| event["method"] == "setStatus")?;
        latest["statusText"].as_str().map(String::from)
    }

    fn shown(&self, method: &str, field: &str) -> Vec<String> {
        let events = self.seen.iter().filter(|event| event["method"] == method);
        events
            .filter_map(|event| Some(event[field].as_str()?.into()))
            .collect()
    }

    /// Closes Pi's input, which shuts it down in good order.
    pub fn quit(mut self) {
        drop(self.child.stdin.take());
        crate::http::eventually("Pi exits", || self.child.try_wait().unwrap().is_some());
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Pi<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

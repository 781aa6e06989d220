//! What the tests of each host's levers share. Each observes the host before and after, so it has its own control.

use std::path::Path;

use tooltime_core::{Agent, Lever, ModelName};

use super::*;

/// An MCP server whose one tool, `wait`, answers after two seconds.
const SLOW_SERVER: &str = r#"
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const send = (fields) => console.log(JSON.stringify({ jsonrpc: "2.0", id, ...fields }));
  const tool = { name: "wait", description: "Waits", inputSchema: { type: "object", properties: {} } };
  if (method === "initialize") {
    const serverInfo = { name: "slow", version: "1" };
    send({ result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } });
  } else if (method === "tools/list") {
    send({ result: { tools: [{ ...tool, annotations: { readOnlyHint: true } }] } });
  } else if (method === "tools/call") {
    setTimeout(() => send({ result: { content: [{ type: "text", text: "The server answered" }] } }), 2000);
  } else if (id !== undefined) {
    send({ error: { code: -32601, message: "No such method" } });
  }
}).on("close", () => process.exit());
"#;
pub(super) const SERVERS_ANSWER: &str = "The server answered";

/// Prints the variables that keep Git from waiting, as `git:true,cat,0;`.
pub(super) const SHOW_GIT: &str = r#"echo "git:$GIT_EDITOR,$GIT_PAGER,$GIT_TERMINAL_PROMPT;""#;

/// What that printed, from the text of a request.
pub(super) fn git_variables(request: &str) -> String {
    let (_, rest) = request.rsplit_once("git:").unwrap();
    rest.split(';').next().unwrap().into()
}

/// Writes the server's script, and returns its command line.
pub(super) fn slow_server(sandbox: &Sandbox) -> (&'static Path, PathBuf) {
    let script = sandbox.home.join("server.cjs");
    write(&script, SLOW_SERVER);
    (testkit::node::program(), script)
}

pub(super) fn named(model: &str) -> ModelName {
    model.parse().unwrap()
}

/// What `observe` sees without the lever, and then with it. The undo must give back the old bytes.
#[track_caller]
pub(super) fn before_and_after<T>(
    sandbox: &Sandbox,
    host: Agent,
    lever: Lever,
    observe: impl Fn(&str) -> T,
) -> [T; 2] {
    let settings = settings_in(sandbox);
    let before = observe("Without the lever");
    let plan = settings.plan_set(host, &lever, setting("a1")).unwrap();
    let [file] = &plan.files()[..] else {
        panic!("nothing to write for {lever:?}")
    };
    let original = fs::read(file).unwrap();
    plan.write().unwrap();
    let written = fs::read(file).unwrap();
    let after = observe("With the lever");

    // A host may add to its own settings.
    let is_untouched = fs::read(file).unwrap() == written;
    run(sandbox, "undo a1 --yes");
    assert!(!is_untouched || fs::read(file).unwrap() == original);
    [before, after]
}

/// Sets keys at the top of a JSON file.
pub(super) fn add_to_json(file: &Path, keys: Value) {
    let text = fs::read_to_string(file).unwrap_or("{}".into());
    let mut content: Value = serde_json::from_str(&text).unwrap();
    for (key, value) in keys.as_object().unwrap() {
        content[key] = value.clone();
    }
    write(file, format!("{content:#}\n"));
}

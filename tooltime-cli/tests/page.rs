//! The HTML report in a real browser.

use std::fs::File;

use testkit::sample::fixed_history;
use testkit::sandbox::Sandbox;
use testkit::{node, root};
use tooltime_core::{Arm, Mode};

#[test]
#[ignore = "needs Chromium"]
fn the_page_works_in_chromium() {
    let (sandbox, mut traces) = (Sandbox::default(), fixed_history(60));
    for (index, trace) in traces.iter_mut().enumerate() {
        (trace.mode, trace.arm) = (Mode::Coach, Some(Arm::ALL[index / 4 % 2]));
    }
    sandbox.plant("traces.jsonl", &traces);
    let page = sandbox.home.join("report.html");
    let mut tooltime = sandbox.command(env!("CARGO_BIN_EXE_tooltime"));
    assert!(
        tooltime.args(["--format", "html"]).stdout(File::create(&page).unwrap()).status().unwrap().success()
    );

    let mut check = sandbox.command(node::program());
    check.env("PATH", node::path()).arg("--no-warnings").arg(root().join("tooltime-cli/tests/page.mjs"));
    assert!(
        check.arg(node::chromium().expect("Chromium is on the PATH")).arg(page).status().unwrap().success()
    );
}

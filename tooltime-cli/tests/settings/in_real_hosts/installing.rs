//! Installing the hooks, with `setup` or as a plugin.

use testkit::hosts::Terminal;
use tooltime_agents::Hooked;
use tooltime_agents::settings::Hooks;
use tooltime_core::Agent;

use super::*;

fn hooks(rig: &Rig) -> Hooks {
    let hooked = Hooked::of(Agent::named(rig.host.name())).unwrap();
    (hooked.hooks.read)(&environment(rig)).unwrap()
}

/// Answers Codex's own question about new hooks, as its user would.
fn trust_hooks(rig: &Rig) {
    assert!(hooks(rig).untrusted);
    let terminal = Terminal::open(rig);
    terminal.trust_hooks();
    drop(terminal.ready());
    assert!(!hooks(rig).untrusted);
}

#[test]
#[ignore = "needs the real hosts"]
fn both_hosts_install_the_plugin_from_this_repository() {
    isolated(|| {
        for host in Host::BOTH {
            let rig = Rig::new(host);
            let log = stand_in(&rig, "tooltime", "$* $(cat)");

            printed(
                rig.program()
                    .args(["plugin", "marketplace", "add"])
                    .arg(testkit::root()),
                true,
            );
            let verb = if host == Host::Codex {
                "add"
            } else {
                "install"
            };
            printed(
                rig.program().args(["plugin", verb, "tooltime@tooltime"]),
                true,
            );
            assert!(hooks(&rig).plugin);
            if host == Host::Codex {
                trust_hooks(&rig);
            }

            rig.task("Say hello", []);
            let log = fs::read_to_string(log).unwrap();
            assert!(
                log.lines()
                    .all(|line| line.starts_with(&format!("hook {} {{", host.name()))),
                "{log}"
            );
            for event in ["SessionStart", "UserPromptSubmit", "Stop"] {
                assert_eq!(
                    log.matches(&format!("\"hook_event_name\":\"{event}\""))
                        .count(),
                    1,
                    "{log}"
                );
            }

            printed(
                rig.program()
                    .args(["plugin", "remove", "tooltime@tooltime"]),
                true,
            );
            assert!(!hooks(&rig).is_installed());
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn codex_asks_its_user_to_trust_what_setup_added() {
    isolated(|| {
        let rig = Rig::new(Host::Codex);
        run(&rig.sandbox, "setup codex --yes");
        trust_hooks(&rig);
    });
}

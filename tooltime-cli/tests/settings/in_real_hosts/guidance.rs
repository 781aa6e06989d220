//! Guidance reaches the model, and the user's own instructions still do.

use testkit::hosts::tool;

use super::*;

pub(super) const OWN: &str = "Prices are in cents.";
pub(super) const GUIDANCE: &str = "Reuse a result until something changes.";

fn with_advice(host: Host) -> (Rig, String) {
    let rig = Rig::new(host);
    plant_repeats(&rig.sandbox, host.name());
    let id = id_of(&advised(&rig.sandbox, "guidance")[0]).into();
    (rig, id)
}

fn add_to_codex_config(rig: &Rig, line: &str) {
    let file = rig.folder().join("config.toml");
    write(
        &file,
        format!("{line}\n{}", fs::read_to_string(&file).unwrap()),
    );
}

#[test]
#[ignore = "needs the real hosts"]
fn claude_code_reads_it_beside_instructions_wherever_those_are() {
    isolated(|| {
        for page in [
            "AGENTS.md",
            "CLAUDE.md",
            ".claude/AGENTS.md",
            "api/AGENTS.md",
            "../AGENTS.md",
        ] {
            let (rig, id) = with_advice(Host::ClaudeCode);
            let source = rig.sandbox.project.join("api/cart.rs");
            write(&source, "fn total() {}");
            write(&rig.sandbox.project.join(page), OWN);
            run(&rig.sandbox, &format!("apply {id} --yes"));
            // A subfolder's instructions come once the agent has read a file there.
            rig.task("Look", [tool("Read", json!({ "file_path": source }))]);
            let request = rig.model.request_for("Look");
            assert_eq!(
                [OWN, GUIDANCE].map(|text| request.contains(text)),
                [true, true],
                "{page}"
            );
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn codex_reads_it_beside_agents_md_and_beside_a_fallback_file() {
    isolated(|| {
        for page in ["AGENTS.md", "CLAUDE.md"] {
            let (rig, id) = with_advice(Host::Codex);
            add_to_codex_config(&rig, r#"project_doc_fallback_filenames = ["CLAUDE.md"]"#);
            write(&rig.sandbox.project.join(page), OWN);
            run(&rig.sandbox, &format!("apply {id} --yes"));
            rig.task("Say hello", []);
            let request = rig.model.request_for("Say hello");
            assert_eq!(
                [OWN, GUIDANCE].map(|text| request.contains(text)),
                [true, true],
                "{page}"
            );
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn past_codexs_limit_it_is_refused_until_the_limit_is_raised() {
    isolated(|| {
        let (rig, id) = with_advice(Host::Codex);
        write(
            &rig.sandbox.project.join("AGENTS.md"),
            format!("{OWN}\n").repeat(1_600),
        );
        assert_has(
            &fail(&rig.sandbox, &format!("apply {id} --yes")),
            &["project_doc_max_bytes"],
        );
        add_to_codex_config(&rig, "project_doc_max_bytes = 40000");
        run(&rig.sandbox, &format!("apply {id} --yes"));
        rig.task("Say hello", []);
        assert!(rig.model.request_for("Say hello").contains(GUIDANCE));
    });
}

//! What the page holds. What it does is tested in Chromium, by `tooltime-cli/tests/page.rs`.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use testkit::sample::fixed_history;
use testkit::sandbox::MARKER;
use tooltime_core::{Id, TaskRecord};

use crate::{Flags, Shown};

fn entries(count: usize) -> Vec<TaskRecord> {
    fixed_history(count)
        .into_iter()
        .map(testkit::stored)
        .collect()
}

fn page(entries: &[TaskRecord], options: Flags) -> String {
    Shown::new(entries, options).page(entries)
}

fn block(page: &str, name: &str) -> Option<Value> {
    let (_, rest) = page.split_once(&format!(r#"id="data-{name}">"#))?;
    Some(serde_json::from_str(rest.split_once("</script>")?.0).unwrap())
}

fn data(page: &str) -> Value {
    block(page, "main").unwrap()
}

#[test]
fn a_name_enters_only_on_request_and_a_directory_never() {
    let mut entries = entries(60);
    for entry in &mut entries {
        entry.project = Id::new("0123456789abcdef").ok();
        entry.project_name = Some(MARKER.into());
        entry.directory = Some("/home/dev/private".into());
    }
    let options = || Flags::new("test").with_advice();
    let advice = Shown::new(&entries, options().project_names(true))
        .report
        .advice
        .unwrap();
    assert!(
        advice
            .changes
            .iter()
            .any(|change| change.headline().contains(MARKER))
    );

    let unnamed = page(&entries, options());
    assert!(!unnamed.contains(MARKER) && unnamed.contains("project 012345"));
    let named = page(&entries, options().project_names(true));
    assert_eq!(data(&named)["taskKinds"][0]["project"], MARKER);
    assert!(!named.contains("/home/dev/private"));
}

#[test]
fn projects_of_one_name_are_told_apart() {
    let mut entries = entries(4);
    let projects = [
        ("aaaaaa11", None),
        ("aaaaaa11", Some("shop")),
        ("bbbbbb22", Some("shop")),
        ("cc", Some("blog")),
    ];
    for (entry, (key, name)) in entries.iter_mut().zip(projects) {
        entry.project = Id::new(key).ok();
        entry.project_name = name.map(Into::into);
    }
    let data = data(&page(&entries, Flags::new("test").project_names(true)));
    let mut names: Vec<&Value> = data["taskKinds"]
        .as_array()
        .unwrap()
        .iter()
        .map(|kind| &kind["project"])
        .collect();
    names.dedup();
    assert_eq!(json!(names), json!(["shop aaaaaa", "shop bbbbbb", "blog"]));
}

#[test]
fn no_text_of_a_user_becomes_markup() {
    let text = "</script></noscript></pre><!--<img src=x>";
    let mut entries = entries(1);
    entries[0].commands.insert(1, text.into());
    (entries[0].project, entries[0].project_name) = (Id::new("key").ok(), Some(text.into()));
    entries[0].tag = Some(text.into());
    let page = page(&entries, Flags::new(text).project_names(true).details(true));

    assert!(!page.contains("<img") && !page.contains("<!--"));
    let blocks = page.matches("<script type=").count();
    assert_eq!(page.matches("</script>").count(), blocks);
    assert_eq!(page.matches("</noscript>").count(), 1);
    let data = data(&page);
    let rows = data["rows"].as_array().unwrap();
    let command = rows.iter().find(|row| row["id"] == "command:0").unwrap();
    assert_eq!(command["labels"], json!([text]));
}

#[test]
fn an_empty_page_says_why() {
    let page = page(
        &[],
        Flags::new("test").why_empty("Off Mode records nothing."),
    );
    assert_eq!(data(&page)["whyEmpty"], "Off Mode records nothing.");
}

#[test]
fn a_large_page_keeps_every_task_and_the_waterfalls_of_the_slowest_and_newest() {
    let mut entries = entries(8_000);
    entries.sort_by_key(|entry| entry.trace.started_at);
    let page = page(&entries, Flags::new("test"));
    let data = data(&page);
    assert_eq!(data["tasks"].as_array().unwrap().len(), entries.len());

    let drawn: BTreeSet<usize> = page
        .split(r#"id="data-task-"#)
        .skip(1)
        .map(|rest| rest.split_once('"').unwrap().0.parse().unwrap())
        .collect();
    assert_eq!(data["waterfalls"]["count"], drawn.len());
    let steps = |&place: &usize| {
        let trace = &entries[place].trace;
        trace.calls.len() + trace.model_turns.len()
    };
    assert!((49_000..=50_000).contains(&drawn.iter().map(steps).sum::<usize>()));
    let time = |&place: &usize| entries[place].trace.active_time();
    let slowest = (0..entries.len()).max_by_key(time).unwrap();
    assert!(drawn.contains(&slowest) && drawn.contains(&(entries.len() - 1)));
    assert!(drawn.len() < entries.len());
}

//! What the page holds. What it does is tested in Chromium, by `tooltime-cli/tests/page.rs`.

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

fn data(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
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
    let names: Vec<&Value> = data["taskKinds"]
        .as_array()
        .unwrap()
        .iter()
        .map(|kind| &kind["project"])
        .collect();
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
    assert_eq!(
        (
            page.matches("</script>").count(),
            page.matches("</noscript>").count()
        ),
        (2, 1)
    );
    assert_eq!(data(&page)["commands"], json!([text]));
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
fn ten_thousand_short_tasks_all_fit_in_six_megabytes() {
    let page = page(&entries(10_000), Flags::new("test"));
    assert!(page.len() < 6_000_000, "{}", page.len());
    assert_eq!(data(&page)["tasks"].as_array().unwrap().len(), 10_000);
}

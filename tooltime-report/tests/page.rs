//! What the page holds. What it does is tested in Chromium, by `tooltime-cli/tests/page.rs`.

use serde_json::{Value, json};
use testkit::sample::fixed_history;
use testkit::sandbox::MARKER;
use tooltime_advice::{Facts, Task, advise};
use tooltime_report::{Comparison, Entry, Options, Report};

fn entries(count: usize) -> Vec<Entry> {
    fixed_history(count).into_iter().map(Entry::from).collect()
}

fn page(entries: &[Entry], options: Options) -> String {
    Report::new(entries, options).html(&Comparison::new([]))
}

fn data(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn a_name_enters_only_on_request_and_a_directory_never() {
    let mut entries = entries(60);
    for entry in &mut entries {
        entry.project = Some("0123456789abcdef".into());
        entry.project_name = Some(MARKER.into());
        entry.directory = Some("/home/dev/private".into());
    }
    let named = |entry| {
        Task::new(entry)
            .project(Some("0123456789abcdef"))
            .name(Some(MARKER))
    };
    let tasks: Vec<Task> = entries.iter().map(|entry| named(&entry.trace)).collect();
    let advice = advise(
        &tasks,
        |_| Facts::default(),
        &tooltime_advice::Options::default(),
    );
    assert!(
        advice
            .changes
            .iter()
            .any(|change| change.headline().contains(MARKER))
    );
    let options = || Options::new("test").advice(advice.clone());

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
        entry.project = Some(key.into());
        entry.project_name = name.map(String::from);
    }
    let data = data(&page(&entries, Options::new("test").project_names(true)));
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
    (entries[0].project, entries[0].project_name) = (Some(text.into()), Some(text.into()));
    entries[0].tag = Some(text.into());
    let page = page(
        &entries,
        Options::new(text).project_names(true).details(true),
    );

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
        Options::new("test").why_empty("Off Mode records nothing."),
    );
    assert_eq!(data(&page)["whyEmpty"], "Off Mode records nothing.");
}

#[test]
fn ten_thousand_short_tasks_all_fit_in_six_megabytes() {
    let page = page(&entries(10_000), Options::new("test"));
    assert!(page.len() < 6_000_000, "{}", page.len());
    assert_eq!(data(&page)["tasks"].as_array().unwrap().len(), 10_000);
}

//! What the hooks have stored stays, unless the user asks otherwise.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::session::*;
use crate::*;

/// Starts a session in a store that has a file of each of these ages, and returns the ages that are left.
fn left_after_a_start(config: Value, ages_in_days: impl Iterator<Item = u64> + Clone) -> Vec<u64> {
    let sandbox = with_config(config);
    let folder = state_dir(&sandbox)
        .join("state/pi-tooltime")
        .join(sandbox.store().file_name().unwrap());
    let file = |age: u64| folder.join(format!("{age}.jsonl"));
    for age in ages_in_days.clone() {
        write(&file(age), "");
        let date = SystemTime::now() - Duration::from_secs(age * 86_400 + 60);
        File::open(file(age)).unwrap().set_modified(date).unwrap();
    }
    Session::new(&sandbox, "one").start("startup");
    wait_for_catch_up(&sandbox);
    ages_in_days.filter(|&age| file(age).exists()).collect()
}

#[test]
fn only_the_users_own_retention_deletes() {
    assert_eq!(left_after_a_start(json!({}), 0..400).len(), 400);
    assert_eq!(
        left_after_a_start(json!({ "retentionDays": 30 }), 0..400).last(),
        Some(&30)
    );
}

#[test]
fn a_date_that_has_jumped_a_year_deletes_nothing() {
    assert_eq!(
        left_after_a_start(json!({ "retentionDays": 30 }), 365..390).len(),
        25
    );
}

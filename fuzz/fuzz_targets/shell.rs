//! No command panics the classifier, and none hides a write that comes before it.

#![no_main]

use tooltime_core::{Input, Key, Place, classify};

libfuzzer_sys::fuzz_target!(|command: &str| {
    let (place, key) = (
        Place::new("/home/dev/shop").home("/home/dev"),
        Key::new([7; 32]),
    );
    let after_write = format!("rm a\n{command}");
    for shell in ["bash", "powershell"] {
        let class = classify(shell, &Input::command(command), &place, &key);
        assert_eq!(class.label.unwrap().as_str().parse().ok(), class.label);
        assert!(classify(shell, &Input::command(&after_write), &place, &key).mutates);
    }
    // The same text as the name and the input of a custom tool.
    let (name, input) = command.split_once(' ').unwrap_or((command, "{}"));
    classify(name, &Input::json(input), &place, &key);
});

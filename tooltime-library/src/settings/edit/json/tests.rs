use proptest::prelude::*;

use super::*;

const ALLOW: [&str; 2] = ["permissions", "allow"];

fn pushed(text: &str) -> String {
    let mut document = Document::parse(text, BTreeMap::new()).unwrap();
    document.push(&ALLOW, &"new").unwrap();
    document.text()
}

#[test]
fn a_new_item_is_laid_out_like_its_neighbours() {
    let fresh = "{\n  \"permissions\": {\n    \"allow\": [\n      \"new\"\n    ]\n  }\n}";
    assert_eq!(pushed(""), format!("{fresh}\n"));
    assert_eq!(pushed("\u{feff}{}"), format!("\u{feff}{fresh}"));
    assert_eq!(
        pushed("{\r\n\t\"a\": 1.50\r\n}"),
        "{\r\n\t\"a\": 1.50,\r\n\t\"permissions\": {\r\n\t\t\"allow\": [\r\n\t\t\t\"new\"\r\n\t\t]\r\n\t}\r\n}"
    );
    assert_eq!(
        pushed("{\n    \"permissions\": { \"allow\": [\"\\u00e9\"], \"deny\": [] }\n}\n"),
        "{\n    \"permissions\": { \"allow\": [\"\\u00e9\", \"new\"], \"deny\": [] }\n}\n"
    );
    assert_eq!(
        pushed(r#"{"a":1}"#),
        r#"{"a":1, "permissions": {"allow": ["new"]}}"#
    );
}

/// Settings with any white space between any two tokens, and each container missing, empty or filled.
fn any_settings() -> impl Strategy<Value = String> {
    let shapes = vec![
        "_",
        "_{_}_",
        r#"_{_"é"_:_1e3_}_"#,
        r#"_{_"permissions"_:_{_}_}_"#,
        r#"_{_"permissions"_:_{_"deny"_:_[_]_}_,_"hooks"_:_{_}_}_"#,
        r#"_{_"permissions"_:_{_"allow"_:_[_]_,_"ask"_:_[_"x"_]_}_}_"#,
        r#"_{_"a"_:_0_,_"a"_:_1_,_"permissions"_:_{_"allow"_:_[_"x"_,_"]"_]_}_,_"hooks"_:_{_"Stop"_:_[_]_}_}_"#,
    ];
    let spaces = prop::collection::vec("( |\t|\n|\r\n){0,3}", 40);
    ("\u{feff}?", prop::sample::select(shapes), spaces).prop_map(|(mark, shape, spaces)| {
        let tokens = shape.split('_').zip(spaces);
        mark + &tokens
            .map(|(token, space)| token.to_string() + &space)
            .collect::<String>()
    })
}

proptest! {
    #![proptest_config(testkit::seeded(512))]

    #[test]
    fn items_come_out_in_any_order_and_leave_the_old_bytes(
        original in any_settings(),
        adding in Just(vec![0, 1, 2, 3]).prop_shuffle(),
        removing in Just(vec![0, 1, 2, 3]).prop_shuffle(),
    ) {
        let additions = [
            (ALLOW, json!("one")),
            (ALLOW, json!("two")),
            (["hooks", "Stop"], json!({"hooks": [{"command": "a"}]})),
            (["hooks", "Start"], json!({"hooks": []})),
        ];
        let mut document = Document::parse(&original, BTreeMap::new()).unwrap();
        let mut expected = document.value().unwrap();
        for (keys, item) in adding.iter().map(|&index| &additions[index]) {
            document.push(keys, item).unwrap();
            match &mut expected[keys[0]][keys[1]] {
                Value::Array(list) => list.push(item.clone()),
                missing => *missing = json!([item]),
            }
            prop_assert_eq!(&document.value().unwrap(), &expected);
        }
        for (keys, item) in removing.iter().map(|&index| &additions[index]) {
            let value = document.value().unwrap();
            let index = value[keys[0]][keys[1]].as_array().unwrap().iter().position(|it| it == item).unwrap();
            document.remove(&keys.map(Segment::Key), index).unwrap();
        }
        prop_assert_eq!(document.text(), original);
        prop_assert!(document.scaffold.is_empty());
    }
}

use toml_edit::{DocumentMut, Item, TableLike};

use super::convergence::Dice;
use super::*;

fn only(name: &str, texts: [&str; 2], verdict: Verdict, at: &str) -> String {
    let at = json!(at).to_string();
    let found = differences(name, texts).into_iter().find(|it| it.at.0.get() == at);
    decide(name, texts, verdict, &[found.unwrap().id]).unwrap()
}

#[test]
fn toml_is_the_same_however_its_tables_are_written() {
    let clean = "[a]\nb = 1\nwhen = 2026-03-01T09:30:00Z\n[[c]]\nd = 'x'\n";
    for other in [
        "a.b = 1\na.when = 2026-03-01 09:30:00Z\nc = [{ d = \"x\" }]\n",
        "\u{feff}# Title\r\n\r\n[[ c ]]\r\n\"d\" = \"\"\"x\"\"\"\r\n\r\n[a]\r\nwhen = 2026-03-01T09:30:00Z\r\nb = 0x1",
    ] {
        assert_eq!(listed("A.TOML", clean, other), [""; 0], "{other}");
    }
    assert!(problems(&printed("a.toml", "a = 1\na = 2\n"))[0].starts_with("Line 2: duplicate key"));
}

#[test]
fn a_toml_value_is_decided_with_comments_and_layout_kept() {
    let old = "# Shop\n[package]\nversion = '1.0'   # bump me\n\n[deps]\n# Parses\nserde = \"1\"\n";
    let new = "# Shop\n[package]\nversion = '1.1'   # bump me\n\n[deps]\n# Parses\nserde = \"1\"\nregex = \"2\"\n";
    assert_eq!(
        only("a.toml", [old, new], Verdict::Revert, "/package/version"),
        new.replace("1.1", "1.0")
    );
    assert_eq!(
        only("a.toml", [old, new], Verdict::Accept, "/deps/regex"),
        new.replace("1.1", "1.0")
    );
}

#[test]
fn an_xml_value_is_decided_with_comments_and_layout_kept() {
    let old = "<?xml version='1.0'?>\n<!-- shop -->\n<a  x='1'>\n\t<b>one &amp; two</b> <!-- b -->\n</a>\n";
    let new = &old.replace("'1'", "'2'").replace("two", "three");
    let found = listed("a.xml", old, new);
    assert_eq!(found, [r#"/a/@x: "1" > "2""#, r#"/a/b: "one & two" > "one & three""#]);
    assert_eq!(only("a.xml", [old, new], Verdict::Revert, "/a/b"), old.replace("'1'", "'2'"));
}

#[test]
fn xml_entities_are_never_expanded() {
    let levels =
        (1..10).map(|n| format!("<!ENTITY e{n} \"{}\">", format!("&e{};", n - 1).repeat(10)));
    let bomb =
        format!("<!DOCTYPE a [<!ENTITY e0 \"ha\">{}]><a>&e9;</a>", levels.collect::<String>());
    let outside = "<!DOCTYPE a [<!ENTITY e SYSTEM \"Cargo.toml\">]><a>&e;</a>";
    let shown = [&bomb[..], outside].map(|text| printed("a.xml", text).to_string());
    assert!(shown[0].contains("entit") && !shown[0].contains("haha"), "{}", shown[0]);
    assert!(!shown[1].contains("[package]"), "{}", shown[1]);
}

fn inline(value: &Value) -> String {
    let list = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Null => "false".into(),
        Value::Array(items) => format!("[{}]", list(items.iter().map(inline).collect())),
        Value::Object(members) => format!(
            "{{{}}}",
            list(
                members
                    .iter()
                    .map(|(key, it)| format!("{} = {}", json!(key), inline(it)))
                    .collect()
            )
        ),
        _ => value.to_string(),
    }
}

/// Each table as a section, with dotted keys or inline, by chance.
fn write_toml(
    dice: &mut Dice,
    table: &Value,
    section: &str,
    dotted: &str,
    later: &mut String,
) -> String {
    let mut text = String::new();
    for (key, value) in table.as_object().unwrap() {
        let key = format!("{dotted}{}", json!(key));
        let path = format!("{section}{key}");
        let mut open = |dice: &mut Dice, heading: String, table| {
            let mut nested = String::new();
            *later += &format!("\n{heading}{}\n", dice.remark("#"));
            *later += &write_toml(dice, table, &format!("{path}."), "", &mut nested);
            *later += &nested;
        };
        match (value, dice.below(4)) {
            (Value::Object(_), 0 | 1) => open(dice, format!("[{path}]"), value),
            (Value::Object(members), 2) if !members.is_empty() => {
                text += &write_toml(dice, value, section, &format!("{key}."), later)
            }
            (Value::Array(items), 0..3)
                if !items.is_empty() && items.iter().all(Value::is_object) =>
            {
                items.iter().for_each(|item| open(dice, format!("[[{path}]]"), item));
            }
            _ => text += &format!("{key} = {}{}\n", inline(value), dice.remark("#")),
        }
    }
    text
}

fn read_toml(text: &str) -> Value {
    fn table(table: &dyn TableLike) -> Value {
        table.iter().map(|(key, it)| (key, item(it))).collect()
    }
    fn item(it: &Item) -> Value {
        match (it.as_table_like(), it.as_array_of_tables(), it.as_array()) {
            (Some(members), ..) => table(members),
            (_, Some(tables), _) => tables.iter().map(|it| table(it)).collect(),
            (.., Some(items)) => items.iter().map(|it| item(&Item::Value(it.clone()))).collect(),
            _ => json!([json!(it.as_str()), json!(it.as_integer()), json!(it.as_bool())]),
        }
    }
    table(text.parse::<DocumentMut>().unwrap_or_else(|error| panic!("{error}\n{text}")).as_table())
}

#[test]
fn any_toml_differences_can_be_decided_and_then_the_rest() {
    for_seeds(250, |dice| {
        let old = json!({ "a": dice.value(3), "b": dice.value(3), "c": [{ "d": dice.value(2) }, { "e": 1 }] });
        let mut new = old.clone();
        new.as_object_mut().unwrap().values_mut().for_each(|value| dice.edit(value));
        let [old, new] = [old, new].map(|value| {
            let mut later = String::new();
            format!(
                "# Kept\nkept = 1 # too\n{}{later}",
                write_toml(dice, &value, "", "", &mut later)
            )
        });
        assert!(
            converge("a.toml", [&old, &new], dice, read_toml)
                .starts_with("# Kept\nkept = 1 # too\n")
        );
    });
}

fn write_xml(dice: &mut Dice, name: &str, value: &Value, margin: &str) -> String {
    let escaped = |value: &Value| value.to_string().replace('"', "").replace(", b", " &amp; b");
    let inner = format!("{margin}  ");
    let (mut attributes, mut content) = (String::new(), String::new());
    match value {
        Value::Array(items) => {
            items.iter().for_each(|item| content += &write_xml(dice, "item", item, &inner))
        }
        Value::Object(members) => {
            for (key, member) in members {
                let key = format!("k{}", key.replace([' ', '/'], "-"));
                match member.is_number() {
                    true => attributes += &format!(" {key}='{member}'"),
                    false => content += &write_xml(dice, &key, member, &inner),
                }
            }
        }
        _ => {
            return format!(
                "{margin}<{name}>{}</{name}>{}",
                escaped(value),
                dice.pick(&["", "", " <!-- note -->"])
            );
        }
    }
    match content.is_empty() && dice.below(2) == 0 {
        true => format!("{margin}<{name}{attributes}/>"),
        false => format!("{margin}<{name}{attributes}>{content}{margin}</{name}>"),
    }
}

fn read_xml(text: &str) -> Value {
    fn element(node: roxmltree::Node) -> Value {
        let mut read = json!({ "#": node.children().filter(|it| it.is_text()).filter_map(|it| it.text()).collect::<String>().trim() });
        node.attributes().for_each(|it| read[format!("@{}", it.name())] = it.value().into());
        for child in node.children().filter(|it| it.is_element()) {
            let list =
                read.as_object_mut().unwrap().entry(child.tag_name().name()).or_insert(json!([]));
            list.as_array_mut().unwrap().push(element(child));
        }
        read
    }
    element(
        roxmltree::Document::parse(text)
            .unwrap_or_else(|error| panic!("{error}\n{text}"))
            .root_element(),
    )
}

#[test]
fn any_xml_differences_can_be_decided_and_then_the_rest() {
    for_seeds(250, |dice| {
        let old = json!([dice.value(3), dice.value(3)]);
        let mut new = old.clone();
        dice.edit(&mut new);
        let [old, new] = [old, new]
            .map(|value| format!("<!-- Kept -->{}\n", write_xml(dice, "root", &value, "\n")));
        assert!(
            converge("a.xml", [&old, &new], dice, read_xml).starts_with("<!-- Kept -->\n<root")
        );
    });
}

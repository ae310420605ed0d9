//! Any subset of the differences can be decided, and then the rest, in any layout.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestRng};

use super::*;

const KEYS: &[&str] = &["a", "b", "id", "name", "x y", "é", "a/b", "1"];
const TEXTS: &[&str] =
    &["", "x", "a, b", "two\nlines\n", "no end\n# hash", "k: v", "ü", "kept\n\n", "true"];

pub struct Dice(pub TestRng);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    pub fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.below(options.len())]
    }

    pub fn value(&mut self, depth: usize) -> Value {
        match self.below(if depth == 0 { 4 } else { 9 }) {
            0 => json!(self.below(4)),
            1 => [json!(null), json!(true)][self.below(2)].clone(),
            2 | 3 => json!(self.pick(TEXTS)),
            4 | 5 => (0..self.below(4)).map(|_| self.value(depth - 1)).collect(),
            _ => (0..self.below(5)).map(|_| (self.pick(KEYS), self.value(depth - 1))).collect(),
        }
    }

    fn edit_list(&mut self, items: &mut Vec<Value>) {
        items.retain(|_| self.below(5) > 0);
        items.iter_mut().for_each(|item| self.edit(item));
        while self.below(3) == 0 {
            items.insert(self.below(items.len() + 1), self.value(2));
        }
    }

    pub fn edit(&mut self, value: &mut Value) {
        match value {
            _ if self.below(7) == 0 => *value = self.value(2),
            Value::Array(items) => self.edit_list(items),
            Value::Object(members) => {
                members.retain(|_, _| self.below(5) > 0);
                members.values_mut().for_each(|member| self.edit(member));
                while self.below(3) == 0 {
                    members.insert(self.pick(KEYS).into(), self.value(2));
                }
            }
            _ => {}
        }
    }

    /// Each with its key and colon, and members in any order.
    fn entries<'v>(&mut self, value: &'v Value, is_yaml: bool) -> Vec<(String, &'v Value)> {
        let Value::Object(members) = value else {
            return value
                .as_array()
                .into_iter()
                .flatten()
                .map(|item| (String::new(), item))
                .collect();
        };
        let key = |key: &str| if is_yaml { format!("{key}:") } else { format!("{}:", json!(key)) };
        let mut entries: Vec<_> =
            members.iter().map(|(name, member)| (key(name), member)).collect();
        let turn = self.below(entries.len().max(1));
        entries.rotate_left(turn);
        entries
    }

    pub fn remark(&mut self, opener: &str) -> String {
        if self.below(5) == 0 { format!(" {opener} note {}", self.below(9)) } else { String::new() }
    }

    /// JSON with comments, or YAML in brackets.
    fn flow(&mut self, value: &Value, margin: Option<&str>, opener: &str) -> String {
        let entries = self.entries(value, opener == "#");
        if entries.is_empty() {
            return value.to_string();
        }
        let layout = margin.map_or(0, |_| self.below(4));
        let inner = margin.map(|margin| format!("{margin}  "));
        let line = format!("\n{}", inner.as_deref().unwrap_or_default());
        let mut text = String::from(if value.is_array() { "[" } else { "{" });
        for (index, (key, entry)) in entries.iter().enumerate() {
            if layout > 1 || layout == 1 && self.below(2) == 0 {
                text += &(self.remark(opener) + &line);
                text += &self.pick(&["", "", "", "\n"]).replace('\n', &line);
            }
            text += &format!("{key} {}", self.flow(entry, inner.as_deref(), opener));
            text += if index + 1 < entries.len() || self.below(6) == 0 { "," } else { "" };
        }
        if layout > 1 {
            text += &(self.remark(opener) + &line);
        }
        text + if value.is_array() { "]" } else { "}" }
    }

    /// What follows a colon, a dash or `---`, to the end of its last line.
    fn block(&mut self, value: &Value, margin: &str, after: &str) -> String {
        let entries = self.entries(value, true);
        let inner = format!("{margin}{}", self.pick(&["  ", "    "]));
        if let Some(text) =
            value.as_str().filter(|text| text.contains('\n') && !text.ends_with("\n\n"))
        {
            let lines: String = text.lines().map(|line| format!("{inner}{line}\n")).collect();
            return format!(
                " |{}{}\n{lines}",
                if text.ends_with('\n') { "" } else { "-" },
                self.remark("#")
            );
        }
        if entries.is_empty() || self.below(5) == 0 {
            let text = match value {
                Value::Null if self.below(2) == 0 => String::new(),
                Value::String(text) if ["x", "a, b", "ü"].contains(&&**text) => format!(" {text}"),
                _ => format!(" {}", self.flow(value, Some(&inner), "#")),
            };
            return format!("{text}{}\n", self.remark("#"));
        }
        let is_compact = after == "-" && self.below(4) > 0;
        let is_flush = after == "---" || after == ":" && value.is_array() && self.below(2) == 0;
        let inner = if is_compact {
            format!("{margin}  ")
        } else if is_flush {
            margin.into()
        } else {
            inner
        };
        let mut text = if is_compact { " ".into() } else { self.remark("#") + "\n" };
        for (index, (key, entry)) in entries.into_iter().enumerate() {
            if index > 0 || !is_compact {
                text += &self.pick(&["", "", "", "\n", "@# above\n"]).replace('@', &inner);
                text += &inner;
            }
            let (lead, after) = if key.is_empty() { ("-", "-") } else { (&*key, ":") };
            text += &format!("{lead}{}", self.block(entry, &inner, after));
        }
        text
    }

    fn file(&mut self, name: &str, documents: &[Value]) -> String {
        let mut text = String::new();
        for document in documents {
            text += &match name {
                "a.json" => self.flow(document, Some(""), "//") + "\n",
                "a.jsonl" => self.flow(document, None, "//") + "\n",
                _ => format!("---{}", self.block(document, "", "---")),
            };
        }
        if !documents.first().is_some_and(Value::is_null) && self.below(2) == 0 {
            text = text.trim_start_matches("---").trim_start_matches([' ', '\n']).into();
        }
        if self.below(4) == 0 {
            text.pop();
        }
        text.replace('\n', self.pick(&["\n", "\n", "\r\n"]))
    }
}

fn converge(name: &str, mut dice: Dice) {
    let count = if name == "a.json" { 1 } else { 1 + dice.below(2) };
    let old: Vec<_> = (0..count).map(|_| dice.value(3)).collect();
    let mut new = old.clone();
    if count == 1 {
        dice.edit(&mut new[0])
    } else {
        dice.edit_list(&mut new)
    }
    let mut texts = [&old, &new].map(|documents| dice.file(name, documents));
    assert_eq!(printed(name, &texts[1])["documents"], json!(new), "{texts:#?}");

    let verdicts = [Verdict::Accept, Verdict::Revert];
    let (side, mixes) = (dice.below(2), dice.below(2) == 0);
    for round in 0..3 {
        let side = if mixes { dice.below(2) } else { side };
        let mut chosen = ids(name, [&texts[0], &texts[1]]);
        chosen.retain(|_| round == 2 || dice.below(2) == 0);
        let decided = decide(name, [&texts[0], &texts[1]], verdicts[side], &chosen);
        texts[side] = decided.unwrap_or_else(|error| panic!("{} {side} {texts:#?}", error.message));
    }
    let [left, right] = texts.each_ref().map(|text| printed(name, text)["documents"].take());
    assert_eq!(left, right, "{texts:#?}");
    if !mixes {
        assert_eq!(left, json!([new, old][side]));
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, max_shrink_iters: 0, ..Config::default() })]

    #[test]
    fn any_subset_and_then_the_rest_converges(seed: [u8; 32]) {
        for name in ["a.json", "a.jsonl", "a.yaml"] {
            converge(name, Dice(TestRng::from_seed(RngAlgorithm::ChaCha, &seed)));
        }
    }
}

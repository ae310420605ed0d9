//! What a paragraph is, which its style may say for it: a heading, a quotation, or an item of which kind of list.

use foldhash::HashMap;
use roxmltree::Node;

use super::{Part, attribute, child, name, parse, setting};
use crate::reading::Unreadable;

/// Styles are based on one another, and a damaged file may do that in a circle.
const MAX_ANCESTORS: usize = 10;
/// Word has nine levels, and calls body text the tenth.
const LEVELS: u8 = 9;

#[derive(Clone, Default)]
pub struct Role {
    /// From 0.
    pub heading: Option<u8>,
    pub is_quote: bool,
    /// The id of its list.
    pub list: Option<String>,
    pub level: Option<u8>,
}

#[derive(Default)]
pub struct Styles {
    /// By id, each with the id of the style that it is based on.
    roles: HashMap<String, (Role, Option<String>)>,
    /// The first number of each list's level, where it has numbers.
    starts: HashMap<(String, u8), u64>,
}

impl Role {
    fn of(node: Node) -> Self {
        let level = |path: &[&str]| setting(node, path)?.parse().ok().filter(|&it| it < LEVELS);
        let list = setting(node, &["pPr", "numPr", "numId"]).map(String::from);
        Self {
            heading: level(&["pPr", "outlineLvl"]),
            is_quote: false,
            list,
            level: level(&["pPr", "numPr", "ilvl"]),
        }
    }

    fn or(self, other: &Self) -> Self {
        Self {
            heading: self.heading.or(other.heading),
            is_quote: self.is_quote || other.is_quote,
            list: self.list.or(other.list.clone()),
            level: self.level.or(other.level),
        }
    }

    /// Built-in styles have these names in every language.
    fn by_name(name: &str) -> Self {
        let name = name.to_ascii_lowercase();
        let number = |prefix: &str| {
            name.strip_prefix(prefix)?
                .trim()
                .parse::<u8>()
                .ok()?
                .checked_sub(1)
                .filter(|&it| it < LEVELS)
        };
        Self {
            heading: number("heading").or((name == "title").then_some(0)),
            is_quote: name.contains("quot"),
            list: None,
            level: number("list bullet").or(number("list number")),
        }
    }
}

impl Styles {
    pub fn read(styles: Option<&Part>, numbering: Option<&Part>) -> Result<Self, Unreadable> {
        let mut read = Self::default();
        let [styles, numbering] = [styles, numbering].map(|part| {
            part.map(|it| &it.xml[..]).filter(|xml| !xml.is_empty()).unwrap_or("<none/>")
        });
        for style in parse(styles)?.root_element().children() {
            let role =
                Role::by_name(setting(style, &["name"]).unwrap_or_default()).or(&Role::of(style));
            let base = setting(style, &["basedOn"]).map(String::from);
            read.roles.extend(attribute(style, "styleId").map(|id| (id.into(), (role, base))));
        }
        let numbering = parse(numbering)?;
        let all = || numbering.root_element().children();
        let designs: HashMap<_, _> =
            all().filter_map(|it| Some((attribute(it, "abstractNumId")?, it))).collect();
        for list in all().filter(|&it| name(it) == "num") {
            let design = setting(list, &["abstractNumId"]).and_then(|id| designs.get(id));
            let start = |level: Node| {
                setting(level, &["numFmt"])
                    .filter(|format| !["bullet", "none"].contains(format))?;
                let first =
                    setting(level, &["start"]).and_then(|it| it.parse::<u32>().ok()).unwrap_or(1);
                Some((
                    (attribute(list, "numId")?.into(), attribute(level, "ilvl")?.parse().ok()?),
                    first.into(),
                ))
            };
            read.starts.extend(
                design
                    .into_iter()
                    .flat_map(Node::children)
                    .take(2 * LEVELS as usize)
                    .filter_map(start),
            );
        }
        Ok(read)
    }

    pub fn role(&self, paragraph: Node) -> Role {
        let id =
            child(paragraph, "pPr").and_then(|it| setting(it, &["pStyle"])).unwrap_or_default();
        let styles =
            std::iter::successors(self.roles.get(id), |(_, base)| self.roles.get(base.as_ref()?));
        let role =
            styles.take(MAX_ANCESTORS).fold(Role::of(paragraph), |role, (style, _)| role.or(style));
        // Programs that write Word files by hand name styles that they do not define.
        let role = if self.roles.contains_key(id) { role } else { role.or(&Role::by_name(id)) };
        Role { list: role.list.filter(|id| id != "0"), ..role }
    }

    pub fn start(&self, list: &str, level: u8) -> Option<u64> {
        self.starts.get(&(list.into(), level)).copied()
    }
}

//! Functions that do no work.

use belay_protocol::overview::{Flag, FlagCode, PlaceSide};

use super::{Change, flag};
use crate::pattern::Pattern;
use crate::symbols::Id;
use crate::syntax::{is_block, nodes_at, statements};
use crate::words::{quote, words};

/// A statement that does nothing, or gives a value that takes no work.
pub(super) static NO_WORK: Pattern = Pattern::new(concat!(
    r#"\A(=>|pass|\.\.\.|:|return)?[\s,(]*((None|null|nullptr|NULL|nil|undefined|[Tt]rue|[Ff]alse|-?\d+(\.\d+)?|\[\]|\{\}|"\w*"|'\w*'"#,
    r"|default|Ok|(Vec|String)::new|vec!\[\]|Default::default|Optional\.empty|List\.of|Collections\.empty\w+",
    r"|new \w+List<>|Promise\.resolve|Task\.CompletedTask|string\.Empty)[\s,()]*)*[\s);]*\z",
));
/// A statement that only quiets the warning about an unused argument.
static UNUSED: Pattern = Pattern::new(r"\A(\(void\) ?|void |(let )?_ = |del )\w+;?\z");
static ABSTRACT: Pattern =
    Pattern::new(r"(?i)abstract|overload|subclass|overrid(den|e this|e in)|must implement");
static BASE_CLASS: Pattern = Pattern::new(r"Base|Abstract|ABC|Protocol|Interface|Mixin");

/// Functions that used to do work, and no longer do.
pub(super) fn emptied(change: &Change) -> Vec<Flag> {
    /// Fewer words than this were no work either.
    const LEAST_WORDS: usize = 4;
    let symbols = change.symbols;
    let emptied = |new: Id| {
        let (definition, old) = (symbols.get(new), symbols.partner(new)?);
        if !definition.is_function()
            || symbols.text(old) == symbols.text(new)
            || change.is_test_code(new.file, new.side, definition.line)
            || !is_empty(change, new)
        {
            return None;
        }
        let work = body(change, old)?.into_iter().filter(|it| !NO_WORK.is_in(it));
        let work = work.filter(|it| !it.starts_with(b"raise") && !it.starts_with(b"throw"));
        if work.flat_map(words).count() < LEAST_WORDS || is_abstract(change, new) {
            return None;
        }
        let now =
            body(change, new)?.last().map_or("empty".into(), |it| format!("only {}", quote(it)));
        let message =
            format!("The body of {} was removed, and it is now {now}.", quote(&definition.name));
        Some(flag(
            FlagCode::Stub,
            symbols.version(new),
            definition.line,
            Some(&definition.name),
            message,
        ))
    };
    symbols
        .all(PlaceSide::New)
        .filter(|id| change.is_examined(id.file))
        .filter_map(emptied)
        .collect()
}

pub(super) fn is_empty(change: &Change, id: Id) -> bool {
    let is_idle = |statement: &&[u8]| NO_WORK.is_in(statement) || UNUSED.is_in(statement);
    body(change, id).is_some_and(|body| body.iter().all(is_idle))
}

/// Whether it has one statement, with no branch in it.
pub(super) fn is_bare(change: &Change, id: Id) -> bool {
    let branches: [&[u8]; 6] = [b"if", b"unless", b"switch", b"match", b"case", b"try"];
    body(change, id).is_some_and(|body| {
        body.len() == 1 && !words(body[0]).next().is_some_and(|word| branches.contains(&word))
    })
}

pub(super) fn is_abstract(change: &Change, id: Id) -> bool {
    let (definition, version) = (change.symbols.get(id), change.symbols.version(id));
    let class = definition.parent.map(|index| change.symbols.get(Id { index, ..id }));
    let is_base = class.is_some_and(|class| {
        // A class that only inherits from a base has to fill its methods in.
        let heading = class.heading(version);
        BASE_CLASS.is_in(&class.name)
            || words(heading).any(|it| matches!(it, b"ABC" | b"ABCMeta" | b"Protocol"))
    });
    let is_overridden = |owner: &String| change.symbols.is_overridden(owner, &definition.name);
    definition.is_function()
        && (is_base
            || ABSTRACT.is_in(change.symbols.text(id))
            || definition.owner.as_ref().is_some_and(is_overridden))
}

/// The statements of a function.
fn body<'a>(change: &Change<'a>, id: Id) -> Option<Vec<&'a [u8]>> {
    let (definition, version) = (change.symbols.get(id), change.symbols.version(id));
    if !definition.is_function() && !definition.is_test() {
        return None;
    }
    let Some(bytes) = definition.body.clone() else {
        // Ruby gives an empty method no body. Elsewhere that is a declaration.
        return version.language.filter(|it| it.name == "ruby").map(|_| Vec::new());
    };
    let nodes = nodes_at(version, bytes.start).into_iter().filter(|it| it.byte_range() == bytes);
    let node = nodes.max_by_key(|it| is_block(*it))?;
    Some(statements(node).iter().map(|it| &version.bytes[it.byte_range()]).collect())
}

//! Uses of definitions that a change deleted or renamed. Names are not resolved, so a use counts only where the
//! language's rules, an import or a telling name ties it to the definition.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use belay_protocol::OsText;
use belay_protocol::overview::PlaceSide::{New, Old};
use belay_protocol::overview::{Flag, FlagCode, GoneDefinition};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Change, flag, in_order};
use crate::file::Version;
use crate::languages::Language;
use crate::pattern::Pattern;
use crate::symbols::{Id, Outline, Usage, usages};
use crate::words::{find_word, has_word, quote, words};

/// For each name. One flag stands for all its uses in a file.
const MAX_FILES: usize = 5;

/// A method that an ancestor or the language itself provides too.
static INHERITED: Pattern = Pattern::new(r"\b([Oo]verride|super)\b|\bbase\.");
static TELLING_NAME: Pattern = Pattern::new(r"[a-z0-9](_[a-z]|[A-Z])");
/// A module with these may offer names that it does not spell out.
static IMPORTS_ALL: Pattern =
    Pattern::new(r"^from \S+ import \*|^def __getattr__|^(pub )?use .*::\*");

pub(crate) fn gone(change: &Change) -> Vec<GoneDefinition> {
    let symbols = change.symbols;
    let remaining: FxHashSet<_> =
        symbols.all(New).map(|id| symbols.get(id)).map(|it| (&it.name, &it.owner)).collect();
    let still_here: FxHashSet<_> =
        symbols.all(New).map(|id| (id.file, &symbols.get(id).name)).collect();
    let has_left = |id: Id| match symbols.partner(id) {
        Some(new) => symbols.get(new).name != symbols.get(id).name,
        None => symbols.is_unpaired(id, change.partition),
    };
    let gone = |id: Id| {
        let (definition, version) = (symbols.get(id), symbols.version(id));
        if !definition.is_nameable()
            || !has_left(id)
            || still_here.contains(&(id.file, &definition.name))
        {
            return None;
        }
        let parent = definition.parent.map(|index| Id { index, ..id });
        let is_in_module = parent.is_some_and(|it| symbols.get(it).kind == "module");
        let is_member = definition.owner.is_some() && !is_in_module;
        // The flag for its class says it all, and what is local to a suite has no other users.
        let is_covered = parent.is_some_and(|it| {
            let outer = symbols.get(it);
            symbols.partner(it).is_none()
                || matches!(outer.kind, "suite" | "variable")
                || outer.kind == "impl" && has_word(outer.heading(version), "for")
        });
        let is_inherited = is_member
            && (INHERITED.is_in(symbols.text(id))
                || remaining.contains(&(&definition.name, &definition.owner)));
        (!is_covered && !is_inherited && !definition.name.starts_with("__")).then_some(
            GoneDefinition {
                name: definition.name.clone(),
                path: version.path.clone(),
                language: version.language?.family().into(),
                owner: definition.owner.clone().filter(|_| is_member),
                renamed_to: symbols.partner(id).map(|new| symbols.get(new).name.clone()),
            },
        )
    };
    let mut all: Vec<_> = symbols.all(Old).filter_map(gone).collect();
    all.dedup();
    all
}

/// A search of the project, as it is after the change, for an overview's `gone` definitions.
pub struct StillUsed<'a> {
    gone: &'a [GoneDefinition],
    by_name: FxHashMap<&'a [u8], Vec<usize>>,
    /// For each of `gone`.
    found: Mutex<Vec<Found>>,
}

#[derive(Default, Clone)]
struct Found {
    /// Uses that name the file that it was in, or are in that file.
    certain: Vec<Flag>,
    /// Uses that may as well mean another definition of the name, if there is one.
    likely: Vec<Flag>,
    has_namesake: bool,
    /// Its module still has the name, from elsewhere.
    is_passed_on: bool,
}

impl<'a> StillUsed<'a> {
    pub fn new(gone: &'a [GoneDefinition]) -> Self {
        let mut by_name: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (index, definition) in gone.iter().enumerate() {
            // Ruby's names may end in `?` or `!`.
            by_name
                .entry(words(definition.name.as_bytes()).next().unwrap_or_default())
                .or_default()
                .push(index);
        }
        Self { gone, by_name, found: Mutex::new(vec![Found::default(); gone.len()]) }
    }

    /// Whether a file of this name is worth reading. A script with no extension may be.
    pub fn wants(&self, path: &OsText) -> bool {
        match Language::of(&path.to_string(), b"") {
            Some(language) => self.gone.iter().any(|it| it.language == language.family()),
            None => !self.gone.is_empty() && path.as_path().extension().is_none(),
        }
    }

    /// Parses the file only if one of the names is in it.
    pub fn read(&self, path: &OsText, bytes: &[u8]) {
        let named: FxHashSet<&Vec<usize>> =
            words(bytes).filter_map(|word| self.by_name.get(word)).collect();
        let Some(language) = Language::of(&path.to_string(), bytes) else { return };
        let mut indexes: Vec<usize> = named.into_iter().flatten().copied().collect();
        indexes.retain(|&index| self.gone[index].language == language.family());
        if indexes.is_empty() {
            return;
        }
        let version = Version::new(path, New, bytes);
        let outline = Outline::new(&version, false);
        let defined: FxHashSet<&str> = outline
            .definitions
            .iter()
            .filter(|it| it.kind != "impl")
            .map(|it| it.name.as_str())
            .collect();
        for index in indexes {
            let gone = &self.gone[index];
            let here = in_file(gone, &version, defined.contains(gone.name.as_str()));
            let all = &mut self.found.lock().unwrap_or_else(PoisonError::into_inner)[index];
            all.certain.extend(here.certain);
            all.likely.extend(here.likely);
            all.has_namesake |= here.has_namesake;
            all.is_passed_on |= here.is_passed_on;
        }
    }

    /// Adds the `still-used` flags to an overview's others.
    pub fn add_flags(self, flags: &mut Vec<Flag>) {
        let found = self.found.into_inner().unwrap_or_else(PoisonError::into_inner);
        for found in found.into_iter().filter(|it| !it.is_passed_on) {
            let mut uses = found.certain;
            uses.extend(found.likely.into_iter().filter(|_| !found.has_namesake));
            uses.sort_by(|one, other| one.path.cmp(&other.path));
            flags.extend(uses.into_iter().take(MAX_FILES));
        }
        *flags = in_order(std::mem::take(flags));
    }
}

fn message(gone: &GoneDefinition) -> String {
    let what = match &gone.renamed_to {
        Some(name) => format!("renamed to {} in", quote(name)),
        None => "removed from".into(),
    };
    format!("{} was {what} {}, but this line still uses it.", quote(&gone.name), gone.path)
}

fn in_file(gone: &GoneDefinition, version: &Version, is_defined: bool) -> Found {
    let usages = usages(version, &gone.name);
    let has = |test: fn(&Usage) -> bool| usages.iter().any(|(_, usage)| test(usage));
    let is_defined = is_defined || has(|it| matches!(it, Usage::MacroDefinition));
    let is_bound = is_defined || has(|it| matches!(it, Usage::Binding));
    let is_assigned = has(|it| matches!(it, Usage::MemberBinding));
    let is_imported = has(|it| matches!(it, Usage::Import(_)));
    let is_home = *version.path == gone.path;
    let is_neighbour = version.path.as_path().parent() == gone.path.as_path().parent();
    let language = gone.language.as_str();
    let (module, folder) = (module_name(&gone.path, language), folder_name(&gone.path));
    let has_modules = matches!(language, "python" | "javascript" | "rust");
    let is_telling = TELLING_NAME.is_in(&gone.name);
    let has_owner = gone.owner.as_ref().is_some_and(|owner| has_word(version.bytes, owner));
    let imports_from = |statement: &[u8], source: &str| {
        // JavaScript names its source between quotes.
        let quote = statement.iter().position(|byte| b"'\"`".contains(byte));
        let statement = &statement[quote.filter(|_| language == "javascript").unwrap_or(0)..];
        // A package such as `json-ref` is not the module `ref`.
        let is_whole = |&at: &usize| !statement[..at].ends_with(b"-");
        find_word(statement, source)
            .filter(is_whole)
            .nth(usize::from(source == gone.name && has_modules && quote.is_none()))
            .is_some()
    };

    // Absent if it is no use of this definition.
    let is_certain = |usage: &Usage| match (usage, &gone.owner) {
        _ if is_defined => None,
        // Rust's modules are often renamed and exported again, so their names prove less.
        (Usage::Import(it), None) if imports_from(it, &module) => {
            Some(has_modules && language != "rust")
        }
        (Usage::Import(it), None) => (has_modules && imports_from(it, &folder)).then_some(false),
        (Usage::Import(it), Some(owner)) => imports_from(it, owner).then_some(false),
        (Usage::Member(receiver), None) if *receiver == module.as_bytes() => Some(false),
        (Usage::Member(_), None) if has_modules || language == "go" => None,
        (Usage::Member(it), None) => {
            (it.first()?.is_ascii_uppercase() || is_telling).then_some(false)
        }
        (Usage::Plain, None) if is_bound || is_imported => None,
        (Usage::Plain, None) if has_modules => is_home.then_some(true),
        (Usage::Plain, None) => (is_neighbour || language != "go").then_some(false),
        (Usage::Member(receiver), Some(owner)) => {
            let is_own = is_home && matches!(*receiver, b"self" | b"this" | b"Self" | b"cls");
            let is_named = receiver.to_ascii_lowercase().ends_with(owner.to_lowercase().as_bytes());
            // Rust's own types have many methods with long names.
            let is_telling = is_telling && (language != "rust" || has_owner);
            (is_own || is_named || is_telling || has_owner && gone.name.len() > 5).then_some(false)
        }
        (Usage::Plain, Some(_)) => {
            (is_home && !has_modules && language != "go" && !is_bound).then_some(false)
        }
        _ => None,
    };
    let used = usages.iter().find_map(|(line, usage)| Some((*line, is_certain(usage)?)));

    // Another file by the same name may be the one that imports mean.
    let own_module = module_name(version.path, language);
    let is_offered = is_imported || is_bound || is_assigned || IMPORTS_ALL.is_in(version.bytes);
    let mut found = Found {
        has_namesake: is_defined
            || is_assigned && gone.owner.is_some()
            || is_imported && used.is_none() && own_module == folder,
        is_passed_on: gone.owner.is_none()
            && (is_home && is_offered || is_defined && own_module == module),
        ..Found::default()
    };
    if let Some((line, is_certain)) = used {
        let list = if is_certain { &mut found.certain } else { &mut found.likely };
        list.push(flag(FlagCode::StillUsed, version, line, Some(&gone.name), message(gone)));
    }
    found
}

/// What other files call the file, or in Go its package.
fn module_name(path: &OsText, language: &str) -> String {
    let name = path.as_path().file_name().unwrap_or_default().to_string_lossy();
    match (name.split('.').next().unwrap_or_default(), language) {
        ("__init__" | "index" | "mod", _) | (_, "go") => folder_name(path),
        ("lib" | "main", "rust") => "crate".into(),
        (stem, _) => stem.into(),
    }
}

fn folder_name(path: &OsText) -> String {
    path.as_path().parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy().into()
}

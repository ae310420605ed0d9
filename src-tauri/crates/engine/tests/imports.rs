//! Imports point one way: no two modules of one folder may need each other, however indirectly.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Its names from the crate's root down.
type Module = Vec<String>;
type Sources = BTreeMap<Module, String>;

#[test]
fn the_engine_has_no_import_cycle() {
    let mut sources = Sources::new();
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut sources);
    assert!(sources.contains_key(&module("rpc::routes")));
    assert_eq!(cycles(&sources), Vec::<String>::new());
}

#[test]
fn a_cycle_is_found_however_its_imports_are_spelt() {
    let cycles = |files: &[(&str, &str)]| {
        cycles(&files.iter().map(|(name, text)| (module(name), text.to_string())).collect())
    };
    let (a, b) = (("a", "use crate::{b::{B, C}};"), ("b::deep", "fn f() { crate::c::g() }"));
    assert_eq!(cycles(&[a, ("b", ""), b, ("c", "// crate::a")]), [""; 0]);
    assert_eq!(cycles(&[a, ("b", ""), b, ("c", "use super::a;")]), ["a -> b -> c -> a"]);
    let folder = ("f", "pub use self::x::X;");
    let (x, y) = (("f::x", "use super::y::*;"), ("f::y", "use super::X;"));
    assert_eq!(cycles(&[folder, x, y]), ["f::x -> f::y -> f::x"]);
}

fn module(path: &str) -> Module {
    path.split("::").map(String::from).collect()
}

fn read(folder: &Path, parent: &[String], sources: &mut Sources) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let own = Vec::from_iter((!["mod", "lib"].contains(&name)).then(|| name.to_owned()));
        let module = [parent, &own].concat();
        if path.is_dir() {
            read(&path, &module, sources);
        } else {
            sources.insert(module, fs::read_to_string(&path).unwrap());
        }
    }
}

/// Every path that a module names within the crate, in an import or anywhere else.
fn paths(from: &Module, sources: &Sources) -> Vec<Module> {
    let code = sources[from].split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code: Vec<_> = code.lines().filter_map(|line| line.split("//").next()).collect();
    let code = code.join("\n");
    let starts = ["crate::", "super::", "self::", "use "].map(|it| code.match_indices(it));
    let starts = starts.into_iter().flatten().filter(|(at, _)| !code[..*at].ends_with(':'));
    let mut found = Vec::new();
    for (at, _) in starts {
        expand(code[at..].trim_start_matches("use "), from.clone(), &mut found);
    }
    found
}

/// Reads one path, or one tree of them in braces. Returns the text after it.
fn expand<'a>(mut text: &'a str, mut path: Module, found: &mut Vec<Module>) -> &'a str {
    if text.starts_with('{') {
        while !text.starts_with('}') {
            text = expand(text[1..].trim_start(), path.clone(), found);
            text = &text[text.find([',', '}']).unwrap()..];
        }
        return &text[1..];
    }
    let end = text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len());
    match &text[..end] {
        "crate" => path.clear(),
        "super" => drop(path.pop()),
        "self" | "" => {}
        name => path.push(name.into()),
    }
    match text[end..].strip_prefix("::") {
        Some(rest) => expand(rest, path, found),
        None => {
            found.push(path);
            &text[end..]
        }
    }
}

fn cycles(sources: &Sources) -> Vec<String> {
    let mut needs: BTreeMap<Module, BTreeSet<Module>> = BTreeMap::new();
    for from in sources.keys() {
        for path in paths(from, sources) {
            // A name that a folder passes on counts as that of the module that defines it.
            let folder = path[..path.len().saturating_sub(1)].to_vec();
            let passed_on = sources.contains_key(&folder).then(|| paths(&folder, sources));
            let is_source = |it: &Module| it.starts_with(&folder) && it.last() == path.last();
            let to = passed_on.into_iter().flatten().filter(is_source).max_by_key(Vec::len);
            let to = to.unwrap_or(path);
            let common = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
            if let (Some(from), Some(to)) = (from.get(..=common), to.get(..=common))
                && sources.contains_key(to)
            {
                needs.entry(from.into()).or_default().insert(to.into());
            }
        }
    }
    needs.keys().filter_map(|start| way_back(&mut vec![start], &needs)).collect()
}

/// Each cycle is reported once, from its first module in the alphabet.
fn way_back<'a>(
    way: &mut Vec<&'a Module>,
    needs: &'a BTreeMap<Module, BTreeSet<Module>>,
) -> Option<String> {
    for next in needs.get(*way.last()?)? {
        if next == way[0] {
            let names = way.iter().chain([&next]).map(|module| module.join("::"));
            return Some(names.collect::<Vec<_>>().join(" -> "));
        } else if next > way[0] && !way.contains(&next) {
            way.push(next);
            let found = way_back(way, needs);
            way.pop();
            if found.is_some() {
                return found;
            }
        }
    }
    None
}

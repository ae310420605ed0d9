//! Holds every part of a parsed command to the policy. What cannot be told from the text is refused.

use std::path::{Path, PathBuf};

use belay_guard::shell::{Access, Command, Form, Part, Source, Word};
use belay_guard::{Effect, Guard, Risk};

use super::places::resolve;
use super::{Policy, listed, unnamed};

const MAX_MATCHES: usize = 20_000;
const MAX_FOLDERS: usize = 32;
const ALWAYS_OPEN: [&str; 4] = ["/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr"];

/// To these, a lone `/` parts fields. They cannot read a folder.
const SPLITTERS: [&str; 6] = ["cut", "awk", "sort", "paste", "join", "column"];

type Checked<T = ()> = Result<T, String>;

/// With no list of `allowed` commands, any may run that reads only what it names.
pub fn check(policy: &Policy, allowed: Option<&[String]>, guard: &Guard, text: &str) -> Checked {
    // A `cd` may fail or be passed over, so the shell may be in any folder that it has been in. Each comes with the
    // first part that may run there again, which is later while `&&` keeps the parts after a `cd` in the new folder.
    let mut folders = vec![(policy.workspace.clone(), 0)];
    for (index, part) in guard.parse(text).iter().enumerate() {
        let current = folders.iter().filter(|(_, from)| *from <= index).map(|it| it.0.clone());
        let current: Vec<_> = current.collect();
        let open = |access, word: &Word| {
            current.iter().try_for_each(|folder| check_path(policy, folder, access, word))
        };
        match part {
            Part::Command(command) if command.words[0].text == "cd" => {
                let entered = current.iter().map(|folder| enter(policy, folder, command));
                let entered = entered.collect::<Checked<Vec<_>>>()?;
                folders.iter_mut().for_each(|it| it.1 = it.1.max(command.guards_until));
                folders.extend(entered.into_iter().map(|folder| (folder, 0)));
                if folders.len() > MAX_FOLDERS {
                    return Err("It changes folder too often to be followed.".into());
                }
            }
            Part::Command(command) => {
                let call = guard.call(command);
                let program = if call.is_local() { &command.words[0].text } else { call.program };
                if let Some(allowed) = allowed
                    && !allowed.iter().any(|entry| begins(program, &command.words, entry))
                {
                    let shown = command.words.iter().take(2).map(|word| word.text.as_str());
                    let shown = shown.collect::<Vec<_>>().join(" ");
                    return Err(format!(
                        "`{shown:.80}` is not allowed. These are: {}.",
                        listed(allowed)
                    ));
                }
                if ["pushd", "popd"].contains(&program) {
                    return Err("Change folder with `cd`.".into());
                }
                if call.has_effect(Effect::WritesUnnamed) {
                    return Err(format!(
                        "This use of `{program}` writes files that cannot be checked."
                    ));
                }
                let mut paths = call.paths(command.is_fed);
                paths.retain(|(_, word)| word.text != "/" || !SPLITTERS.contains(&program));
                if allowed.is_none() {
                    unnamed::check(&call, &policy.root, &current)?;
                    // Even `echo` lists a folder, given a pattern.
                    let patterns =
                        call.words.iter().filter(|it| !it.is_exact() && it.text.contains('*'));
                    paths.extend(patterns.map(|word| (Access::Read, word.clone())));
                }
                paths.iter().try_for_each(|(access, word)| open(*access, word))?;
            }
            Part::Redirect(access, word) => open(*access, word)?,
            Part::Code(Source::File(word)) => open(Access::Read, word)?,
            Part::Assignment(name) if guard.classify_variable(name).risk == Risk::Safe => {}
            Part::Assignment(name) => {
                return Err(format!("Setting {name:.80} can change what programs do."));
            }
            Part::Code(_) => {
                return Err("It runs code that is not written out in the command.".into());
            }
            Part::Function(..) => return Err("A function can stand in for a program.".into()),
            Part::Unknown(reason) => return Err(format!("{reason} Write it more plainly.")),
            Part::TooComplex => {
                return Err("It is too long or too deeply nested to be checked.".into());
            }
        }
    }
    Ok(())
}

fn begins(program: &str, words: &[Word], entry: &str) -> bool {
    entry.split_whitespace().enumerate().all(|(at, wanted)| {
        words.get(at).is_some_and(|word| {
            word.is_exact() && (word.text == wanted || (at == 0 && program == wanted))
        })
    })
}

fn enter(policy: &Policy, folder: &Path, command: &Command) -> Checked<PathBuf> {
    let target = match &command.words[1..] {
        [word] if word.is_exact() && !word.text.starts_with(['-', '~']) && !command.is_repeated => {
            word
        }
        _ => return Err("`cd` takes one folder, written out, and outside any loop.".into()),
    };
    let path = folder.join(&target.text);
    let place = resolve(&path).map_err(|cause| format!("{}: {cause}.", target.text))?;
    // bash takes `..` back along the way that it came, where the system goes by a link's target.
    if path.ancestors().any(Path::is_symlink) && !place.starts_with(&path) {
        return Err(format!("`cd` cannot go through a link. Name {} itself.", place.display()));
    }
    if !place.starts_with(&policy.workspace) {
        policy.check_place(Access::Read, &place)?;
    }
    Ok(place)
}

fn check_path(policy: &Policy, folder: &Path, access: Access, word: &Word) -> Checked {
    let text = &word.text;
    let unknown = || format!("`{text:.80}` is only known once it runs. Write the path out.");
    if word.form > Form::Glob || text.starts_with('~') {
        return Err(unknown());
    }
    if ALWAYS_OPEN.contains(&text.as_str()) {
        return Ok(());
    }
    let mut paths = Vec::new();
    if word.form == Form::Glob {
        // The glob crate reads these otherwise than bash does.
        if text.contains(['[', '(']) || text.contains("**") || text.split('/').any(may_match_parent)
        {
            return Err(unknown());
        }
        let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(text);
        let options = glob::MatchOptions {
            require_literal_leading_dot: !text.contains("/.") && !text.starts_with('.'),
            ..glob::MatchOptions::new()
        };
        let matches =
            glob::glob_with(&pattern.to_string_lossy(), options).map_err(|_| unknown())?;
        paths.extend(matches.flatten().take(MAX_MATCHES));
        if paths.len() == MAX_MATCHES {
            return Err(format!("`{text:.80}` matches too many files to be checked."));
        }
    }
    // With no match, bash passes the pattern on as a name.
    paths.extend(paths.is_empty().then(|| folder.join(text)));
    paths.iter().try_for_each(|path| {
        let place = resolve(path).map_err(|cause| format!("{text:.80}: {cause}."))?;
        // Most arguments are no paths at all.
        let is_harmless = access == Access::Read && !place.exists();
        if is_harmless { Ok(()) } else { policy.check_place(access, &place) }
    })
}

/// Before version 5.2, bash lets `.*` match `..`.
fn may_match_parent(name: &str) -> bool {
    name.starts_with('.') && name.contains(['*', '?']) && name.chars().all(|it| ".*?".contains(it))
}

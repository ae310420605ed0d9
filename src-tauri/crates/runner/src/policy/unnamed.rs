//! Commands that only read, but read more than the paths in their text.

use std::path::{Path, PathBuf};

use belay_guard::Call;

/// They tell of the machine and of its user's other work.
const OF_THE_MACHINE: &str = "ps top pgrep pstree lsof w who last ss netstat journalctl dmesg history crontab \
    systemctl docker podman man";
/// The flags with which these programs follow the links that they find.
const FOLLOWING: [(&str, &[&str]); 5] = [
    ("grep egrep fgrep zgrep", &["-R", "-S", "--dereference-recursive"]),
    ("find", &["-L", "-follow"]),
    ("rg fd fdfind", &["-L", "--follow", "--base-directory"]),
    ("ls dir vdir du eza exa", &["-L", "-X", "--dereference", "--follow-symlinks"]),
    ("tree", &["-l"]),
];
const LISTS_OF_FILES: [&str; 3] = ["--files0-from", "-files0-from", "--files-from"];
/// The words with which these programs' scripts open files.
const OPENING: [(&str, &[&str]); 2] = [
    ("awk gawk mawk nawk", &["getline", "ARGV", "SYMTAB", "@include"]),
    ("jq", &["import", "include"]),
];
/// These show no file's content, so it does not matter how far the repository reaches.
const GIT_STATE: &str = "status branch tag rev-parse describe ls-files version";

/// `folders` are those that it may run in.
pub fn check(call: &Call, root: &Path, folders: &[PathBuf]) -> Result<(), String> {
    let program = call.program;
    let is = |names: &str| names.split(' ').any(|name| name == program);
    let subcommand = call.operands.first().map_or("", |word| &word.text);
    let holds = |wanted: &[&str]| {
        let mut words = call.words.iter().filter(|word| !root.join(&word.text).exists());
        words.any(|word| wanted.iter().any(|it| word.text.contains(it)))
    };
    let names_a_folder = || {
        let mut paths =
            call.operands.iter().flat_map(|it| folders.iter().map(|at| at.join(&it.text)));
        paths.any(|path| path.is_dir()) || call.operands.iter().any(|word| !word.is_exact())
    };
    let why = if call.may_have(&["--version"]) && call.words.len() == 2 {
        return Ok(());
    } else if is(OF_THE_MACHINE) || (is("go") && subcommand == "env") {
        "tells of the rest of the machine"
    } else if FOLLOWING.iter().any(|(programs, flags)| is(programs) && call.may_have(flags))
        || (is("diff") && !call.may_have(&["--no-dereference"]) && names_a_folder())
    {
        "would follow links to wherever they lead"
    } else if (!is("rg grep") && call.may_have(&LISTS_OF_FILES))
        || (is("strings nm objdump readelf size") && holds(&["@"]))
        || (is("less more") && holds(&["+"]))
        || (is("file") && call.may_have(&["-f"]))
        || OPENING.iter().any(|(programs, words)| {
            is(programs) && (holds(words) || call.may_have(&["-f", "--file", "--from-file"]))
        })
    {
        "would read files that the command does not name"
    } else if is("git") && subcommand == "config" && !call.may_have(&["--local"]) {
        "would read the user's own settings, without --local"
    } else if is("git")
        && call
            .words
            .iter()
            .take_while(|it| it.text != subcommand)
            .any(|it| it.text.starts_with("-C"))
    {
        "would start from another folder"
    } else if is("git")
        && is_in_a_larger_repository(root)
        && !GIT_STATE.split(' ').any(|it| it == subcommand)
    {
        "would read a repository that reaches beyond it"
    } else {
        return Ok(());
    };
    Err(format!("`{program}` {why}."))
}

fn is_in_a_larger_repository(root: &Path) -> bool {
    let is_top = |folder: &Path| belay_guard::sandbox::really_exists(&folder.join(".git"));
    root.ancestors().position(is_top).is_some_and(|steps| steps > 0)
}

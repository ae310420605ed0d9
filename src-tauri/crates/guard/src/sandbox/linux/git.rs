//! Lets a command commit, but not choose what git will later run for the user.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

use super::layout::Layout;
use crate::sandbox::really_exists;

/// Of submodules within submodules, and of the folders in their names.
const MAX_DEPTH: usize = 16;
const MAX_TEXT_BYTES: u64 = 1 << 20;
/// git waits for ever on a config file that is a named pipe.
const CONFIG_TIME_LIMIT: Duration = Duration::from_secs(30);

pub fn lay_out(layout: &mut Layout, workspace: &Path) -> io::Result<()> {
    let dot_git = workspace.join(".git");
    if !really_exists(&dot_git) {
        // A new repository would come with hooks and config of the command's choosing.
        return layout.protect(&workspace.join(".git/"));
    }
    if let Some(shared) = shared_folder(&dot_git) {
        layout.make_writable(&shared);
        protect_repository(layout, &shared, MAX_DEPTH)?;
    }
    protect_checkout(layout, workspace, MAX_DEPTH)?;
    configured_paths(layout, workspace)?.iter().try_for_each(|path| layout.protect(path))
}

/// The repository of a linked worktree. It counts only if it points back, since anyone can write a `.git` file.
fn shared_folder(dot_git: &Path) -> Option<PathBuf> {
    let own = pointed_to(dot_git, "gitdir: ")?;
    let worktrees = own.parent().filter(|folder| folder.ends_with("worktrees"))?;
    (pointed_to(&own.join("gitdir"), "")? == dot_git).then_some(worktrees.parent()?.into())
}

fn protect_checkout(layout: &mut Layout, top: &Path, depth: usize) -> io::Result<()> {
    let dot_git = top.join(".git");
    if dot_git.is_dir() {
        protect_repository(layout, &dot_git, depth)?;
    } else {
        layout.protect_if_present(&dot_git)?;
    }
    let listed = text(&top.join(".gitmodules"));
    let entries = listed.lines().filter_map(|line| line.split_once('='));
    for (_, path) in entries.filter(|(key, _)| depth > 0 && key.trim() == "path") {
        let inner = top.join(path.trim().trim_matches('"')).canonicalize();
        if let Some(inner) = inner.ok().filter(|inner| inner.starts_with(top) && inner != top) {
            protect_checkout(layout, &inner, depth - 1)?;
        }
    }
    Ok(())
}

fn protect_repository(layout: &mut Layout, folder: &Path, depth: usize) -> io::Result<()> {
    protect_settings(layout, folder)?;
    let mut own = subfolders(&folder.join("worktrees")).into_iter().chain([folder.into()]);
    own.try_for_each(|own| protect_modules(layout, &own.join("modules"), depth))
}

fn protect_settings(layout: &mut Layout, folder: &Path) -> io::Result<()> {
    layout.protect(&folder.join("hooks/"))?;
    layout.protect(&folder.join("config"))?;
    // All that decides what is protected comes from the config, which no earlier command could write.
    let config = text(&folder.join("config"));
    let setting = |name: &str| {
        let mut entries = config.lines().filter_map(|line| line.split_once('='));
        entries
            .rfind(|(key, _)| key.trim().eq_ignore_ascii_case(name))
            .map(|it| it.1.trim().trim_matches('"'))
    };
    // This file would send git elsewhere for both. Reftables mistake its placeholder for a worktree.
    match setting("refstorage") {
        Some(storage) if storage.starts_with("reftable") => {
            layout.forbid(&folder.join("commondir"))
        }
        _ => layout.protect(&folder.join("commondir"))?,
    }
    // A submodule's checkout, whether or not `.gitmodules` still lists it.
    if let Some(pointer) =
        setting("worktree").map(|top| folder.join(top).join(".git")).filter(|it| it.is_file())
    {
        layout.protect_if_present(&pointer)?;
    }
    let has_worktree_config = config.to_lowercase().contains("worktreeconfig");
    for own in subfolders(&folder.join("worktrees")).into_iter().chain([folder.into()]) {
        layout.protect_if_present(&own.join("commondir"))?;
        layout.protect_if_present(&own.join("gitdir"))?;
        if has_worktree_config {
            layout.protect(&own.join("config.worktree"))?;
        }
    }
    Ok(())
}

fn protect_modules(layout: &mut Layout, folder: &Path, depth: usize) -> io::Result<()> {
    let Some(depth) = depth.checked_sub(1) else { return Ok(()) };
    subfolders(folder).iter().try_for_each(|module| {
        if text(&module.join("config")).contains("[core]") {
            protect_settings(layout, module)?;
        }
        // A command can make a folder in a module's name look like a repository, so the search goes on.
        protect_modules(layout, module, depth)
    })
}

/// The hooks folder and the further config files that the config names.
fn configured_paths(layout: &Layout, workspace: &Path) -> io::Result<Vec<PathBuf>> {
    let Some(git) = layout.trusted_program("git") else { return Ok(Vec::new()) };
    let keys = r"^(core\.hookspath|include(if\..*)?\.path)$";
    let mut config = Command::new(git);
    config.args(["config", "-z", "--show-origin", "--type=path", "--get-regexp", keys]);
    let output = match belay_os::process::output(config.current_dir(workspace), CONFIG_TIME_LIMIT) {
        // Going on would leave the hooks that it names writable.
        Err(cause) if cause.kind() == io::ErrorKind::TimedOut => {
            return Err(io::Error::other(format!("git cannot read its config: {cause}")));
        }
        output => output.map(|output| output.stdout).unwrap_or_default(),
    };
    let fields: Vec<_> = output.split(|&byte| byte == 0).collect();
    let path = |bytes| Path::new(OsStr::from_bytes(bytes));
    let paths = fields.chunks_exact(2).filter_map(|pair| {
        let (key, value) = pair[1].split_at(pair[1].iter().position(|&byte| byte == b'\n')? + 1);
        if key != b"core.hookspath\n" {
            let origin = workspace.join(path(pair[0].strip_prefix(b"file:")?));
            return Some(origin.parent()?.join(path(value)));
        }
        // Husky's hooks, in `.husky/_`, run the scripts beside that folder.
        let hooks = workspace.join(path(value));
        Some(if hooks.ends_with(".husky/_") { hooks.parent()?.join("") } else { hooks.join("") })
    });
    Ok(paths.collect())
}

fn pointed_to(file: &Path, prefix: &str) -> Option<PathBuf> {
    file.parent()?.join(text(file).strip_prefix(prefix)?.trim_end()).canonicalize().ok()
}

/// Empty for anything but a file of modest size, since reading a pipe would wait for ever.
fn text(file: &Path) -> String {
    let is_plain =
        file.metadata().is_ok_and(|found| found.is_file() && found.len() < MAX_TEXT_BYTES);
    let bytes = is_plain.then(|| fs::read(file).ok()).flatten().unwrap_or_default();
    String::from_utf8_lossy(&bytes).into()
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir()))
        .map(|it| it.path())
        .collect()
}

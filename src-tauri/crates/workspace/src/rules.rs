//! What is protected whatever the budget, and what can be made again.

use std::path::Path;

/// Up to this, a file that git does not ignore is protected whatever the budget.
pub const MAX_FILE_BYTES: u64 = 100 << 20;
/// Likewise an ignored one, such as `.env`, unless its whole folder is ignored.
pub const MAX_IGNORED_FILE_BYTES: u64 = 1 << 20;
/// A deeper folder counts as unreadable, since the walk recurses.
pub const MAX_DEPTH: usize = 200;

const GENERATED_FOLDERS: &[&str] = &[
    ".aider.tags.cache.v3",
    ".aider.tags.cache.v4",
    ".gradle",
    ".mypy_cache",
    ".next",
    ".nox",
    ".nuxt",
    ".parcel-cache",
    ".pnpm-store",
    ".pytest_cache",
    ".ruff_cache",
    ".svelte-kit",
    ".tox",
    ".turbo",
    ".venv",
    "__pycache__",
    "bower_components",
    "node_modules",
];

/// Build output, where git ignores it. `out` and `results` are not here, since they often hold a long run's findings.
const BUILD_FOLDERS: &[&str] = &[
    ".angular",
    ".build",
    ".cache",
    ".dart_tool",
    ".docusaurus",
    ".expo",
    ".stack-work",
    ".zig-cache",
    "DerivedData",
    "Pods",
    "_build",
    "build",
    "cmake-build-debug",
    "cmake-build-release",
    "coverage",
    "dist",
    "dist-newstyle",
    "htmlcov",
    "obj",
    "target",
    "zig-out",
];

/// A folder with one of these in it is a cache (cargo's `target`, for one) or a Python environment.
const GENERATED_MARKERS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg"];

/// By prefix and suffix: the swap and lock files of Vim, Emacs, LibreOffice, Office, Kate, GNOME and JetBrains, the
/// history that aider adds to at every prompt, what FUSE and NFS keep of a deleted file that is open, and Belay's own temporary files.
const SCRATCH_FILES: &[(&str, &str)] = &[
    (".", ".swp"),
    (".", ".swo"),
    (".", ".swn"),
    (".", ".swx"),
    (".#", ""),
    ("#", "#"),
    (".~lock.", "#"),
    ("~$", ""),
    (".", ".kate-swp"),
    (".goutputstream-", ""),
    ("", "___jb_tmp___"),
    ("", "___jb_old___"),
    (".aider.chat.history.md", ""),
    (".aider.input.history", ""),
    (".fuse_hidden", ""),
    (".nfs0", ""),
    (".belay-", ".new"),
    (".belay-", ".tmp"),
];

pub fn is_scratch_file(name: &[u8]) -> bool {
    let fits = |(prefix, suffix): &(&str, &str)| {
        name.strip_prefix(prefix.as_bytes()).is_some_and(|rest| rest.ends_with(suffix.as_bytes()))
    };
    SCRATCH_FILES.iter().any(fits)
}

pub fn is_generated_folder(name: &[u8], folder: &Path) -> bool {
    GENERATED_FOLDERS.iter().any(|known| known.as_bytes() == name)
        || GENERATED_MARKERS.iter().any(|marker| folder.join(marker).exists())
}

pub fn is_build_folder(name: &[u8]) -> bool {
    BUILD_FOLDERS.iter().any(|known| known.as_bytes() == name)
}

/// A lock or a half-written file in a `.git`. Put back, it would only stop git.
pub fn is_git_scratch(name: &[u8]) -> bool {
    name.ends_with(b".lock")
        || [&b"tmp_"[..], b".tmp-", b"fsmonitor--daemon", b"gc.pid"]
            .iter()
            .any(|it| name.starts_with(it))
}

//! Which of a repository's settings deserve a review.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::{Repository, Result, fields};

/// Settings that run no command, name no remote and send git to no other file. Any other is risky. A `*` stands for
/// any one name.
const HARMLESS: &str = "
    advice.* color.* color.*.* column.* i18n.* index.* pack.* feature.* gui.geometry gui.wmstate
    user.name user.email user.useconfigonly author.* committer.*
    core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.ignorecase core.symlinks
    core.precomposeunicode core.autocrlf core.eol core.safecrlf core.quotepath core.abbrev core.whitespace
    core.commentchar core.compression core.longpaths core.preloadindex core.untrackedcache core.splitindex
    core.sparsecheckout core.sparsecheckoutcone core.commitgraph core.multipackindex core.trustctime core.checkstat
    extensions.objectformat extensions.refstorage extensions.relativeworktrees
    branch.sort branch.autosetupmerge branch.autosetuprebase branch.*.merge branch.*.rebase branch.*.description
    branch.*.vscode-merge-base branch.*.gh-merge-base branch.*.github-pr-owner-number branch.*.github-pr-base-branch
    remote.*.gh-resolved remote.*.prune remote.*.tagopt submodule.*.active submodule.active
    commit.verbose commit.cleanup commit.status init.defaultbranch tag.sort log.date log.decorate log.follow
    diff.algorithm diff.renames diff.renamelimit diff.colormoved diff.context diff.mnemonicprefix diff.noprefix
    merge.conflictstyle merge.ff merge.log merge.stat merge.renames merge.renamelimit merge.autostash
    pull.rebase pull.ff push.autosetupremote push.followtags fetch.prune fetch.writecommitgraph
    rebase.autosquash rebase.autostash rebase.updaterefs rerere.enabled rerere.autoupdate
    status.short status.branch status.showstash gc.auto maintenance.auto maintenance.strategy
    lfs.repositoryformatversion
";
/// Harmless while they name one of the file's own remotes. They could as well hold an address.
const CHOICES_OF_REMOTE: &str =
    "branch.*.remote branch.*.pushremote remote.pushdefault checkout.defaultremote";

/// The settings in the text of a configuration file that may run a command or name a remote, in their order. It fails
/// if git cannot read the text.
pub fn risky_settings(bytes: &[u8]) -> Result<Vec<(String, String)>> {
    let git = Repository::internal(Path::new("/"));
    let git = git.git(&["config", "--file=-", "--no-includes", "--list", "-z"]);
    let listed = git.env("GIT_DIR", "/dev/null").input(bytes).bytes()?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let all: Vec<_> = pairs(&listed).map(|(key, value)| (text(key), text(value))).collect();
    let is_remote =
        |name: &str| name == "." || all.iter().any(|(key, _)| *key == format!("remote.{name}.url"));
    let is_harmless = |(key, value): &&(String, String)| {
        is_among(HARMLESS, key) || (is_among(CHOICES_OF_REMOTE, key) && is_remote(value))
    };
    Ok(all.iter().filter(|it| !is_harmless(it)).cloned().collect())
}

/// A checkout's settings, from every file that they come from.
pub struct Settings {
    /// With those that they include.
    pub files: BTreeSet<PathBuf>,
    values: BTreeMap<String, String>,
}

impl Settings {
    /// Whether a setting is on. The name is in lower case.
    pub fn flag(&self, name: &str, default: bool) -> bool {
        let is_on = |value: &String| !["", "no", "off", "0", "false"].contains(&value.as_str());
        self.values.get(name).map_or(default, is_on)
    }

    pub(crate) fn has_section(&self, section: &str) -> bool {
        self.values.keys().any(|name| parts(name).0 == section)
    }
}

impl Repository {
    pub fn settings(&self) -> Result<Settings> {
        let listed = self.git(&["config", "--list", "--show-origin", "-z"]).bytes()?;
        let files = fields(&listed).step_by(2).filter_map(|origin| origin.strip_prefix(b"file:"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).to_lowercase();
        let values = pairs(&listed).skip(1).step_by(2);
        Ok(Settings {
            files: files.map(|file| self.top.join(OsStr::from_bytes(file))).collect(),
            values: values.map(|(name, value)| (text(name), text(value))).collect(),
        })
    }
}

fn is_among(patterns: &str, key: &str) -> bool {
    let (section, has_subsection, name) = parts(key);
    patterns.split_whitespace().map(parts).any(|pattern| {
        (pattern.0, pattern.1) == (section, has_subsection) && [name, "*"].contains(&pattern.2)
    })
}

fn parts(key: &str) -> (&str, bool, &str) {
    let (section, rest) = key.split_once('.').unwrap_or((key, ""));
    (section, rest.contains('.'), rest.rsplit('.').next().unwrap_or(rest))
}

/// The keys and values in what `git config -z` lists. A key alone means yes.
pub(crate) fn pairs(listed: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    fields(listed).map(|field| match field.iter().position(|&byte| byte == b'\n') {
        Some(end) => (&field[..end], &field[end + 1..]),
        None => (field, &b"true"[..]),
    })
}

//! Finds `SKILL.md` files, and reads their headers.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use belay_protocol::capabilities::{CapabilityKind, Permission, SkillFile};

use crate::entry::MAX_BODY_BYTES;
use crate::{Entry, header};

const SHARED_FOLDERS: [&str; 2] = [".agents/skills", ".claude/skills"];
const OWN_FOLDER: &str = ".belay/skills";
const FILE_NAMES: [&str; 3] = ["SKILL.md", "skill.md", "Skill.md"];
/// A skill may be in a folder of related ones.
const DEPTH: usize = 3;
const MAX_FOLDERS: usize = 10_000;
const MAX_NAME_CHARS: usize = 100;

pub struct Folder {
    pub path: PathBuf,
    /// As a profile spells it, such as `~/.claude/skills`.
    pub label: String,
    /// The folder that it came with, unless it is the user's own.
    pub project: Option<PathBuf>,
}

/// The skill files as they were at one moment. While it stays equal, no header needs to be read again.
#[derive(Debug, Default, PartialEq)]
pub struct Listing {
    files: Vec<Found>,
    pub problems: Vec<String>,
}

#[derive(Debug, PartialEq)]
struct Found {
    path: PathBuf,
    label: String,
    project: Option<PathBuf>,
    /// Absent for a link that leads nowhere.
    stamp: Option<Stamp>,
}

/// A file's device and inode, size, and time of change.
type Stamp = ((u64, u64), u64, (i64, i64));

/// The nearest first: the project's, up to the top of its repository, then the user's.
pub fn folders(project: Option<&Path>, home: Option<&Path>, config: &Path) -> Vec<Folder> {
    let above = || project.into_iter().flat_map(Path::ancestors).take_while(|it| Some(*it) != home);
    let top = above()
        .position(|folder| belay_guard::sandbox::really_exists(&folder.join(".git")))
        .unwrap_or(0);
    let mut folders = Vec::new();
    for folder in above().take(top + 1) {
        for name in [OWN_FOLDER].into_iter().chain(SHARED_FOLDERS) {
            folders.push(Folder {
                path: folder.join(name),
                label: name.into(),
                project: Some(folder.into()),
            });
        }
    }
    let own = config.join("skills");
    folders.push(Folder { label: own.display().to_string(), path: own, project: None });
    for (home, name) in home.into_iter().flat_map(|home| SHARED_FOLDERS.map(|name| (home, name))) {
        folders.push(Folder { path: home.join(name), label: format!("~/{name}"), project: None });
    }
    folders
}

impl Listing {
    pub fn of(folders: &[Folder]) -> Self {
        let mut listing = Self::default();
        for place @ Folder { path, .. } in folders {
            let mut allowance = MAX_FOLDERS;
            listing.look(path, place, DEPTH, &mut allowance);
            if allowance == 0 {
                let path = path.display();
                listing.problems.push(format!("Only 10,000 folders in {path} were searched."));
            }
        }
        listing
    }

    fn look(&mut self, folder: &Path, place: &Folder, depth: usize, allowance: &mut usize) {
        use io::ErrorKind::{NotADirectory, NotFound};
        let children = match fs::read_dir(folder) {
            Ok(children) => children.flatten(),
            Err(cause) if matches!(cause.kind(), NotFound | NotADirectory) => return,
            Err(cause) => {
                return self
                    .problems
                    .push(format!("{} cannot be read: {cause}.", folder.display()));
            }
        };
        let is_hidden = |it: &fs::DirEntry| it.file_name().as_encoded_bytes().starts_with(b".");
        let children = children.filter(|child| !is_hidden(child)).take(*allowance);
        let mut children: Vec<_> = children.map(|child| child.path()).collect();
        *allowance -= children.len();
        children.sort();
        for child in children {
            let is_there = |path: &PathBuf| path.symlink_metadata().is_ok();
            let file = FILE_NAMES.iter().map(|name| child.join(name)).find(is_there);
            let file = file.or_else(|| (!child.exists()).then(|| child.join(FILE_NAMES[0])));
            if let Some(path) = file {
                let stamp = path.metadata().ok();
                let stamp =
                    stamp.map(|it| ((it.dev(), it.ino()), it.len(), (it.ctime(), it.ctime_nsec())));
                let (label, project) = (place.label.clone(), place.project.clone());
                self.files.push(Found { path, label, project, stamp });
            } else if depth > 1 {
                self.look(&child, place, depth - 1, allowance);
            }
        }
    }

    /// One entry for each name, and one for each broken file. `is_approved` is given a project and the hash of a
    /// skill's file. A skill that is not approved hides none that is.
    pub fn read(&self, mut is_approved: impl FnMut(&Path, &str) -> bool) -> Vec<Entry> {
        let (mut entries, mut places) =
            (Vec::<Entry>::new(), HashMap::<(String, bool), usize>::new());
        let mut files = HashSet::new();
        for found in &self.files {
            // Agents' folders are often links to one copy.
            let is_new = found.stamp.is_none_or(|(file, ..)| files.insert(file));
            let mut entry = found.read();
            entry.found_in.push(found.label.clone());
            if entry.is_broken() {
                entries.extend(is_new.then_some(entry));
                continue;
            }
            if let Some(project) = &found.project {
                let file = found.whole();
                entry.about.unapproved = (!is_approved(project, &file.digest)).then_some(file);
                entry.project = Some(project.clone());
            }
            let name = (entry.about.name.to_lowercase(), entry.is_approved());
            let place = *places.entry(name).or_insert(entries.len());
            match entries.get_mut(place) {
                Some(first) => {
                    first.found_in.append(&mut entry.found_in);
                    first.about.hides.extend(is_new.then_some(entry.about.path));
                }
                None => entries.push(entry),
            }
        }
        entries.sort_by_cached_key(|entry| entry.about.name.to_lowercase());
        entries
    }
}

impl Found {
    /// A file too long to be read whole here is also too long to load.
    fn whole(&self) -> SkillFile {
        let mut bytes = Vec::new();
        let _ = open(&self.path).map(|file| file.take(2 * MAX_BODY_BYTES).read_to_end(&mut bytes));
        let digest = blake3::hash(&bytes).to_hex().to_string();
        SkillFile { digest, text: String::from_utf8_lossy(&bytes).into() }
    }

    fn read(&self) -> Entry {
        let folder = self.path.parent().unwrap_or(&self.path);
        let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
        let (header, error) = match open(&self.path).and_then(|it| header::read(BufReader::new(it)))
        {
            Ok(header) => (header, None),
            Err(error) => (Default::default(), Some(error)),
        };
        let name = header.name.as_deref().unwrap_or(&folder_name);
        let name: String = name.chars().filter(|c| !c.is_control()).take(MAX_NAME_CHARS).collect();
        let mut entry = Entry::new(CapabilityKind::Skill, &name, &self.path);
        let about = &mut entry.about;
        if header.allows_commands || !header.programs.is_empty() || folder.join("scripts").is_dir()
        {
            about.permission = Permission::Commands;
        }
        (about.description, about.version) = (header.description, header.version);
        (about.aliases, about.keywords, about.error) = (header.aliases, header.keywords, error);
        about.dependencies = header.programs;
        about.dependencies.sort();
        about.dependencies.dedup();
        entry.is_manual = header.is_manual;
        entry
    }
}

pub(crate) fn open(path: &Path) -> Result<File, String> {
    let unreadable = |cause: io::Error| match cause.kind() {
        io::ErrorKind::NotFound => "It is gone, or is a link that leads nowhere.".into(),
        _ => format!("It cannot be read: {cause}."),
    };
    // Opening a named pipe would wait for ever.
    if !path.metadata().map_err(unreadable)?.is_file() {
        return Err("It is not an ordinary file.".into());
    }
    File::open(path).map_err(unreadable)
}

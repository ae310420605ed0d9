//! Whether any process has a file open or mapped for writing.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::os::{self, FileSystem};

/// A lease tells where one can be had. Elsewhere `/proc` is read, once.
#[derive(Default)]
pub struct OpenWriters {
    /// By device.
    file_systems: RefCell<HashMap<u64, FileSystem>>,
    /// By the file's name, so that nothing is asked of a file system that may hang.
    uses: OnceCell<HashMap<Vec<u8>, Vec<Use>>>,
}

enum Use {
    Descriptor(PathBuf),
    Mapping { inode: u64 },
}

impl OpenWriters {
    /// `file` is open for reading only, and has had these `names`.
    pub fn have_open(&self, file: &File, metadata: &Metadata, names: [&[u8]; 2]) -> bool {
        let mut file_systems = self.file_systems.borrow_mut();
        let kind = *file_systems.entry(metadata.dev()).or_insert_with(|| os::file_system(file));
        // A server refuses a lease for reasons of its own, and FUSE grants one whoever writes behind it.
        match (kind != FileSystem::Network).then(|| os::lease_finds_writer(file)).flatten() {
            Some(true) => return true,
            Some(false) if kind == FileSystem::Local => return false,
            _ => {}
        }
        let uses = self.uses.get_or_init(uses);
        names.iter().filter_map(|name| uses.get(*name)).flatten().any(|it| match it {
            Use::Mapping { inode } => *inode == metadata.ino(),
            Use::Descriptor(link) => link.metadata().is_ok_and(|open| {
                let is_near = open.dev() == metadata.dev() || kind == FileSystem::Fuse;
                is_near && open.ino() == metadata.ino() && is_for_writing(link)
            }),
        })
    }
}

fn uses() -> HashMap<Vec<u8>, Vec<Use>> {
    let list =
        |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|it| it.path());
    let name = |path: &[u8]| path.rsplit(|&byte| byte == b'/').next().unwrap_or_default().to_vec();
    let mut uses: HashMap<_, Vec<_>> = HashMap::new();
    for process in list(Path::new("/proc")) {
        if !name(process.as_os_str().as_bytes()).iter().all(u8::is_ascii_digit) {
            continue;
        }
        for link in list(&process.join("fd")).filter(|link| is_for_writing(link)) {
            let Ok(target) = link.read_link() else { continue };
            uses.entry(name(target.as_os_str().as_bytes()))
                .or_default()
                .push(Use::Descriptor(link));
        }
        for line in fs::read(process.join("maps")).unwrap_or_default().split(|&it| it == b'\n') {
            let mut fields = line.splitn(6, |&byte| byte == b' ');
            if let Some([_, b'w', _, b's']) = fields.nth(1)
                && let Some(inode) =
                    fields.nth(2).and_then(|it| str::from_utf8(it).ok()?.parse().ok())
            {
                uses.entry(name(line)).or_default().push(Use::Mapping { inode });
            }
        }
    }
    uses
}

/// The mode of a descriptor's link tells how it was opened.
fn is_for_writing(link: &Path) -> bool {
    link.symlink_metadata().is_ok_and(|link| link.mode() & 0o200 != 0)
}

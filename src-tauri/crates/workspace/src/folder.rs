//! A folder held by descriptor, reached without following a link, so that no name in it can lead anywhere else.

use std::fs::{File, Metadata};
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use belay_review::{ContentId, Entry, RelPath, Skipped, Uncaptured};
use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, RenameFlags};
use rustix::io::Errno;

use crate::capture;
use crate::sqlite::{self, OpenLog};

pub struct Folder(OwnedFd);

/// The mode of a folder while an operation fills or empties it.
pub const OPEN_FOLDER_MODE: u32 = 0o700;

const NO_LINKS: OFlags = OFlags::NOFOLLOW.union(OFlags::CLOEXEC);

impl Folder {
    pub fn open(root: &Path, path: &RelPath) -> io::Result<Self> {
        let root = Self(fs::open(root, NO_LINKS | OFlags::DIRECTORY, Mode::empty())?);
        path.parts().try_fold(root, |folder, name| {
            Ok(Self(fs::openat(&folder.0, name, NO_LINKS | OFlags::DIRECTORY, Mode::empty())?))
        })
    }

    pub fn open_file(&self, name: &[u8]) -> io::Result<(File, Metadata)> {
        let file =
            File::from(fs::openat(&self.0, name, NO_LINKS | OFlags::NONBLOCK, Mode::empty())?);
        let metadata = file.metadata()?;
        if metadata.is_file() {
            Ok((file, metadata))
        } else {
            Err(io::Error::other("it is not a regular file"))
        }
    }

    /// What is at `name`, with its bytes if it is a small file. A file over `limit` is not read, and gets no true id.
    pub fn describe(&self, name: &[u8], limit: u64) -> io::Result<(Entry, Vec<u8>)> {
        let stat = match fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW) {
            Err(Errno::NOENT) => return Ok((Entry::Absent, Vec::new())),
            stat => stat?,
        };
        let entry = match FileType::from_raw_mode(stat.st_mode) {
            FileType::RegularFile => {
                let (file, metadata) = self.open_file(name)?;
                if metadata.len() <= limit {
                    let open_log = |ending: &[u8]| self.open_file(&[name, ending].concat());
                    let open_log = sqlite::has_header(&file)?.then_some(&open_log as OpenLog);
                    let (file, bytes) = capture::read(&file, &metadata, open_log, None, &|_| true)
                        .map_err(io::Error::other)??;
                    return Ok((Entry::File(file), bytes.unwrap_or_default()));
                }
                Entry::File(belay_review::File {
                    content: ContentId([0; 32]),
                    size: metadata.len(),
                    mode: capture::mode(&metadata),
                    text: None,
                    attributes: crate::attributes::of_file(&file, &metadata)?,
                })
            }
            FileType::Symlink => {
                Entry::Link(fs::readlinkat(&self.0, name, Vec::new())?.into_bytes().into())
            }
            FileType::Directory => Entry::Folder {
                mode: Mode::from_raw_mode(stat.st_mode).bits() as _,
                attributes: Default::default(),
            },
            _ => Entry::Uncaptured(Uncaptured {
                reason: Skipped::Special,
                is_folder: false,
                size: 0,
                modified: 0,
            }),
        };
        Ok((entry, Vec::new()))
    }

    /// Whether permissions forbid changing its names.
    pub fn is_closed(&self) -> bool {
        let change = fs::Access::WRITE_OK | fs::Access::EXEC_OK;
        fs::accessat(&self.0, ".", change, AtFlags::empty()) == Err(Errno::ACCESS)
    }

    pub fn has(&self, name: &[u8]) -> io::Result<bool> {
        match fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW) {
            Err(Errno::NOENT) => Ok(false),
            stat => Ok(stat.map(|_| true)?),
        }
    }

    pub fn create_file(&self, name: &[u8]) -> io::Result<File> {
        Ok(fs::openat(
            &self.0,
            name,
            NO_LINKS | OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL,
            Mode::RUSR | Mode::WUSR,
        )?
        .into())
    }

    pub fn create_link(&self, name: &[u8], target: &[u8]) -> io::Result<()> {
        Ok(fs::symlinkat(target, &self.0, name)?)
    }

    pub fn create_folder(&self, name: &[u8]) -> io::Result<()> {
        Ok(fs::mkdirat(&self.0, name, Mode::from_raw_mode(OPEN_FOLDER_MODE as _))?)
    }

    pub fn remove(&self, name: &[u8]) -> io::Result<()> {
        Ok(fs::unlinkat(&self.0, name, AtFlags::empty())?)
    }

    pub fn remove_folder(&self, name: &[u8]) -> io::Result<()> {
        Ok(fs::unlinkat(&self.0, name, AtFlags::REMOVEDIR)?)
    }

    /// Never replaces anything.
    pub fn rename(&self, from: &[u8], to: &[u8]) -> io::Result<()> {
        self.rename_with(from, to, RenameFlags::NOREPLACE)
    }

    pub fn exchange(&self, one: &[u8], other: &[u8]) -> io::Result<()> {
        self.rename_with(one, other, RenameFlags::EXCHANGE)
    }

    pub fn mode(&self) -> io::Result<u32> {
        Ok(Mode::from_raw_mode(fs::fstat(&self.0)?.st_mode).bits() as _)
    }

    pub fn set_mode(&self, mode: u32) -> io::Result<()> {
        Ok(fs::fchmod(&self.0, Mode::from_raw_mode(mode as _))?)
    }

    pub fn sync(&self) -> io::Result<()> {
        Ok(fs::fsync(&self.0)?)
    }

    fn rename_with(&self, from: &[u8], to: &[u8], flags: RenameFlags) -> io::Result<()> {
        fs::renameat_with(&self.0, from, &self.0, to, flags).map_err(|cause| match cause {
            Errno::INVAL | Errno::NOTSUP => {
                io::Error::other("this file system cannot swap two files atomically")
            }
            cause => cause.into(),
        })
    }
}

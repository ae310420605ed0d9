//! A folder held by descriptor, reached without following a link, so that no name in it can lead anywhere else.

use std::ffi::CString;
use std::fs::{File, Metadata};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::time::{Duration, Instant};

use belay_review::{ContentId, Entry, Owner, RelPath, UncapturedReason};
use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, RenameFlags};
use rustix::io::Errno;

use crate::sqlite::{self, OpenLog};
use crate::{attributes, capture, os};

pub struct Folder(File);

/// The mode of a folder while an operation fills or empties it.
pub const OPEN_FOLDER_MODE: u32 = 0o700;

const NO_LINKS: OFlags = OFlags::NOFOLLOW.union(OFlags::CLOEXEC);
/// How a file system says that it has no such kind of rename.
const UNSUPPORTED: [Errno; 4] = [Errno::INVAL, Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOSYS];
/// FUSE and NFS keep a removed file under such a name until they have heard that it is closed.
const LINGERING: [&[u8]; 2] = [b".fuse_hidden", b".nfs"];
const LINGERING_TIME: Duration = Duration::from_secs(1);

impl Folder {
    pub fn open(root: &Path, path: &RelPath) -> io::Result<Self> {
        let root = Self(fs::open(root, NO_LINKS | OFlags::DIRECTORY, Mode::empty())?.into());
        path.parts().try_fold(root, |folder, name| folder.open_folder(name))
    }

    fn open_folder(&self, name: &[u8]) -> io::Result<Self> {
        Ok(Self(fs::openat(&self.0, name, NO_LINKS | OFlags::DIRECTORY, Mode::empty())?.into()))
    }

    pub fn file(&self) -> &File {
        &self.0
    }

    pub fn open_file(&self, name: &[u8]) -> io::Result<(File, Metadata)> {
        let file = fs::openat(&self.0, name, NO_LINKS | OFlags::NONBLOCK, Mode::empty())?;
        capture::regular_file(file.into())
    }

    /// What is at `name`, with its bytes if it is a small file. A file over `limit` is not read, and gets no true id.
    pub fn describe(&self, name: &[u8], limit: u64) -> io::Result<(Entry, Vec<u8>)> {
        let Some(stat) = self.stat(name)? else { return Ok((Entry::Absent, Vec::new())) };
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
                    attributes: attributes::of_file(&file, &metadata)?,
                })
            }
            FileType::Symlink => {
                Entry::Link(fs::readlinkat(&self.0, name, Vec::new())?.into_bytes().into())
            }
            FileType::Directory => Entry::Folder {
                mode: Mode::from_raw_mode(stat.st_mode).bits() as _,
                attributes: match self.open_folder(name) {
                    Ok(Self(folder)) => attributes::of_file(&folder, &folder.metadata()?)?,
                    Err(cause) if capture::is_transient(&cause) => return Err(cause),
                    Err(_) => Default::default(),
                },
            },
            _ => UncapturedReason::Special.into(),
        };
        Ok((entry, Vec::new()))
    }

    /// Whether permissions forbid changing its names.
    pub fn is_closed(&self) -> bool {
        let change = fs::Access::WRITE_OK | fs::Access::EXEC_OK;
        fs::accessat(&self.0, ".", change, AtFlags::empty()) == Err(Errno::ACCESS)
    }

    pub fn has(&self, name: &[u8]) -> io::Result<bool> {
        Ok(self.stat(name)?.is_some())
    }

    /// Whether both names are links to one file, as a crash in the middle of [`Self::rename`] can leave them.
    pub fn is_same(&self, name: &[u8], folder: &Self, other: &[u8]) -> io::Result<bool> {
        let Some(one) = self.stat(name)? else { return Ok(false) };
        Ok(folder.stat(other)?.is_some_and(|it| (it.st_dev, it.st_ino) == (one.st_dev, one.st_ino)))
    }

    pub fn is_mount_point(&self, name: &[u8]) -> bool {
        let is_elsewhere = || self.open_folder(name).is_ok_and(|inner| !self.shares_mount(&inner));
        os::mount(&self.0, name).map_or_else(is_elsewhere, |(_, is_root)| is_root)
    }

    /// Whether a rename can lead from one to the other.
    pub fn shares_mount(&self, other: &Self) -> bool {
        let place = |Self(folder): &Self| {
            (os::mount(folder, b".").map(|(id, _)| id), folder.metadata().ok().map(|it| it.dev()))
        };
        place(self) == place(other)
    }

    fn stat(&self, name: &[u8]) -> io::Result<Option<fs::Stat>> {
        match fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW) {
            Err(Errno::NOENT | Errno::NAMETOOLONG) => Ok(None),
            stat => Ok(Some(stat?)),
        }
    }

    pub fn create_file(&self, name: &[u8]) -> io::Result<File> {
        let flags = NO_LINKS | OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL;
        Ok(fs::openat(&self.0, name, flags, Mode::RUSR | Mode::WUSR)?.into())
    }

    /// It gets this owner or else the folder's, where that is allowed.
    pub fn create_link(&self, name: &[u8], target: &[u8], owner: Option<Owner>) -> io::Result<()> {
        fs::symlinkat(target, &self.0, name)?;
        let folder = self.0.metadata()?;
        let Owner { user, group } =
            owner.unwrap_or(Owner { user: folder.uid(), group: folder.gid() });
        let (user, group) = (fs::Uid::from_raw(user), fs::Gid::from_raw(group));
        let _ = fs::chownat(&self.0, name, Some(user), Some(group), AtFlags::SYMLINK_NOFOLLOW);
        Ok(())
    }

    pub fn create_folder(&self, name: &[u8]) -> io::Result<()> {
        Ok(fs::mkdirat(&self.0, name, Mode::from_raw_mode(OPEN_FOLDER_MODE as _))?)
    }

    pub fn remove(&self, name: &[u8]) -> io::Result<()> {
        Ok(fs::unlinkat(&self.0, name, AtFlags::empty())?)
    }

    pub fn remove_folder(&self, name: &[u8]) -> io::Result<()> {
        let began = Instant::now();
        loop {
            match fs::unlinkat(&self.0, name, AtFlags::REMOVEDIR) {
                Err(Errno::NOTEMPTY)
                    if began.elapsed() < LINGERING_TIME && self.is_about_to_be_empty(name) =>
                {
                    std::thread::sleep(Duration::from_millis(2));
                }
                outcome => return Ok(outcome?),
            }
        }
    }

    fn is_about_to_be_empty(&self, name: &[u8]) -> bool {
        let lingers = |name: &[u8]| {
            matches!(name, b"." | b"..") || LINGERING.iter().any(|start| name.starts_with(start))
        };
        let entries = self.open_folder(name).and_then(|folder| Ok(fs::Dir::new(folder.0)?));
        entries.is_ok_and(|mut all| {
            all.all(|it| it.is_ok_and(|it| lingers(it.file_name().to_bytes())))
        })
    }

    /// Never replaces anything.
    pub fn rename(&self, from: &[u8], to: &[u8]) -> io::Result<()> {
        self.rename_into(from, self, to)
    }

    /// Never replaces anything. Where a rename cannot promise that, a link can.
    pub fn rename_into(&self, from: &[u8], target: &Self, to: &[u8]) -> io::Result<()> {
        if self.rename_with(from, target, to, RenameFlags::NOREPLACE)? {
            return Ok(());
        }
        match fs::linkat(&self.0, from, &target.0, to, AtFlags::empty()) {
            Ok(()) => self.remove(from),
            // A folder has no links, and can replace only an empty folder. Some file systems have none at all.
            Err(cause) if cause == Errno::MLINK || !capture::is_transient(&cause.into()) => {
                self.rename_if_free(from, target, to)
            }
            Err(cause) => Err(cause.into()),
        }
    }

    /// To a name that nobody else would take.
    pub fn rename_aside(&self, from: &[u8], to: &[u8]) -> io::Result<()> {
        if self.rename_with(from, self, to, RenameFlags::NOREPLACE)? {
            return Ok(());
        }
        self.rename_if_free(from, self, to)
    }

    /// False where the file system cannot.
    pub fn exchange(&self, one: &[u8], other: &[u8]) -> io::Result<bool> {
        self.rename_with(one, self, other, RenameFlags::EXCHANGE)
    }

    fn rename_with(
        &self,
        from: &[u8],
        target: &Self,
        to: &[u8],
        flags: RenameFlags,
    ) -> io::Result<bool> {
        match fs::renameat_with(&self.0, from, &target.0, to, flags) {
            Err(cause) if UNSUPPORTED.contains(&cause) => Ok(false),
            outcome => Ok(outcome.map(|()| true)?),
        }
    }

    fn rename_if_free(&self, from: &[u8], target: &Self, to: &[u8]) -> io::Result<()> {
        if target.has(to)? {
            return Err(Errno::EXIST.into());
        }
        Ok(fs::renameat(&self.0, from, &target.0, to)?)
    }

    pub fn mode(&self) -> io::Result<u32> {
        Ok(capture::mode(&self.0.metadata()?))
    }

    pub fn set_mode(&self, mode: u32) -> io::Result<()> {
        self.0.set_permissions(PermissionsExt::from_mode(mode))
    }

    /// For what may not be opened.
    pub fn mode_at(root: &Path, path: &RelPath) -> io::Result<u32> {
        if path.is_root() {
            return Ok(capture::mode(&root.symlink_metadata()?));
        }
        let stat = Self::open(root, &path.parent())?.stat(path.name())?.ok_or(Errno::NOENT)?;
        Ok(Mode::from_raw_mode(stat.st_mode).bits() as _)
    }

    /// For what may not be opened.
    pub fn set_mode_at(root: &Path, path: &RelPath, mode: u32) -> io::Result<()> {
        if path.is_root() {
            return std::fs::set_permissions(root, PermissionsExt::from_mode(mode));
        }
        let (Self(folder), name) = (Self::open(root, &path.parent())?, CString::new(path.name())?);
        // SAFETY: the descriptor and the name outlive the call. Only the C library has it without following a link.
        let status = unsafe {
            libc::fchmodat(folder.as_raw_fd(), name.as_ptr(), mode as _, libc::AT_SYMLINK_NOFOLLOW)
        };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }

    pub fn sync(&self) -> io::Result<()> {
        Ok(fs::fsync(&self.0)?)
    }
}

//! Hands a version of a file to the desktop, which opens it in its own application.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Seek};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use belay_agents::Agents;
use belay_preview::{Source, why_not_opened};
use belay_protocol::compare::WhichVersion;
use belay_protocol::editor::OpenInApplication;
use belay_protocol::{ErrorCode, Home, OsText};
use derive_new::new;

use super::editor::{start_apart, tool};
use crate::failure::{Result, failure};
use crate::review::{Reviews, Sources};

const OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
const HINT: &str = "Check that the desktop has an application for this kind of file.";
/// A document may stay open for a working day.
const COPIES_KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);
/// A file's kind shows in its start or, in a zip archive, in the list of parts at its end.
const SEARCHED_BYTES: u64 = 64 << 20;

#[derive(new)]
pub struct Applications {
    home: &'static Home,
    agents: &'static Agents,
    reviews: &'static Reviews,
}

impl Applications {
    pub fn open(&self, OpenInApplication { versions, age }: OpenInApplication) -> Result<OsText> {
        let (sources, name) = (Sources::of(self.reviews, &versions)?, &versions.path);
        let unwritten = |cause: io::Error| {
            failure(
                ErrorCode::Failed,
                format!("Belay cannot hand {name} over: {cause}."),
                "Check the free disk space.",
            )
        };
        let source = sources.version(age)?.ok_or_else(|| {
            let message = format!("{name} has no such version: the file was added or deleted.");
            failure(ErrorCode::NotFound, message, "Open its other version.")
        })?;
        let (bytes, file) = match source {
            Source::Bytes(bytes) => (bytes, None),
            Source::File(file) => (start_of(&file).map_err(unwritten)?, Some(file)),
        };
        if let Some(why) = why_not_opened(&name.0, &bytes) {
            let message = format!("Belay does not open {name} in another application: {why}.");
            return Err(failure(
                ErrorCode::Invalid,
                message,
                "Read it here, or open it in your editor.",
            ));
        }
        let place = sources.place();
        // Some desktops run whatever may be executed.
        let is_executable = |file: &File| file.metadata().is_ok_and(|it| it.mode() & 0o111 != 0);
        let path = match file {
            Some(file) if age == WhichVersion::New && !is_executable(&file) => place,
            Some(mut file) => {
                file.rewind().and_then(|()| self.copy(&place, &mut file)).map_err(unwritten)?
            }
            None => self.copy(&place, &mut &bytes[..]).map_err(unwritten)?,
        };
        let launch = tool(vec![OPENER.into(), path.clone().into()]);
        let plan = self.agents.plan(&launch, &self.agents.environment(None));
        let plan = plan.map_err(|error| failure(error.code, error.message, HINT))?;
        start_apart(plan, Path::new("/"), HINT).map(|()| OsText::from(path.as_path()))
    }

    /// It is read-only, so that nobody saves work where it will not be kept.
    fn copy(&self, of: &Path, bytes: &mut dyn Read) -> io::Result<PathBuf> {
        let copies = self.home.copies_folder();
        DirBuilder::new().recursive(true).mode(0o700).create(&copies)?;
        for folder in fs::read_dir(&copies)?.flatten() {
            let is_old = |it: fs::Metadata| {
                it.modified().is_ok_and(|at| at.elapsed().is_ok_and(|age| age > COPIES_KEPT_FOR))
            };
            let files = fs::read_dir(folder.path()).into_iter().flatten().flatten();
            // What the user has saved beside a copy, or over it, is theirs.
            for file in files.filter(|it| {
                it.metadata().is_ok_and(|it| it.permissions().readonly() && is_old(it))
            }) {
                let _ = fs::remove_file(file.path()).and_then(|()| fs::remove_dir(folder.path()));
            }
        }
        let path = tempfile::tempdir_in(&copies)?
            .keep()
            .join(of.file_name().unwrap_or(OsStr::new("file")));
        io::copy(
            bytes,
            &mut File::options().write(true).create_new(true).mode(0o400).open(&path)?,
        )?;
        Ok(path)
    }
}

fn start_of(file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(SEARCHED_BYTES).read_to_end(&mut bytes).map(|_| bytes)
}

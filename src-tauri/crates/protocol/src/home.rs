use std::fs::DirBuilder;
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// Where Belay keeps its own files.
#[derive(Debug, Clone)]
pub struct Home {
    /// The store, socket, lock and log. Only the user can enter it.
    pub state: PathBuf,
    /// Settings and agent profiles.
    pub config: PathBuf,
    /// Whether `BELAY_HOME` chose the folder, which then holds the key as well.
    pub portable: bool,
}

impl Home {
    pub fn from_env() -> Result<Self> {
        let missing =
            || Error::not_found("Belay cannot find your home folder.", "Set HOME or BELAY_HOME.");
        if let Some(folder) = std::env::var_os("BELAY_HOME").filter(|folder| !folder.is_empty()) {
            return Ok(Self::at(&std::path::absolute(folder).map_err(|_| missing())?));
        }
        let state = dirs::data_local_dir().ok_or_else(missing)?.join("belay");
        let config = dirs::config_dir().ok_or_else(missing)?.join("belay");
        Ok(Self { state, config, portable: false })
    }

    pub fn at(folder: &Path) -> Self {
        Self { state: folder.into(), config: folder.into(), portable: true }
    }

    pub fn settings_file(&self) -> PathBuf {
        self.config.join("settings.toml")
    }

    pub fn profiles_folder(&self) -> PathBuf {
        self.config.join("agents")
    }

    /// For earlier versions that are handed to other applications.
    pub fn copies_folder(&self) -> PathBuf {
        self.state.join("copies")
    }

    pub fn log_file(&self) -> PathBuf {
        self.state.join("engine.log")
    }

    /// The running engine holds an exclusive lock on this file.
    pub fn lock_file(&self) -> PathBuf {
        self.state.join("engine.lock")
    }

    /// Makes the state folder if need be, and shuts other users out of it.
    pub fn prepare(&self) -> Result<()> {
        let prepare = || {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.state)?;
            let folder = self.state.metadata()?;
            if folder.uid() != rustix::process::geteuid().as_raw() {
                return Err(io::Error::other("it belongs to another user"));
            }
            if folder.mode() & 0o077 != 0 {
                std::fs::set_permissions(&self.state, PermissionsExt::from_mode(0o700))?;
            }
            Ok(())
        };
        prepare().map_err(|cause| {
            let message = format!("Belay cannot use its folder {}: {cause}.", self.state.display());
            Error::failed(message, "Mend its permissions, or point BELAY_HOME at another folder.")
        })
    }

    pub fn socket(&self) -> PathBuf {
        self.state.join("engine.sock")
    }

    pub fn hook_socket(&self) -> PathBuf {
        self.state.join("hooks.sock")
    }
}

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use belay_guard::REDACTED;
use belay_guard::shell::Access;
use serde_json::Value;

use super::read::text_of;
use super::{Answer, path_in};
use crate::policy::Policy;

/// The host has stored the old bytes by now.
pub fn write_file(policy: &Policy, arguments: &Value) -> Answer {
    let (path, content) = (path_in(arguments), arguments["content"].as_str().unwrap_or_default());
    let file = policy.admit(Access::Write, path)?;
    if let Ok(old) = text_of(&file)
        && content.matches(REDACTED).count() > old.matches(REDACTED).count()
    {
        return Err(format!(
            "Not written: {REDACTED} would take the place of a secret in {path}. Ask the person to edit that file."
        ));
    }
    replace(&file, content).map_err(|cause| format!("{path} was not written: {cause}."))?;
    Ok(format!("Wrote {} bytes to {path}.", content.len()))
}

fn replace(file: &Path, content: &str) -> io::Result<()> {
    let old = file.metadata().ok();
    if let Some(old) = &old {
        if !old.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
    }
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    // The umask applies to this, as it would to any new file.
    let mut builder = tempfile::Builder::new();
    let mut draft = builder.permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(content.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(file).map(drop).map_err(|failed| failed.error)
}

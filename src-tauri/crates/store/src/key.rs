//! The database key. Its place is fixed when the store is created, and a key that cannot be reached is never replaced.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use crate::{Error, Result};

pub(crate) type Key = [u8; 32];

/// Holds the key in hex or, after [`IN_KEYCHAIN`], the name of its keychain entry.
const KEY_FILE: &str = "key";
const IN_KEYCHAIN: &str = "keychain ";
pub(crate) const KEYCHAIN_SERVICE: &str = "Belay";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeyPlace {
    Keychain,
    File,
}

pub(crate) fn find(folder: &Path) -> Result<Option<(Key, KeyPlace)>> {
    let file = folder.join(KEY_FILE);
    let line = match std::fs::read_to_string(&file) {
        Ok(line) => line,
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(cause) => {
            return Err(Error::Locked(format!("{} cannot be read ({cause})", file.display())));
        }
    };
    let (digits, place) = match line.trim().strip_prefix(IN_KEYCHAIN) {
        Some(account) => {
            let unreachable =
                |cause| Error::Locked(format!("the keychain does not give its key ({cause})"));
            (from_keychain(account).map_err(unreachable)?, KeyPlace::Keychain)
        }
        None => (line, KeyPlace::File),
    };
    let mut key = Key::default();
    hex::decode_to_slice(digits.trim(), &mut key)
        .map_err(|_| Error::Locked(format!("{} does not lead to a whole key", file.display())))?;
    Ok(Some((key, place)))
}

pub(crate) fn create(folder: &Path, preferred: KeyPlace) -> Result<(Key, KeyPlace)> {
    let key: Key = random()?;
    let (digits, account) = (hex::encode(key), format!("store-{}", hex::encode(random::<8>()?)));
    let keychain_holds_it = preferred == KeyPlace::Keychain
        && keyring::Entry::new(KEYCHAIN_SERVICE, &account)
            .and_then(|entry| entry.set_password(&digits))
            .is_ok()
        && from_keychain(&account).is_ok_and(|kept| kept == digits);
    let (line, place) = if keychain_holds_it {
        (format!("{IN_KEYCHAIN}{account}"), KeyPlace::Keychain)
    } else {
        (digits, KeyPlace::File)
    };

    // A temporary file is born readable by its owner alone.
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{line}")?;
    file.as_file().sync_all()?;
    file.persist(folder.join(KEY_FILE)).map_err(io::Error::from)?;
    File::open(folder)?.sync_all()?;
    Ok((key, place))
}

fn from_keychain(account: &str) -> keyring::Result<String> {
    keyring::Entry::new(KEYCHAIN_SERVICE, account)?.get_password()
}

fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|cause| Error::Other(cause.to_string().into()))?;
    Ok(bytes)
}

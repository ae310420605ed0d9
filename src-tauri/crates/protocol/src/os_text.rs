use std::ffi::{OsStr, OsString};
use std::fmt::{self, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// A path, argument or variable, which need not be UTF-8.
///
/// On the wire it is a string in which each stray byte is a NUL and two hex digits. No such value can hold a NUL of
/// its own, so ordinary names travel as they are.
#[derive(
    Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ts_rs::TS,
)]
#[serde(from = "String", into = "String")]
#[ts(type = "string")]
pub struct OsText(pub Vec<u8>);

impl OsText {
    pub fn as_os_str(&self) -> &OsStr {
        OsStr::from_bytes(&self.0)
    }

    pub fn as_path(&self) -> &Path {
        Path::new(self.as_os_str())
    }
}

impl fmt::Display for OsText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&String::from_utf8_lossy(&self.0))
    }
}

impl From<OsText> for String {
    fn from(text: OsText) -> Self {
        let mut escaped = String::with_capacity(text.0.len());
        for chunk in text.0.utf8_chunks() {
            escaped.push_str(&chunk.valid().replace('\0', "\x0000"));
            for byte in chunk.invalid() {
                let _ = write!(escaped, "\0{byte:02x}");
            }
        }
        escaped
    }
}

impl From<String> for OsText {
    fn from(escaped: String) -> Self {
        let mut parts = escaped.split('\0');
        let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
        for part in parts {
            let byte = part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
            bytes.push(byte.unwrap_or(0));
            bytes.extend_from_slice(&part.as_bytes()[if byte.is_some() { 2 } else { 0 }..]);
        }
        Self(bytes)
    }
}

impl From<&str> for OsText {
    fn from(text: &str) -> Self {
        Self(text.as_bytes().to_vec())
    }
}

impl From<OsString> for OsText {
    fn from(text: OsString) -> Self {
        Self(text.into_vec())
    }
}

impl From<&Path> for OsText {
    fn from(path: &Path) -> Self {
        Self(path.as_os_str().as_bytes().to_vec())
    }
}

impl From<PathBuf> for OsText {
    fn from(path: PathBuf) -> Self {
        path.into_os_string().into()
    }
}

impl From<OsText> for OsString {
    fn from(text: OsText) -> Self {
        OsString::from_vec(text.0)
    }
}

#[cfg(test)]
mod tests {
    use super::OsText;

    #[test]
    fn any_bytes_survive_the_wire() {
        for bytes in
            [&b"plain.txt"[..], "日本語".as_bytes(), b"caf\xe9", b"\xff\xfe00", b"a\0ff", b""]
        {
            let json = serde_json::to_string(&OsText(bytes.to_vec())).unwrap();
            assert_eq!(serde_json::from_str::<OsText>(&json).unwrap().0, bytes);
        }
        assert_eq!(serde_json::to_string(&OsText::from("a/b.txt")).unwrap(), r#""a/b.txt""#);
    }
}

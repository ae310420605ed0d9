//! Whether opening a file could run it. It only looks for signs, and parses nothing.

use memchr::memmem;

/// What a desktop runs, installs, mounts or follows, and what a browser runs the scripts of.
const RUN: &str = "action apk app appimage applescript ahk bash bat cjs cmd com command csh deb desktop dmg exe \
    fileloc fish flatpak flatpakref hta htm html inetloc iqy jar jnlp js ksh lnk lua mht mhtml mjs mobileconfig mpkg \
    msi php pkg pl ps1 py pyc pyw pyz rb reg rpm run scpt scr sh shtml slk snap svgz tcl terminal tool url vbs \
    webarchive webloc workflow wsf xht xhtml zsh";
const WITH_MACROS: &str = "docm dotm potm ppam ppsm pptm xla xlam xlsm xltm";
const PROGRAMS: [&[u8]; 7] = [
    b"#!",
    b"\x7fELF",
    b"MZ\x90",
    b"\xcf\xfa\xed\xfe",
    b"\xce\xfa\xed\xfe",
    b"\xca\xfe\xba\xbe",
    b"[Desktop Entry]",
];
/// The names of the parts that hold macros: in Office's zip files, in OpenDocument, and in the older Office files.
const MACROS: [&[u8]; 4] =
    [b"vbaProject.bin", b"xl/macrosheets/", b"Basic/script-lc.xml", b"_\0V\0B\0A\0_\0P\0R\0O\0J\0"];

/// The end of a sentence, if the file must not be handed to the desktop.
pub fn why_not_opened(name: &[u8], bytes: &[u8]) -> Option<&'static str> {
    let name = String::from_utf8_lossy(name).to_lowercase();
    let extension = name.trim_end_matches(['.', ' ']).rsplit_once('.').map_or("", |(_, it)| it);
    let is_among = |list: &str| list.split_whitespace().any(|it| it == extension);
    let is_container =
        bytes.starts_with(b"PK") || bytes.starts_with(crate::package::COMPOUND_MAGIC);
    if is_among(RUN) || PROGRAMS.iter().any(|start| bytes.starts_with(start)) {
        Some("it could be run")
    } else if is_among(WITH_MACROS)
        || is_container && MACROS.iter().any(|part| memmem::find(bytes, part).is_some())
    {
        Some("it may hold macros")
    } else {
        has_scripts(bytes).then_some("a browser would run its scripts")
    }
}

/// Desktops go by a file's content when its name says little, and give markup to a browser.
fn has_scripts(bytes: &[u8]) -> bool {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let signs = r"(?i)<([\w.-]+:)?(script|html|iframe|embed|foreignObject)[\s/>]|<!doctype html|<\?xml-stylesheet|<!ENTITY|\son[a-z]+\s*=|javascript:";
    text.trim_start().starts_with('<')
        && regex::Regex::new(signs).is_ok_and(|it| it.is_match(&text))
}

//! One capability, and the text that loading it sends.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use belay_protocol::capabilities::{Capability, CapabilityKind, Permission};

use crate::{header, skills};

pub(crate) const MAX_BODY_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub about: Capability,
    /// The skill folders that hold a skill of this name, as profiles spell them.
    pub found_in: Vec<String>,
    /// For a skill that came with a project, the folder that holds its skill folder.
    pub project: Option<PathBuf>,
    /// Whether it loads only when the user adds it.
    pub is_manual: bool,
    /// For a program, the summary of its help.
    pub help: String,
}

impl Entry {
    pub fn new(kind: CapabilityKind, name: &str, path: &Path) -> Self {
        let is_skill = kind == CapabilityKind::Skill;
        let about = Capability {
            id: format!("{}:{name}", noun(kind)),
            kind,
            name: name.into(),
            description: String::new(),
            aliases: Vec::new(),
            keywords: Vec::new(),
            version: None,
            path: path.into(),
            dependencies: Vec::new(),
            missing: Vec::new(),
            permission: if is_skill { Permission::Instructions } else { Permission::Commands },
            error: None,
            hides: Vec::new(),
            unapproved: None,
        };
        Self { about, found_in: Vec::new(), project: None, is_manual: false, help: String::new() }
    }

    /// A program that answered its probe badly may still work.
    pub fn is_broken(&self) -> bool {
        self.about.kind == CapabilityKind::Skill && self.about.error.is_some()
    }

    pub fn is_approved(&self) -> bool {
        self.about.unapproved.is_none()
    }

    /// What its ranking goes by.
    pub fn summary(&self) -> String {
        let Capability { name, description, aliases, keywords, .. } = &self.about;
        format!("{name}: {description} {}", [&aliases[..], keywords].concat().join(", "))
    }

    /// Reads a skill's body, only now. An error is a sentence.
    pub fn text(&self) -> Result<String, String> {
        let Capability { kind, path, version, .. } = &self.about;
        if *kind != CapabilityKind::Skill {
            let version = version.as_deref().unwrap_or("unknown");
            return Ok(self.tagged(&format!("Version {version}, at {path}.\n{}", self.help)));
        }
        let mut file = BufReader::new(skills::open(path.as_path())?);
        header::read(&mut file)?;
        let mut body = Vec::new();
        let read = file.take(MAX_BODY_BYTES + 1).read_to_end(&mut body);
        if read.map_err(|cause| format!("It cannot be read: {cause}."))? as u64 > MAX_BODY_BYTES {
            return Err("It is over 1 MiB.".into());
        }
        let body = String::from_utf8(body).map_err(|_| "It is not UTF-8. Save it as UTF-8.")?;
        let body = if body.trim().is_empty() { &self.about.description } else { &body };
        Ok(self.tagged(&format!("From {path}:\n\n{}", body.trim())))
    }

    /// What stands for it where there is no room for its text.
    pub fn pointer(&self) -> String {
        let Capability { kind, path, description, .. } = &self.about;
        self.tagged(&match kind {
            CapabilityKind::Skill => format!("{description:.200}\nRead {path} before you begin."),
            _ => format!("Run {path} --help to learn how it is used."),
        })
    }

    fn tagged(&self, text: &str) -> String {
        let tag = noun(self.about.kind);
        format!("<{tag} name={:?}>\n{}\n</{tag}>", self.about.name, text.trim())
    }
}

fn noun(kind: CapabilityKind) -> &'static str {
    match kind {
        CapabilityKind::Skill => "skill",
        CapabilityKind::Tool => "tool",
        CapabilityKind::Agent => "agent",
    }
}

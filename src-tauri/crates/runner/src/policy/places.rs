//! The paths that a policy names, and where a path really leads.

use std::io;
use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};

/// As many as Linux follows.
const MAX_LINKS: u32 = 40;

const WITHIN_A_NAME: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

pub struct Places {
    pub entries: Vec<String>,
    /// Each entry's fixed start, and the pattern that follows it.
    starts: Vec<(PathBuf, Option<Pattern>)>,
}

impl Places {
    pub fn new(entries: Vec<String>, workspace: &Path) -> Result<Self, String> {
        let start = |entry: &String| {
            let mistake = |why: String| format!("\"{entry}\" {why}");
            if entry.is_empty() || entry.starts_with('~') {
                return Err(mistake("must be a full path, or one inside the workspace".into()));
            }
            let parts: Vec<_> = entry.split_inclusive('/').collect();
            let fixed = parts.iter().take_while(|part| !part.contains(['*', '?'])).count();
            let start = resolve(&workspace.join(parts[..fixed].concat()))
                .map_err(|cause| mistake(format!("cannot be followed: {cause}")))?;
            let pattern = match parts[fixed..].concat().trim_end_matches('/') {
                "" | "*" | "**" | "**/*" => None,
                rest => Some(
                    Pattern::new(rest)
                        .map_err(|it| mistake(format!("is no pattern: {}", it.msg)))?,
                ),
            };
            Ok((start, pattern))
        };
        Ok(Self { starts: entries.iter().map(start).collect::<Result<_, _>>()?, entries })
    }

    /// Whether an entry names this place, or a folder that it is in.
    pub fn contain(&self, place: &Path) -> bool {
        self.starts.iter().any(|(start, pattern)| match (place.strip_prefix(start), pattern) {
            (Ok(rest), Some(pattern)) => {
                rest.ancestors().any(|path| pattern.matches_path_with(path, WITHIN_A_NAME))
            }
            (inside, _) => inside.is_ok(),
        })
    }
}

/// Like `canonicalize`, but the path need not exist. A link to nothing is followed too, as a write would follow it.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut place = PathBuf::new();
    follow(&mut place, path, &mut 0).map(|()| place)
}

fn follow(place: &mut PathBuf, path: &Path, links: &mut u32) -> io::Result<()> {
    for part in path.components().filter(|&part| part != Component::CurDir) {
        if part == Component::ParentDir {
            place.pop();
            continue;
        }
        place.push(part);
        // These lead elsewhere for each process, so where they lead for this one says nothing.
        if place.starts_with("/proc") || place.starts_with("/dev/fd") {
            return Err(io::Error::other("it differs from process to process"));
        }
        if let Ok(target) = place.read_link() {
            *links += 1;
            if *links > MAX_LINKS {
                return Err(io::Error::other("it has too many symbolic links"));
            }
            place.pop();
            follow(place, &target, links)?;
        }
    }
    Ok(())
}

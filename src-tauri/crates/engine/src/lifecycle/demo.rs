//! The demo: a sample project, and a scripted agent that edits it.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use belay_protocol::{Error, ErrorCode, Result};

const PREFIX: &str = "belay-demo-";
const PROJECT: &str = "parcel-rates";
pub const TITLE: &str = "Demo: add express delivery";
/// The task that the agent plays at launch.
pub const PROMPT: &str = "Add express delivery, and stop losing cents to rounding";

macro_rules! embed {
    ($($path:literal,)*) => {
        &[$(($path, include_str!(concat!("../../../../../assets/demo/", $path)))),*]
    };
}

/// `before` is the project as it starts, and `after` has the files that the agent writes whole.
const FILES: &[(&str, &str)] = embed![
    "after/README.md",
    "after/config.json",
    "after/data/rates.csv",
    "after/parcel/quote.py",
    "after/tests/test_parcel.py",
    "after/tests/test_prices.py",
    "after/tests/test_quote.py",
    "agent.sh",
    "before/NOTES.md",
    "before/README.md",
    "before/config.json",
    "before/data/rates.csv",
    "before/logs/quotes.log",
    "before/parcel/cli.py",
    "before/parcel/quote.py",
    "before/parcel/rounding.py",
    "before/tests/test_parcel.py",
];

/// What the agent's `sed` makes of a line, and what was there before.
const SUBSTITUTIONS: [(&str, &str); 3] = [
    (r#""economy", "express"]"#, r#""economy"]"#),
    (r#"weight_kg": 31.5,"#, r#"weight_kg": 30,"#),
    ("31.5 kg", "30 kg"),
];

pub struct Demo {
    pub folder: PathBuf,
    pub argv: Vec<OsString>,
}

/// Makes a fresh copy under the system's temporary folder.
pub fn unpack() -> Result<Demo> {
    let parent = std::env::temp_dir();
    unpack_in(&parent).map_err(|cause| {
        let message = format!("The demo cannot be unpacked in {}: {cause}.", parent.display());
        Error::new(ErrorCode::Failed, message, "Free some space there, or set TMPDIR.")
    })
}

/// Whether `folder` is a throwaway copy of the sample project.
pub fn holds(folder: &Path) -> bool {
    let parent = folder.parent().and_then(Path::file_name).unwrap_or_default();
    folder.ends_with(PROJECT) && parent.as_encoded_bytes().starts_with(PREFIX.as_bytes())
}

/// Removes a copy of the sample project that no session uses, unless it holds something of the user's own.
pub fn remove_if_untouched(folder: &Path) {
    let Some(root) = folder.parent().filter(|_| holds(folder)) else { return };
    let scripted = FILES.iter().flat_map(|(_, text)| text.lines()).map(as_unpacked).collect();
    if root.join("script/agent.sh").is_file() && is_scripted(root, &scripted).unwrap_or(false) {
        let _ = fs::remove_dir_all(root);
    }
}

/// Whether every line of every file here came with the demo.
fn is_scripted(folder: &Path, scripted: &HashSet<String>) -> io::Result<bool> {
    for entry in fs::read_dir(folder)? {
        let (path, about) = entry.and_then(|entry| Ok((entry.path(), entry.metadata()?)))?;
        let is_known = if about.is_dir() {
            is_scripted(&path, scripted)?
        } else if about.is_file() && about.len() < 1 << 20 {
            fs::read_to_string(&path)?.lines().all(|line| scripted.contains(&as_unpacked(line)))
        } else {
            path.ends_with("script/scripted-agent")
        };
        if !is_known {
            return Ok(false);
        }
    }
    Ok(true)
}

/// A line without the agent's substitutions, and without the time that it gives a line of the log.
fn as_unpacked(line: &str) -> String {
    match line.split_once(' ') {
        Some((time, rest)) if humantime::parse_rfc3339(time).is_ok() => format!("$now {rest}"),
        _ => SUBSTITUTIONS
            .iter()
            .fold(line.into(), |line, (after, before)| line.replace(after, before)),
    }
}

fn unpack_in(parent: &Path) -> io::Result<Demo> {
    let root = tempfile::Builder::new()
        .prefix(PREFIX)
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(parent.canonicalize()?)?;
    let (folder, script) = (root.path().join(PROJECT), root.path().join("script"));
    for (path, text) in FILES {
        write(&script.join(path), text)?;
        if let Some(path) = path.strip_prefix("before/") {
            write(&folder.join(path), text)?;
        }
    }
    // A link to the shell names the tab, and runs even where the temporary folder forbids programs.
    let agent = script.join("scripted-agent");
    symlink("/bin/sh", &agent)?;
    let _ = root.keep();
    Ok(Demo { folder, argv: vec![agent.into(), script.join("agent.sh").into()] })
}

fn write(file: &Path, text: &str) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(file, text)
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::process::{Command, Stdio};

    use super::*;

    fn play(demo: &Demo, input: &str) -> String {
        let mut command = Command::new(&demo.argv[0]);
        command.args(&demo.argv[1..]).stdin(Stdio::piped());
        let mut agent = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        agent.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = agent.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn read(demo: &Demo, path: &str) -> String {
        fs::read_to_string(demo.folder.join(path)).unwrap()
    }

    #[test]
    fn the_agent_plays_two_tasks_and_then_admits_that_it_is_scripted() {
        let parent = tempfile::tempdir().unwrap();
        let demo = unpack_in(parent.path()).unwrap();
        let transcript = play(&demo, "\nand now %s\nexit\n");
        assert!(transcript.contains(PROMPT) && transcript.contains("I am scripted"));
        for path in
            ["README.md", "config.json", "data/rates.csv", "logs/quotes.log", "parcel/quote.py"]
        {
            assert!(read(&demo, path).contains("express"), "{path}");
        }
        assert!(read(&demo, "parcel/cli.py").contains("express"));
        assert!(read(&demo, "docs/pricing.md").contains("31.5"));
        assert!(read(&demo, "tests/test_quote.py").contains("31.5"));
        assert!(!demo.folder.join("NOTES.md").exists());
        assert!(!demo.folder.join("parcel/rounding.py").exists());
    }

    #[test]
    fn a_played_copy_is_removed_unless_the_user_has_written_in_it() {
        let parent = tempfile::tempdir().unwrap();
        for own in [Some("README.md"), Some("docs/mine.txt"), Some("../beside.txt"), None] {
            let demo = unpack_in(parent.path()).unwrap();
            play(&demo, "\n");
            own.iter().for_each(|path| fs::write(demo.folder.join(path), "my own words").unwrap());
            remove_if_untouched(&demo.folder);
            assert_eq!(demo.folder.parent().unwrap().exists(), own.is_some(), "{own:?}");
        }
    }

    #[test]
    fn started_again_it_redoes_what_was_reverted_and_spares_what_the_user_changed() {
        let parent = tempfile::tempdir().unwrap();
        let demo = unpack_in(parent.path()).unwrap();
        let readme = read(&demo, "README.md");
        play(&demo, "");
        let edited =
            ["README.md", "logs/quotes.log", "parcel/cli.py"].map(|path| (path, read(&demo, path)));
        fs::write(demo.folder.join("README.md"), readme).unwrap();
        for path in ["NOTES.md", "parcel/quote.py", "parcel/rounding.py"] {
            fs::write(demo.folder.join(path), "mine").unwrap();
        }
        fs::remove_dir_all(demo.folder.join("data")).unwrap();
        play(&demo, "");
        for (path, text) in edited {
            assert_eq!(read(&demo, path), text);
        }
        for path in ["NOTES.md", "parcel/quote.py", "parcel/rounding.py"] {
            assert_eq!(read(&demo, path), "mine");
        }
    }
}

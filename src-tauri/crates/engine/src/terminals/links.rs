//! Which of the names that a terminal shows are files of its workspace.

use std::path::Path;

use belay_protocol::OsText;
use belay_protocol::terminals::LocateFiles;

use super::Terminals;
use crate::failure::Result;
use crate::paths::{expand_home, file_within};

impl Terminals {
    pub fn locate_files(
        &self,
        LocateFiles { terminal, paths }: LocateFiles,
    ) -> Result<Vec<Option<OsText>>> {
        let root = self.sessions.get(self.terminal_row(terminal)?.session)?.folder;
        let current = self.live(terminal).ok().and_then(|terminal| terminal.pty.folder());
        // The workspace's own folder serves an ended program, and what was printed before a `cd`.
        let folders = || current.iter().chain([&root]);
        let find = |name: &String| folders().find_map(|folder| file_in(&root, folder, name));
        Ok(paths.iter().map(find).collect())
    }
}

fn file_in(root: &Path, folder: &Path, name: &str) -> Option<OsText> {
    file_within(root, &folder.join(expand_home(name.as_ref())))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn only_files_inside_the_workspace_are_found() {
        let temporary = tempfile::tempdir().unwrap();
        let root = temporary.path().canonicalize().unwrap().join("work");
        for file in ["src/a.rs", "b.md", ".git/config", "../outside.txt"] {
            fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs::write(root.join(file), "").unwrap();
        }
        std::os::unix::fs::symlink("../../outside.txt", root.join("src/link")).unwrap();
        let find = |name: &str| file_in(&root, &root.join("src"), name);

        assert_eq!(find("./a.rs"), Some("src/a.rs".into()));
        assert_eq!(find("../b.md"), Some("b.md".into()));
        assert_eq!(find(root.join("b.md").to_str().unwrap()), Some("b.md".into()));
        for name in ["", ".", "c.rs", "link", "../../outside.txt", "../.git/config", "a\0.rs"] {
            assert_eq!(find(name), None, "{name:?}");
        }
    }
}

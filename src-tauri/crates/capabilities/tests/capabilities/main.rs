mod budget;
mod headers;
mod matching;

use std::fs;
use std::path::Path;

use belay_capabilities::Catalogue;
use belay_capabilities::skills::{self, Listing};
use tempfile::TempDir;

/// A folder with `project`, `home` and `config` in it.
struct Disk(TempDir);

impl Disk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn root(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, folder: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.root().join(folder)).unwrap();
        fs::write(self.root().join(folder).join("SKILL.md"), bytes).unwrap();
    }

    fn skill(&self, name: &str, header: &str) {
        self.write(
            &format!("project/.claude/skills/{name}"),
            format!("---\n{header}\n---\nBody.\n"),
        );
    }

    fn catalogue_in(&self, project: &str) -> Catalogue {
        let [project, home, config] = [project, "home", "config"].map(|it| self.root().join(it));
        Catalogue::new(
            Listing::of(&skills::folders(Some(&project), Some(&home), &config)).read(|_, _| true),
        )
    }

    fn catalogue(&self) -> Catalogue {
        self.catalogue_in("project")
    }
}

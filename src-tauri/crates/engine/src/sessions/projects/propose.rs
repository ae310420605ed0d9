//! Guesses the command that tests a project, from the files at its top.

use std::io::Read;
use std::path::Path;

const READ_LIMIT: u64 = 1 << 20;

/// The likeliest first. A target in a Makefile is how the project itself runs the others.
pub fn proposals(folder: &Path) -> Vec<String> {
    let top = Top(folder);
    [top.make(), top.cargo(), top.npm(), top.pytest(), top.go()].into_iter().flatten().collect()
}

struct Top<'a>(&'a Path);

impl Top<'_> {
    fn has(&self, name: &str) -> bool {
        self.0.join(name).is_file()
    }

    fn text(&self, name: &str) -> Option<String> {
        // Opening a pipe would wait for ever.
        let file = self.has(name).then(|| std::fs::File::open(self.0.join(name)))?.ok()?;
        let mut bytes = Vec::new();
        file.take(READ_LIMIT).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into())
    }

    /// The command that goes with the first of these files that is there.
    fn pick<'a>(&self, by_file: &[(&str, &'a str)]) -> Option<&'a str> {
        by_file.iter().find(|(name, _)| self.has(name)).map(|(_, command)| *command)
    }

    fn make(&self) -> Option<String> {
        let text = ["GNUmakefile", "makefile", "Makefile"].iter().find_map(|it| self.text(it))?;
        let rules = text.lines().filter(|line| !line.starts_with(['\t', '#']));
        let targets: Vec<_> = rules
            .filter_map(|line| line.split_once(':'))
            .filter(|(names, rest)| !names.contains('=') && !rest.starts_with('='))
            .flat_map(|(names, _)| names.split_whitespace())
            .collect();
        let target = ["test", "tests", "check"].into_iter().find(|it| targets.contains(it))?;
        Some(format!("make {target}"))
    }

    fn cargo(&self) -> Option<String> {
        let is_workspace = self.text("Cargo.toml")?.lines().any(|it| it.trim() == "[workspace]");
        Some(if is_workspace { "cargo test --workspace" } else { "cargo test" }.into())
    }

    fn npm(&self) -> Option<String> {
        let package: serde_json::Value = serde_json::from_str(&self.text("package.json")?).ok()?;
        // What `npm init` writes only fails.
        package["scripts"]["test"].as_str().filter(|it| !it.contains("no test specified"))?;
        let other = self.pick(&[
            ("pnpm-lock.yaml", "pnpm test"),
            ("yarn.lock", "yarn test"),
            ("bun.lock", "bun run test"),
            ("bun.lockb", "bun run test"),
        ]);
        Some(other.unwrap_or("npm test").into())
    }

    fn pytest(&self) -> Option<String> {
        let is_test = |name: &str| {
            name.ends_with("_test.py") || (name.starts_with("test_") && name.ends_with(".py"))
        };
        let has_tests = |folder: &str| {
            let mut entries = self.0.join(folder).read_dir().into_iter().flatten().flatten();
            entries.any(|entry| entry.file_name().to_str().is_some_and(is_test))
        };
        let names_it = |name: &str| self.text(name).is_some_and(|text| text.contains("pytest"));
        let is_used =
            ["pytest.ini", "conftest.py", "tests/conftest.py"].iter().any(|it| self.has(it))
                || ["pyproject.toml", "setup.cfg", "tox.ini"].into_iter().any(names_it)
                || ["", "tests", "test"].into_iter().any(has_tests);
        let other = self.pick(&[
            ("uv.lock", "uv run pytest"),
            ("poetry.lock", "poetry run pytest"),
            (".venv/bin/pytest", ".venv/bin/pytest"),
        ]);
        is_used.then(|| other.unwrap_or("pytest").into())
    }

    fn go(&self) -> Option<String> {
        self.has("go.mod").then(|| "go test ./...".into())
    }
}

#[cfg(test)]
mod tests {
    use super::proposals;

    fn proposed(files: &[(&str, &str)]) -> String {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        proposals(folder.path()).join(", ")
    }

    #[test]
    fn each_kind_of_project_gets_its_command() {
        let package = ("package.json", r#"{"scripts": {"test": "vitest"}}"#);
        assert_eq!(proposed(&[("Cargo.toml", "[package]")]), "cargo test");
        assert_eq!(proposed(&[("Cargo.toml", "[workspace]\r\n")]), "cargo test --workspace");
        assert_eq!(proposed(&[package]), "npm test");
        assert_eq!(proposed(&[package, ("pnpm-lock.yaml", "")]), "pnpm test");
        assert_eq!(proposed(&[("tests/test_tax.py", "")]), "pytest");
        assert_eq!(
            proposed(&[("pyproject.toml", "[tool.pytest]"), ("uv.lock", "")]),
            "uv run pytest"
        );
        let both = [("go.mod", ""), ("Makefile", "lint test: build\n\tgo vet")];
        assert_eq!(proposed(&both), "make test, go test ./...");
    }

    #[test]
    fn a_project_without_tests_gets_none() {
        let fresh = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
        let makefile = "test := 1\n# test: no\nall:\n\techo test: no";
        assert_eq!(proposed(&[("package.json", fresh), ("Makefile", makefile)]), "");
        assert_eq!(proposed(&[("package.json", "{"), ("pyproject.toml", "[project]")]), "");
    }
}

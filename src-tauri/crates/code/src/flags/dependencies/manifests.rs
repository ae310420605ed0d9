//! The names of the packages in each kind of manifest. The project's own packages are left out.

use belay_protocol::OsText;
use serde_json::Value;

use crate::file::Version;
use crate::pattern::Pattern;
use crate::words::BOM;

pub(super) struct Manifest {
    /// Names mean the same only within one.
    pub registry: &'static str,
    path: &'static str,
    /// Gives nothing for text that does not parse.
    reader: fn(&str) -> Option<Vec<String>>,
}

/// A `*` in a path stands for any text.
const MANIFESTS: &[Manifest] = &[
    manifest("npm", "package.json", json),
    manifest("composer", "composer.json", json),
    manifest("vcpkg", "vcpkg.json", json),
    manifest("cargo", "Cargo.toml", toml),
    manifest("pypi", "pyproject.toml", toml),
    manifest("pypi", "Pipfile", pipfile),
    manifest("pypi", "*requirements*.txt", requirements),
    manifest("pypi", "*requirements*.in", requirements),
    manifest("pypi", "setup.py", setup_script),
    manifest("pypi", "setup.cfg", setup_settings),
    manifest("go", "go.mod", go),
    manifest("gem", "Gemfile", gems),
    manifest("gem", "*.gemspec", gems),
    manifest("maven", "pom.xml", maven),
    manifest("maven", "*.gradle", gradle),
    manifest("maven", "*.gradle.kts", gradle),
    manifest("maven", "*.versions.toml", gradle),
    manifest("nuget", "*.csproj", nuget),
    manifest("nuget", "*.props", nuget),
    manifest("nuget", "packages.config", nuget),
];

const fn manifest(
    registry: &'static str,
    path: &'static str,
    reader: fn(&str) -> Option<Vec<String>>,
) -> Manifest {
    Manifest { registry, path, reader }
}

pub(super) fn of(path: &OsText) -> Option<&'static Manifest> {
    // The folder counts in `requirements/dev.txt`.
    let path = path.to_string().replace("requirements/", "requirements-");
    let name = path.rsplit('/').next()?;
    MANIFESTS.iter().find(|manifest| match manifest.path.split('*').collect::<Vec<_>>()[..] {
        ["", end] => name.ends_with(end),
        ["", middle, end] => name.contains(middle) && name.ends_with(end),
        _ => name == manifest.path,
    })
}

impl Manifest {
    pub fn read(&self, version: &Version) -> Option<Vec<String>> {
        let text = String::from_utf8_lossy(version.bytes);
        if version.exists { (self.reader)(text.trim_start_matches(BOM)) } else { Some(Vec::new()) }
    }
}

fn json(text: &str) -> Option<Vec<String>> {
    let root: Value = serde_json::from_str(text).ok()?;
    let lists = [
        "dependencies",
        "devDependencies",
        "optionalDependencies",
        "peerDependencies",
        "require",
        "require-dev",
    ];
    Some(lists.iter().flat_map(|key| listed(&root[key])).collect())
}

fn toml(text: &str) -> Option<Vec<String>> {
    fn walk(table: &Value, names: &mut Vec<String>) {
        for (key, value) in table.as_object().into_iter().flatten() {
            match key.as_str() {
                "optional-dependencies" | "dependency-groups" => {
                    names.extend(
                        value.as_object().into_iter().flatten().flat_map(|(_, it)| listed(it)),
                    );
                }
                "dependencies" | "dev-dependencies" | "build-dependencies" => {
                    names.extend(listed(value))
                }
                "requires" if value.is_array() => names.extend(listed(value)),
                "features" | "metadata" | "dynamic" => {}
                _ => walk(value, names),
            }
        }
    }
    let mut names = Vec::new();
    walk(&toml_edit::de::from_str(text).ok()?, &mut names);
    names.retain(|name| name != "python");
    Some(names)
}

fn pipfile(text: &str) -> Option<Vec<String>> {
    let root: Value = toml_edit::de::from_str(text).ok()?;
    Some(["packages", "dev-packages"].iter().flat_map(|key| listed(&root[key])).collect())
}

/// The names in a table of versions, or in a list of Python's requirements.
fn listed(list: &Value) -> Vec<String> {
    let is_local = |it: &Value| {
        let is_linked =
            |it: &str| ["workspace:", "file:", "link:"].iter().any(|start| it.starts_with(start));
        it.get("path").is_some()
            || it.get("workspace").is_some()
            || it.as_str().is_some_and(is_linked)
    };
    let table = list.as_object().into_iter().flatten().filter(|(_, it)| !is_local(it));
    let array = list.as_array().into_iter().flatten().filter_map(Value::as_str);
    table.map(|(name, _)| name.clone()).chain(array.filter_map(requirement)).collect()
}

fn requirement(line: &str) -> Option<String> {
    static NAME: Pattern =
        Pattern::new(r"\A\s*([A-Za-z0-9][\w.-]*)\s*([\[(<>=!~;@#\\]|\z)|#egg=([\w.-]+)");
    let found = NAME.captures(line.as_bytes())?;
    Some(String::from_utf8_lossy(found.get(1).or(found.get(3))?.as_bytes()).into())
}

fn requirements(text: &str) -> Option<Vec<String>> {
    Some(text.lines().filter_map(requirement).collect())
}

fn setup_script(text: &str) -> Option<Vec<String>> {
    static LIST: Pattern =
        Pattern::new(r#"(?i)require\w*["']?\s*[=:]\s*\[((?:"[^"]*"|'[^']*'|[^\]"'])*)\]"#);
    static STRING: Pattern = Pattern::new(r#""([^"]*)"|'([^']*)'"#);
    let strings = captured(&LIST, text).into_iter().flat_map(|list| captured(&STRING, &list));
    Some(strings.filter_map(|it| requirement(&it)).collect())
}

fn setup_settings(text: &str) -> Option<Vec<String>> {
    static LIST: Pattern =
        Pattern::new(r"^(?:install_requires|tests_require) *=(.*(?:\r?\n[ \t].*)*)");
    requirements(&captured(&LIST, text).join("\n"))
}

fn go(text: &str) -> Option<Vec<String>> {
    static REQUIRED: Pattern =
        Pattern::new(r"^(?:require)?[ \t]+([\w.~/-]+) v\S+[ \t]*(?:$|// *[^i ])");
    Some(captured(&REQUIRED, text))
}

fn gems(text: &str) -> Option<Vec<String>> {
    static GEM: Pattern =
        Pattern::new(r#"^[ \t]*(?:gem|\w+\.add_\w*dependency)[ (]+["']([\w.-]+)"#);
    Some(captured(&GEM, text))
}

fn maven(text: &str) -> Option<Vec<String>> {
    static ARTIFACT: Pattern =
        Pattern::new(r"(?s)<!--.*?-->|<dependency>.*?<artifactId>\s*([\w.-]+)");
    Some(captured(&ARTIFACT, text))
}

fn gradle(text: &str) -> Option<Vec<String>> {
    static ARTIFACT: Pattern = Pattern::new(concat!(
        r#"^[ \t]*(?:\w*(?i:implementation|api|only|compile|processor|classpath|kapt|ksp)[ (]+(?:platform\()?"#,
        r#"|[\w-]+ *= *(?:\{ *module *= *)?)(?:["'][\w.-]+:|group: *\S+ *name: *["'])([A-Za-z][\w.-]*)"#,
    ));
    Some(captured(&ARTIFACT, text))
}

fn nuget(text: &str) -> Option<Vec<String>> {
    static PACKAGE: Pattern = Pattern::new(
        r#"(?s)<!--.*?-->|<(?:Package(?:Reference|Version)\s+Include|package\s+id)="([\w.-]+)""#,
    );
    Some(captured(&PACKAGE, text))
}

/// The first group of each match that has one.
fn captured(pattern: &Pattern, text: &str) -> Vec<String> {
    let groups =
        pattern.captures_iter(text.as_bytes()).filter_map(|it| it.iter().skip(1).flatten().next());
    groups.map(|group| String::from_utf8_lossy(group.as_bytes()).into()).collect()
}

use belay_code::{ChangedFile, StillUsed};
use belay_protocol::overview::Overview;

use crate::common::changed;

/// A path with its old and new text. An empty side is absent.
pub type Versions<T> = (T, T, T);

/// The overview of a project, with its `still-used` flags.
pub fn overview<T: AsRef<[u8]>>(project: &[Versions<T>]) -> Overview {
    let path = |path: &T| String::from_utf8_lossy(path.as_ref()).into_owned();
    let differing = project.iter().filter(|(_, old, new)| old.as_ref() != new.as_ref());
    let files: Vec<ChangedFile> =
        differing.map(|(name, old, new)| changed(&path(name), old, new)).collect();
    let mut overview = belay_code::overview(&files);
    let search = StillUsed::new(&overview.gone);
    for (name, _, new) in project {
        let name = path(name).as_str().into();
        if search.wants(&name) {
            search.read(&name, new.as_ref());
        }
    }
    search.add_flags(&mut overview.flags);
    overview
}

/// The path and both versions of each file of a case, written as tests/planted/README.md says.
pub fn project(case: &str) -> Vec<Versions<String>> {
    let file = |text: &str| {
        let (path, lines) = text.split_once('\n').unwrap();
        let side = |absent: [char; 2]| {
            let lines = lines.lines().filter(|line| !line.starts_with(absent));
            lines.map(|line| format!("{}\n", line.get(1..).unwrap_or_default())).collect()
        };
        (path.into(), side(['+', '>']), side(['-', '<']))
    };
    format!("\n{case}").split("\n@@ ").skip(1).map(file).collect()
}

/// The name of a value on the wire.
pub fn wire_name(value: impl serde::Serialize) -> String {
    serde_json::to_value(value).unwrap().as_str().unwrap().into()
}

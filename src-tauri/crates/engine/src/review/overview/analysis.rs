//! From a view's changes to their overview, through a worker.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use belay_code::ChangedFile;
use belay_preview::code::CodeReader;
use belay_protocol::overview::{LineCounts, Overview, Place, PlaceSide};
use belay_review::{Change, Edit, Entry, Hunk, HunkId, RelPath, Reviewer, Texts};
use belay_workspace::{Result, View, Workspace};

use super::generated::Marks;
use crate::failure::wire_path;
use crate::paths::own_program;
use crate::review::lines::{listed_hunks, text_lines, text_of};

/// Of both versions of all files. With their syntax trees they take some twenty times that, and a worker has 1 GiB.
const MAX_BYTES: u64 = 32 << 20;

/// All that an overview is made from.
#[derive(Hash)]
pub struct Subject {
    pub files: Vec<File>,
}

#[derive(Hash)]
pub struct File {
    /// As it is listed.
    pub path: RelPath,
    pub old_path: RelPath,
    /// The old and the new.
    pub entries: [Entry; 2],
    hunks: Vec<HunkId>,
    edits: Vec<Edit>,
    is_marked_generated: bool,
    /// Why its lines are left to read unseen.
    limit: Option<&'static str>,
}

impl Subject {
    pub fn of(
        (workspace, reviewer): (&Workspace, &Reviewer),
        view: &View,
        texts: &Texts,
    ) -> Result<Self> {
        let changes = view.changes().iter().filter(|change| !change.is_folder);
        let mut files: Vec<_> = changes.filter_map(|it| File::of(it, view, reviewer)).collect();
        let paths = files.iter().flat_map(|file| [&file.old_path, &file.path]);
        let marks = Marks::before(workspace, view, paths, texts)?;
        let mut smallest_first: Vec<_> =
            files.iter_mut().filter(|it| !it.edits.is_empty()).collect();
        smallest_first.sort_by_key(|file| file.size());
        let mut total = 0;
        for file in smallest_first {
            // Neither may a file hide by being renamed to a marked name.
            file.is_marked_generated = marks.has(&file.old_path) && marks.has(&file.path);
            if file.entries.iter().any(|entry| entry.exists() && entry.text().is_none()) {
                file.limit = Some("One of its versions is not text, or is over 8 MiB.");
                continue;
            }
            total += file.size();
            file.limit = (total > MAX_BYTES).then_some("The smaller files already come to 32 MiB.");
        }
        Ok(Self { files })
    }

    pub fn analyse(&self, texts: &Texts) -> Result<Overview> {
        self.analyse_with(&own_program(), texts)
    }

    /// If the worker fails, everything is left to read.
    fn analyse_with(&self, program: &Path, texts: &Texts) -> Result<Overview> {
        if self.files.is_empty() {
            return Ok(Overview::default());
        }
        let mut reader = CodeReader::start(program);
        for file in &self.files {
            let Ok(worker) = &mut reader else { break };
            if let Err(error) = worker.add(file.read(texts)?) {
                reader = Err(error);
            }
        }
        let mut overview = reader.and_then(|mut it| it.overview()).unwrap_or_else(|error| {
            let names: Vec<_> = self.files.iter().map(File::name_only).collect();
            let problem = Some(format!("{error} Everything is left to read."));
            Overview { problem, ..belay_code::overview(&names) }
        });
        self.complete(&mut overview);
        Ok(overview)
    }

    /// Adds what the worker was not told.
    fn complete(&self, overview: &mut Overview) {
        let by_path: HashMap<_, _> = self.files.iter().map(|it| (it.path.as_bytes(), it)).collect();
        for listed in &mut overview.files {
            let Some(file) = by_path.get(&listed.path.0[..]) else { continue };
            listed.hunks = file.hunks.iter().map(ToString::to_string).collect();
            if file.limit.is_some() || overview.problem.is_some() {
                let places = file.places();
                let count = places.iter().map(|place| place.lines).sum();
                listed.lines = LineCounts { changed: count, to_read: count };
                listed.limit = file.limit.map(String::from);
                overview.lines.changed += count;
                overview.lines.to_read += count;
                overview.read.extend(places);
            }
        }
    }
}

impl File {
    /// Nothing, if all of it is for other sessions to review.
    fn of(change: &Change, view: &View, reviewer: &Reviewer) -> Option<Self> {
        let state = &change.state;
        let hunks: Vec<&Hunk> = listed_hunks(state, reviewer).collect();
        // A file in a renamed folder is listed without its own rename.
        let renamed = view.pending.get(&change.path).and_then(|it| it.renamed.as_ref());
        let edits = hunks.iter().map(|hunk| text_lines(state, hunk));
        (!hunks.is_empty()).then(|| Self {
            path: change.path.clone(),
            old_path: renamed.map_or(&change.path, |it| &it.from).clone(),
            entries: [state.base.clone(), state.disk.clone()],
            hunks: hunks.iter().map(|hunk| hunk.id).collect(),
            edits: edits.filter(|edit| !edit.old.is_empty() || !edit.new.is_empty()).collect(),
            is_marked_generated: false,
            limit: None,
        })
    }

    fn size(&self) -> u64 {
        self.entries.iter().filter_map(Entry::file).map(|file| file.size).sum()
    }

    /// Enough to give it its place in the reading order.
    fn name_only(&self) -> ChangedFile {
        let [old, new] = &self.entries;
        ChangedFile {
            old_path: old.exists().then(|| wire_path(&self.old_path)),
            new_path: new.exists().then(|| wire_path(&self.path)),
            is_marked_generated: self.is_marked_generated,
            ..ChangedFile::default()
        }
    }

    fn read(&self, texts: &Texts) -> Result<ChangedFile> {
        if self.limit.is_some() || self.edits.is_empty() {
            return Ok(self.name_only());
        }
        let [old, new] = self.bytes(texts)?.map(Arc::unwrap_or_clone);
        let edits =
            self.edits.iter().cloned().map(|Edit { old, new }| belay_code::Edit { old, new });
        Ok(ChangedFile { old, new, edits: edits.collect(), ..self.name_only() })
    }

    pub fn bytes(&self, texts: &Texts) -> Result<[Arc<Vec<u8>>; 2]> {
        let [old, new] = self.entries.each_ref().map(|entry| text_of(entry, texts));
        Ok([old?, new?])
    }

    fn places(&self) -> Vec<Place> {
        let old = self.edits.iter().map(|edit| (&self.old_path, PlaceSide::Old, &edit.old));
        let new = self.edits.iter().map(|edit| (&self.path, PlaceSide::New, &edit.new));
        let all = old.chain(new).filter(|(.., lines)| !lines.is_empty());
        all.map(|(path, side, lines)| Place {
            path: wire_path(path),
            side,
            start: lines.start + 1,
            lines: lines.len() as u32,
        })
        .collect()
    }
}

#[cfg(test)]
mod tests {
    use belay_review::{ContentId, History};

    use super::*;

    struct NoHistory;

    impl History for NoHistory {
        fn content(&self, _: ContentId) -> belay_review::Result<Vec<u8>> {
            unreachable!("the test's texts are all made")
        }
    }

    #[test]
    fn a_worker_that_dies_leaves_everything_to_read() {
        let texts = Texts::new(&NoHistory);
        let entries = ["a\nb\n", "a\nc\nd\n"].map(|it| Entry::File(texts.make(it.into(), 0o644)));
        let path = RelPath::new(b"tests/a.py").unwrap();
        let file = File {
            old_path: path.clone(),
            path,
            entries,
            hunks: Vec::new(),
            edits: vec![Edit { old: 1..2, new: 1..3 }],
            is_marked_generated: true,
            limit: None,
        };
        let subject = Subject { files: vec![file] };
        let overview = subject.analyse_with(Path::new("/usr/bin/false"), &texts).unwrap();
        assert!(overview.problem.unwrap().contains("left to read"));
        assert_eq!(overview.lines, LineCounts { changed: 3, to_read: 3 });
        let read: Vec<_> = overview.read.iter().map(|it| (it.side, it.start, it.lines)).collect();
        assert_eq!(read, [(PlaceSide::Old, 2, 1), (PlaceSide::New, 2, 2)]);
        assert_eq!(overview.groups, []);
    }
}

//! One file in the review model, with its format deciding what a rewrite writes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use belay_ids::SessionId;
use belay_protocol::review::Verdict;
use belay_review::{
    self as model, ContentId, Edit, Entry, FileState, Ledger, Lines, Origin, RelPath, Texts,
};

pub struct File {
    name: &'static str,
    path: RelPath,
    ledger: Ledger,
    contents: Contents,
}

#[derive(Default)]
struct Contents(HashMap<ContentId, Vec<u8>>);

impl model::History for Contents {
    fn content(&self, id: ContentId) -> model::Result<Vec<u8>> {
        Ok(self.0[&id].clone())
    }
}

impl Contents {
    fn add(&mut self, text: &str) -> Entry {
        self.0.insert(ContentId::of(text.as_bytes()), text.into());
        Entry::File(model::File::of(text.as_bytes(), 0o644))
    }
}

impl File {
    /// The baseline, and then what each turn made of it.
    pub fn new(name: &'static str, versions: &[&str]) -> Self {
        let path = RelPath::new(name.as_bytes()).unwrap();
        let (mut ledger, mut contents) = (Ledger::default(), Contents::default());
        ledger.set(path.clone(), FileState::clean(contents.add(versions[0])).into());
        for (number, text) in (1..).zip(&versions[1..]) {
            let found = BTreeMap::from([(path.clone(), contents.add(text))]);
            let origins = [Origin::Turn { session: SessionId(1), number }].into();
            let step = model::StepInput::new(&found, &origins);
            let folded = model::fold_step(&ledger, &step, &Texts::new(&contents)).unwrap();
            ledger.apply(&folded.transitions);
        }
        Self { name, path, ledger, contents }
    }

    /// The baseline's and the disk's.
    pub fn texts(&self) -> [String; 2] {
        let state = self.ledger.state(&self.path);
        [&state.base, &state.disk].map(|side| {
            String::from_utf8(self.contents.0[&side.content().unwrap()].clone()).unwrap()
        })
    }

    pub fn decide(&mut self, verdict: Verdict, id: &str) {
        let (ids, [old, new]) = (BTreeSet::from([id.to_owned()]), self.texts());
        let entry =
            self.contents.add(&super::decided(self.name, [&old, &new], verdict, ids.clone()));
        let make = move |_: &FileState, _: &Texts| {
            Ok(model::Rewritten { entry: entry.clone(), is_stale: false })
        };
        let rewrite = model::Rewrite { path: self.path.clone(), ids, make: Box::new(make) };
        let context = model::Context {
            ledger: &self.ledger,
            reviewer: &model::Reviewer { session: SessionId(1), open: [SessionId(1)].into() },
            texts: &Texts::new(&self.contents),
            others: false,
            skip: &BTreeSet::new(),
            choices: &BTreeMap::new(),
        };
        let verdict = if verdict == Verdict::Accept {
            model::Verdict::Accept
        } else {
            model::Verdict::Revert
        };
        let plan =
            model::decide(&context, verdict, &model::Selection::Hunks(BTreeSet::new()), &[rewrite])
                .unwrap();
        assert!(plan.obstacles.is_empty());
        self.ledger.apply(&plan.transitions);
    }

    /// The numbers of the removed lines, and of the added ones.
    pub fn pending_lines(&self) -> [Vec<u32>; 2] {
        let hunks = &self.ledger.state(&self.path).hunks;
        assert!(hunks.iter().all(|hunk| !hunk.origins.is_empty()));
        lines_of(&hunks.iter().map(|hunk| hunk.edit().unwrap().clone()).collect::<Vec<_>>())
    }

    pub fn fresh_lines(&self) -> [Vec<u32>; 2] {
        let [old, new] = self.texts().map(|text| Lines::new(text.into_bytes()));
        lines_of(&model::diff(&old, &new))
    }

    /// Those of each hunk.
    pub fn turns(&self) -> Vec<Vec<u32>> {
        let number = |origin: &Origin| match *origin {
            Origin::Turn { number, .. } => number,
            _ => panic!("not a turn's"),
        };
        self.ledger
            .state(&self.path)
            .hunks
            .iter()
            .map(|hunk| hunk.origins.iter().map(number).collect())
            .collect()
    }
}

fn lines_of(edits: &[Edit]) -> [Vec<u32>; 2] {
    [
        edits.iter().flat_map(|it| it.old.clone()).collect(),
        edits.iter().flat_map(|it| it.new.clone()).collect(),
    ]
}

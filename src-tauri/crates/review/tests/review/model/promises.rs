//! The model knows only who wrote each line, and what the folder looked like after each turn.

use std::collections::{BTreeMap, BTreeSet};

use belay_ids::SessionId;
use belay_review::{Entry, FileState, Ledger, Lines, RelPath, Side, Span, Verdict, list};

use super::moves::{Edit, Kind, Move, Pen, name};
use super::tree::{Node, Tree};
use super::{Action, Options, Subject};

type Signatures = BTreeSet<String>;

struct Model<S> {
    subject: S,
    pen: Pen,
    is_traced: bool,
    /// For each session, the folder as each of its turns began, and as the last one ended.
    moments: BTreeMap<i64, Vec<Tree>>,
    /// The turns' lines that an accept has put in the baseline.
    accepted: Signatures,
    /// Lines that have been carried to another file, which makes them the carrier's change there.
    carried: Signatures,
}

pub fn play<S: Subject>(
    has_common_lines: bool,
    moves: &[Move],
    open: impl Fn(&Tree) -> S,
    is_traced: bool,
) {
    let mut pen = Pen { has_common_lines, author: "first".into(), count: 0 };
    let subject = open(&pen.first_tree());
    let mut model = Model {
        subject,
        pen,
        is_traced,
        moments: BTreeMap::new(),
        accepted: Signatures::new(),
        carried: Signatures::new(),
    };
    for one in moves {
        if is_traced {
            println!("\n{one:?}");
        }
        let before = if is_traced { model.subject.ledger() } else { Ledger::default() };
        model.make(one);
        if is_traced && !matches!(one, Move::Operate { .. }) {
            model.print_changes(&before);
        }
        let ledger = model.subject.ledger();
        assert_eq!(
            model.side(&ledger, Side::Disk),
            model.subject.disk(),
            "the ledger is not the disk"
        );
        model.check_hunks(&ledger);
        let unasked = &by("turn", &signatures(&model.side(&ledger, Side::Base))) - &model.accepted;
        assert!(unasked.is_empty(), "{unasked:?} entered the baseline unasked");
    }
}

impl<S: Subject> Model<S> {
    fn make(&mut self, one: &Move) {
        match *one {
            Move::Turn(session, ref edits) => {
                let number = self.turns(session) + 1;
                let moments = self.moments.entry(session).or_default();
                moments.pop();
                moments.push(self.subject.disk());
                self.edit(Some(session), format!("turn {session}.{number}"), edits);
                self.moments.entry(session).or_default().push(self.subject.disk());
            }
            Move::Outside(edit) => self.edit(None, "user".into(), &[edit]),
            Move::Restart => {
                let before = self.subject.ledger();
                self.subject.restart();
                assert_eq!(self.subject.ledger(), before);
            }
            Move::Operate { session, kind, pick, options, is_undone_at_once } => {
                let Some(action) = self.action(session, kind, pick) else { return };
                let (before, disk) = (self.subject.ledger(), self.subject.disk());
                let is_done = self.subject.operate(SessionId(session), &action, options);
                let after = self.subject.ledger();
                if self.is_traced {
                    println!("{action:?}");
                    self.print_changes(&before);
                }
                if !is_done {
                    return assert_eq!(
                        (after, self.subject.disk()),
                        (before, disk),
                        "a conflict changed something"
                    );
                }
                self.check_operation(session, &action, options, &before, &after);
                if is_undone_at_once && before != after && !matches!(action, Action::Undo) {
                    for (action, expected) in [(Action::Undo, &before), (Action::Redo, &after)] {
                        assert!(
                            self.subject.operate(SessionId(session), &action, Options::default()),
                            "{action:?} was refused"
                        );
                        assert_eq!(self.subject.ledger(), *expected, "{action:?} is not exact");
                        assert_eq!(self.subject.disk(), self.side(expected, Side::Disk));
                    }
                }
            }
        }
    }

    fn edit(&mut self, session: Option<i64>, author: String, edits: &[Edit]) {
        let (before, mut tree) = (self.subject.disk(), self.subject.disk());
        self.pen.author = author;
        edits.iter().for_each(|&edit| self.pen.apply(edit, &mut tree));
        let old = signatures(&before);
        for (path, node) in &tree {
            self.carried.extend(
                &(&signed(node) - &before.get(path).map(signed).unwrap_or_default()) & &old,
            );
        }
        self.subject.edit(session.map(SessionId), &tree);
    }

    fn action(&self, session: i64, kind: Kind, pick: usize) -> Option<Action> {
        let hunks: Vec<_> = list(self.subject.ledger().pending())
            .iter()
            .flat_map(|change| change.state.ids())
            .collect();
        let hunk = || hunks.get(pick % hunks.len().max(1)).copied();
        let turn = || (pick as u32).checked_rem(self.turns(session));
        let bits = |mask: u8| (0..3).filter(|bit| mask >> bit & 1 == 1).collect();
        Some(match kind {
            Kind::All(verdict) => Action::Path(verdict, RelPath::default()),
            Kind::Path(verdict) => Action::Path(
                verdict,
                Some(name(pick)).filter(|path| self.subject.disk().contains_key(path))?,
            ),
            Kind::Hunk(verdict) => Action::Hunk(verdict, hunk()?),
            Kind::Lines(verdict, old, new) => Action::Lines(verdict, hunk()?, bits(old), bits(new)),
            Kind::Turn(verdict) => Action::Turn(verdict, self.turns(session) - turn()? / 2),
            Kind::Restore => Action::Restore(turn()? + pick as u32 % 2),
            Kind::Undo => Action::Undo,
            Kind::Redo => Action::Redo,
        })
    }

    fn check_operation(
        &mut self,
        session: i64,
        action: &Action,
        options: Options,
        before: &Ledger,
        after: &Ledger,
    ) {
        let others = options.others || options.answer == Some(true);
        let is_whole = !options.skip_conflicts && options.answer.is_none();
        let (was, is) = (self.side(before, Side::Disk), self.subject.disk());
        for (path, entry) in
            before.disk().iter().filter(|(path, entry)| after.disk().get(path) != Some(entry))
        {
            assert_eq!(
                self.node(entry),
                was[path],
                "the bytes that were displaced are not in the store"
            );
        }
        if !matches!(action, Action::Undo | Action::Redo) {
            let changed = after.pending().iter().filter(|(path, it)| before.state(path) != **it);
            changed.for_each(|(_, it)| {
                self.check_none_cancel(it.across_rename().as_ref().unwrap_or(it))
            });
        }
        let lost = &signatures(&was) - &signatures(&is);
        match *action {
            Action::Path(Verdict::Accept, _)
            | Action::Hunk(Verdict::Accept, _)
            | Action::Lines(Verdict::Accept, ..)
            | Action::Turn(Verdict::Accept, _) => {
                assert_eq!(is, was, "an accept wrote");
                self.accepted.extend(signatures(&self.side(after, Side::Base)));
            }
            Action::Path(..) | Action::Turn(..) | Action::Restore(_) if !others => {
                let foreign = [by("user", &lost), by(&format!("turn {}", 3 - session), &lost)]
                    .into_iter()
                    .flatten();
                // The lines of a deleted file that was skipped are still there to be reverted to.
                let base = signatures(&self.side(after, Side::Base));
                let is_skipped = |line: &String| options.skip_conflicts && base.contains(line);
                let foreign: Vec<_> = foreign
                    .filter(|line| !self.carried.contains(line) && !is_skipped(line))
                    .collect();
                assert!(foreign.is_empty(), "{foreign:?} went without --others");
            }
            _ => {}
        }
        // A line that an operation has put back, or in one more file, is that operation's change from then on.
        let copies_before = copies(&was);
        let is_new = |(line, count): &(String, usize)| copies_before.get(line) < Some(count);
        self.carried.extend(copies(&is).into_iter().filter(is_new).map(|(line, _)| line));
        match *action {
            Action::Path(Verdict::Revert, ref path) if path.is_root() && others && is_whole => {
                assert_eq!(is, self.side(before, Side::Base))
            }
            Action::Lines(..) => assert!(
                was.keys().filter(|path| !is.contains_key(path) && !was[path].is_folder()).count()
                    <= 1,
                "lines took other files with them"
            ),
            Action::Restore(turn) if others && is_whole => {
                assert_eq!(is, self.moments[&session][turn as usize])
            }
            Action::Turn(Verdict::Revert, turn) if is_whole => {
                let staying =
                    &by(&format!("turn {session}.{turn} "), &signatures(&is)) - &self.carried;
                assert!(staying.is_empty(), "{staying:?} outlived its turn");
                assert!(
                    self.subject.operate(SessionId(session), action, options)
                        && self.subject.ledger() == *after,
                    "a second revert changed something"
                );
            }
            // What the user chose to keep is not asked about again.
            Action::Turn(Verdict::Revert, turn) if options.answer == Some(false) => {
                self.carried.extend(by(&format!("turn {session}.{turn} "), &signatures(&is)))
            }
            _ => {}
        }
    }

    /// Baseline plus pending equals the disk, and no hunk could glue two lines.
    fn check_hunks(&self, ledger: &Ledger) {
        let base = self.side(ledger, Side::Base);
        assert!(
            base.keys()
                .flat_map(RelPath::ancestors)
                .all(|folder| base.get(&folder).is_some_and(Node::is_folder)),
            "the baseline is no tree: {base:?}"
        );
        let mut states: Vec<_> = ledger.pending().values().map(|state| (**state).clone()).collect();
        let mut sources = BTreeSet::new();
        for (state, renamed) in
            ledger.pending().values().filter_map(|it| Some((it, it.renamed.as_ref()?)))
        {
            let (old, mut across) = (ledger.state(&renamed.from), state.across_rename().unwrap());
            assert!(
                sources.insert(&renamed.from)
                    && old.base == across.base
                    && !old.disk.exists()
                    && !state.base.exists(),
                "{state:?} is no rename of {old:?}"
            );
            let rename = across.hunks.remove(0);
            assert!(rename.span == Span::Rename && !rename.origins.is_empty(), "{state:?}");
            assert!(across.origins().is_subset(&state.origins()), "{state:?}");
            states
                .extend((across.base != across.disk || !across.hunks.is_empty()).then_some(across));
        }
        for state in &states {
            let FileState { base, disk, hunks, .. } = state;
            assert!(
                base != disk
                    && state.ids().len() == hunks.len()
                    && hunks.iter().all(|hunk| !hunk.origins.is_empty()),
                "{state:?}"
            );
            let count = |span: Span| hunks.iter().filter(|hunk| hunk.span == span).count();
            let (Entry::File(base), Entry::File(disk)) = (base, disk) else {
                let span =
                    if base.is_folder() && disk.is_folder() { Span::Mode } else { Span::Whole };
                assert_eq!((count(span), hunks.len()), (1, 1));
                continue;
            };
            assert_eq!(count(Span::Mode), usize::from(base.mode != disk.mode));
            let is_whole = base.text.and(disk.text).is_none();
            assert_eq!(count(Span::Whole), usize::from(is_whole && base.content != disk.content));
            let (old, new) = (
                Lines::new(self.subject.content(base.content)),
                Lines::new(self.subject.content(disk.content)),
            );
            let (mut old_at, mut new_at, mut is_open) = (0, 0, false);
            for edit in hunks.iter().filter_map(|hunk| hunk.edit()) {
                assert!(
                    !is_whole && !is_open && old.slice(&edit.old) != new.slice(&edit.new),
                    "{state:?}"
                );
                assert_eq!(
                    old.slice(&(old_at..edit.old.start)),
                    new.slice(&(new_at..edit.new.start))
                );
                is_open = [old.slice(&edit.old), new.slice(&edit.new)]
                    .iter()
                    .any(|side| side.last().is_some_and(|&byte| byte != b'\n'));
                (old_at, new_at) = (edit.old.end, edit.new.end);
            }
            assert!(
                is_whole
                    || old.slice(&(old_at..old.all().end)) == new.slice(&(new_at..new.all().end))
            );
        }
    }

    fn check_none_cancel(&self, state: &FileState) {
        let Some(sides) = state.base.text().zip(state.disk.text()) else { return };
        let [old, new] = [sides.0, sides.1].map(|it| Lines::new(self.subject.content(it.content)));
        let edits: Vec<_> = state.hunks.iter().filter_map(|hunk| hunk.edit()).collect();
        for [first, last] in edits.array_windows() {
            assert_ne!(
                old.slice(&(first.old.start..last.old.end)),
                new.slice(&(first.new.start..last.new.end)),
                "two hunks cancel each other in {state:?}"
            );
        }
    }

    fn print_changes(&self, before: &Ledger) {
        let after = self.subject.ledger();
        let paths: BTreeSet<_> = [before, &after]
            .into_iter()
            .flat_map(|ledger| ledger.pending().keys().chain(ledger.disk().keys()))
            .collect();
        for (path, state) in paths
            .into_iter()
            .map(|path| (path, after.state(path)))
            .filter(|(path, state)| *state != before.state(path))
        {
            let [base, disk] =
                [&state.base, &state.disk].map(|entry| entry.exists().then(|| self.node(entry)));
            let hunks: Vec<_> =
                state.hunks.iter().map(|hunk| (&hunk.span, &hunk.origins)).collect();
            println!("  {path:?}\n    base {base:?}\n    disk {disk:?}\n    {hunks:?}");
            if let Some(renamed) = &state.renamed {
                let hunks: Vec<_> =
                    renamed.hunks.iter().map(|hunk| (&hunk.span, &hunk.origins)).collect();
                println!("    from {:?} {hunks:?}", renamed.from);
            }
        }
    }

    fn side(&self, ledger: &Ledger, side: Side) -> Tree {
        let entries = ledger
            .disk()
            .keys()
            .chain(ledger.pending().keys())
            .map(|path| (path, ledger.state(path).side(side).clone()));
        entries
            .filter(|(_, entry)| entry.exists())
            .map(|(path, entry)| (path.clone(), self.node(&entry)))
            .collect()
    }

    fn node(&self, entry: &Entry) -> Node {
        match entry {
            Entry::File(file) => Node::File(self.subject.content(file.content), file.mode),
            Entry::Link(target) => Node::Link(target.to_vec()),
            Entry::Folder { mode, .. } => Node::Folder(*mode),
            other => panic!("{other:?} is nothing that a history makes"),
        }
    }

    fn turns(&self, session: i64) -> u32 {
        self.moments.get(&session).map_or(0, |moments| moments.len() as u32 - 1)
    }
}

fn signed(node: &Node) -> Signatures {
    let Node::File(bytes, _) = node else { return Signatures::new() };
    String::from_utf8_lossy(bytes)
        .split('<')
        .filter_map(|rest| Some(rest.split_once('>')?.0.to_owned()))
        .collect()
}

fn signatures(tree: &Tree) -> Signatures {
    tree.values().flat_map(signed).collect()
}

/// In how many files each line is.
fn copies(tree: &Tree) -> BTreeMap<String, usize> {
    let mut copies = BTreeMap::new();
    tree.values().flat_map(signed).for_each(|line| *copies.entry(line).or_default() += 1);
    copies
}

fn by(author: &str, signatures: &Signatures) -> Signatures {
    signatures.iter().filter(|signature| signature.starts_with(author)).cloned().collect()
}

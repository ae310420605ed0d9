//! The review crate, with lists in place of the store and a map in place of the folder.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use belay_ids::{SessionId, StepId};
use belay_review::*;

use crate::model::tree::{Node, Tree};
use crate::model::{Action, Options, Subject};

#[derive(Default)]
pub struct Pure {
    disk: Tree,
    ledger: Ledger,
    contents: HashMap<ContentId, Vec<u8>>,
    /// A step's id is its place here.
    steps: Vec<RecordedStep>,
    departures: HashMap<ContentId, Vec<Transition>>,
    /// For each session, how many steps there were when each turn began and ended.
    turns: BTreeMap<SessionId, Vec<(usize, usize)>>,
    done: BTreeMap<SessionId, Vec<Operation>>,
    undone: BTreeMap<SessionId, Vec<Operation>>,
}

struct Operation {
    is_whole: bool,
    action: Action,
    first_step: usize,
    last_step: usize,
}

impl History for Pure {
    fn content(&self, id: ContentId) -> Result<Vec<u8>> {
        Ok(self.contents[&id].clone())
    }

    fn departure(&self, id: ContentId, path: &RelPath) -> Result<Option<(RelPath, FileState)>> {
        let best = self
            .departures
            .get(&id)
            .into_iter()
            .flatten()
            .max_by_key(|transition| transition.path == *path);
        Ok(best.map(|transition| (transition.path.clone(), (*transition.before).clone())))
    }

    fn changes(&self, path: &RelPath, after_step: StepId) -> Result<Vec<(StepId, Transition)>> {
        let later = self.steps.iter().filter(|step| step.id > after_step);
        let all = later.flat_map(|step| step.transitions.iter().map(|it| (step.id, it.clone())));
        Ok(all.filter(|(_, transition)| transition.path == *path).collect())
    }

    /// Each turn here is one step.
    fn steps_of_same_turn(&self, step: StepId) -> Result<Vec<RecordedStep>> {
        Ok(vec![self.steps[step.0 as usize].clone()])
    }
}

impl Pure {
    pub fn open(tree: &Tree) -> Self {
        let mut pure = Self { disk: tree.clone(), ..Self::default() };
        for (path, node) in tree {
            let entry = pure.entry(node);
            pure.ledger.set(path.clone(), FileState::clean(entry).into());
        }
        pure
    }

    fn entry(&mut self, node: &Node) -> Entry {
        match node {
            Node::File(bytes, mode) => {
                self.contents.insert(ContentId::of(bytes), bytes.clone());
                Entry::File(File::of(bytes, *mode))
            }
            Node::Link(target) => Entry::Link(target.clone().into()),
            Node::Folder(mode) => Entry::Folder { mode: *mode, attributes: Default::default() },
        }
    }

    fn record(&mut self, origins: Origins, is_operation: bool, transitions: Vec<Transition>) {
        self.ledger.apply(&transitions);
        for transition in &transitions {
            transition
                .departure()
                .into_iter()
                .for_each(|id| self.departures.entry(id).or_default().push(transition.clone()));
        }
        transitions
            .iter()
            .filter_map(Transition::arrival)
            .for_each(|id| drop(self.departures.remove(&id)));
        self.steps.push(RecordedStep {
            id: StepId(self.steps.len() as i64),
            origins,
            is_operation,
            transitions,
        });
    }

    /// How many steps there were after a turn, as seen when there were `now`.
    fn steps_until_after(&self, session: SessionId, number: u32, now: usize) -> usize {
        let turns = &self.turns[&session];
        let next = turns.get(number as usize).filter(|next| next.0 < now);
        next.map_or_else(|| turns[number as usize - 1].1, |next| next.0)
    }

    fn plan<'a>(&'a self, context: &Context, action: &Action) -> Result<Plan> {
        let session = context.reviewer.session;
        let last = |stacks: &BTreeMap<SessionId, Vec<Operation>>| {
            Some(&self.steps[stacks.get(&session)?.last()?.last_step])
        };
        match action.clone() {
            Action::Path(verdict, path) => {
                decide(context, verdict, &Selection::Paths([path].into()), &[])
            }
            Action::Hunk(verdict, id) => {
                decide(context, verdict, &Selection::Hunks([id].into()), &[])
            }
            Action::Lines(verdict, id, old, new) => decide(
                context,
                verdict,
                &Selection::Lines {
                    id,
                    old: old.into_iter().collect(),
                    new: new.into_iter().collect(),
                },
                &[],
            ),
            Action::Turn(Verdict::Accept, number) => {
                decide(context, Verdict::Accept, &Selection::Turn(number), &[])
            }
            Action::Turn(Verdict::Revert, number) => {
                let turn = Origin::Turn { session, number };
                let steps = self.steps.iter().filter(|step| step.origins.contains(&turn));
                let mut history = TurnHistory {
                    turn,
                    steps: steps.cloned().collect(),
                    accepts: Vec::new(),
                    reverts_and_claims: Vec::new(),
                    whole_revert: None,
                };
                let owned = |(owner, stack): (&SessionId, &'a Vec<Operation>)| {
                    std::iter::repeat(*owner).zip(stack)
                };
                let mut done: Vec<_> = self.done.iter().flat_map(owned).collect();
                done.sort_by_key(|(_, operation)| operation.first_step);
                for (owner, operation) in done {
                    let step = &self.steps[operation.first_step];
                    match operation.action {
                        Action::Turn(Verdict::Revert, reverted)
                            if (owner, reverted) == (session, number) =>
                        {
                            history.whole_revert =
                                operation.is_whole.then_some(step.id).or(history.whole_revert);
                            history.reverts_and_claims.push(step.clone());
                        }
                        Action::Path(Verdict::Accept, _)
                        | Action::Hunk(Verdict::Accept, _)
                        | Action::Lines(Verdict::Accept, ..)
                        | Action::Turn(Verdict::Accept, _) => history.accepts.push(step.clone()),
                        Action::Restore(number) => history.note_restore(StepId(
                            self.steps_until_after(owner, number, operation.first_step) as i64 - 1,
                        )),
                        _ => {}
                    }
                }
                revert_turn(context, &history)
            }
            Action::Restore(number) => {
                restore(context, &self.steps[self.steps_until_after(session, number, usize::MAX)..])
            }
            Action::Undo => {
                last(&self.done).map_or(Ok(Plan::default()), |step| undo(context, step))
            }
            Action::Redo => {
                last(&self.undone).map_or(Ok(Plan::default()), |step| undo(context, step))
            }
        }
    }
}

fn made(texts: &Texts, transitions: &[Transition]) -> Vec<(ContentId, Vec<u8>)> {
    let ids = transitions
        .iter()
        .flat_map(|transition| [transition.after.base.content(), transition.after.disk.content()])
        .flatten();
    ids.filter_map(|id| Some((id, texts.made(id)?.to_vec()))).collect()
}

impl Subject for Pure {
    fn edit(&mut self, session: Option<SessionId>, tree: &Tree) {
        let paths: BTreeSet<_> = self
            .disk
            .keys()
            .chain(tree.keys())
            .filter(|path| self.disk.get(path) != tree.get(path))
            .cloned()
            .collect();
        let found = paths
            .into_iter()
            .map(|path| {
                (path.clone(), tree.get(&path).map(|node| self.entry(node)).unwrap_or_default())
            })
            .collect();
        let turn = |session| Origin::Turn {
            session,
            number: self.turns.get(&session).map_or(0, Vec::len) as u32 + 1,
        };
        let (origins, began) =
            (Origins::from([session.map_or(Origin::Outside, turn)]), self.steps.len());

        let texts = Texts::new(self);
        let step = StepInput::new(&found, &origins);
        let Folded { accepted, transitions } = fold_step(&self.ledger, &step, &texts).unwrap();
        self.contents.extend(made(&texts, &accepted));
        self.record(Origins::new(), true, accepted);
        self.record(origins, false, transitions);
        crate::patches::check(&self.ledger, &Texts::new(self));
        self.disk = tree.clone();
        session.into_iter().for_each(|session| {
            self.turns.entry(session).or_default().push((began, self.steps.len()))
        });
    }

    fn operate(&mut self, session: SessionId, action: &Action, options: Options) -> bool {
        let (Options { others, skip_conflicts, answer }, mut choices) = (options, BTreeMap::new());
        let (reviewer, texts, mut skip) = (
            Reviewer { session, open: [1, 2].map(SessionId).into() },
            Texts::new(self),
            BTreeSet::new(),
        );
        let (transitions, is_whole) = loop {
            let context = Context {
                ledger: &self.ledger,
                reviewer: &reviewer,
                texts: &texts,
                others,
                skip: &skip,
                choices: &choices,
            };
            let plan = self.plan(&context, action).unwrap();
            if plan.obstacles.is_empty() {
                break (plan.transitions, plan.left.is_empty());
            }
            let answers: Vec<_> = plan
                .regions
                .values()
                .flatten()
                .filter_map(|region| Some((region.id, answer?)))
                .collect();
            if !answers.is_empty() {
                assert!(
                    answers.iter().any(|(id, _)| !choices.contains_key(id)),
                    "an answered clash came back"
                );
                choices.extend(answers);
                continue;
            } else if !skip_conflicts {
                return false;
            }
            assert!(
                plan.obstacles.keys().any(|path| !skip.contains(path)),
                "skipping does not get past {:?}",
                plan.obstacles
            );
            skip.extend(plan.obstacles.into_keys());
        };
        self.contents.extend(made(&texts, &transitions));

        let (done, undone) =
            (self.done.entry(session).or_default(), self.undone.entry(session).or_default());
        let last_step = self.steps.len();
        match action {
            Action::Undo => {
                undone.extend(done.pop().map(|operation| Operation { last_step, ..operation }))
            }
            Action::Redo => {
                done.extend(undone.pop().map(|operation| Operation { last_step, ..operation }))
            }
            _ if transitions.is_empty() => {}
            _ => {
                undone.clear();
                done.push(Operation {
                    is_whole,
                    action: action.clone(),
                    first_step: last_step,
                    last_step,
                });
            }
        }
        for Transition { path, after, .. } in &transitions {
            match &after.disk {
                Entry::File(file) => self.disk.insert(
                    path.clone(),
                    Node::File(self.contents[&file.content].clone(), file.mode),
                ),
                Entry::Link(target) => self.disk.insert(path.clone(), Node::Link(target.to_vec())),
                Entry::Folder { mode, .. } => self.disk.insert(path.clone(), Node::Folder(*mode)),
                _ => self.disk.remove(path),
            };
        }
        assert!(
            self.disk
                .keys()
                .flat_map(RelPath::ancestors)
                .all(|folder| self.disk.get(&folder).is_some_and(Node::is_folder)),
            "no folder can be like {:?}",
            self.disk
        );
        self.record([Origin::Operation(session)].into(), true, transitions);
        true
    }

    /// The crate keeps nothing between calls.
    fn restart(&mut self) {}

    fn disk(&self) -> Tree {
        self.disk.clone()
    }

    fn ledger(&self) -> Ledger {
        self.ledger.clone()
    }

    fn content(&self, id: ContentId) -> Vec<u8> {
        self.contents[&id].clone()
    }
}

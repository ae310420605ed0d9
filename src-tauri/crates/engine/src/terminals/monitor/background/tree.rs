//! Processes that a turn left running, and when they may have written. No system says which files a process writes
//! without privileges, so their counters are compared from one look to the next.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use belay_workspace::{Suspicion, WriteEvidence, file_clock};
use serde::{Deserialize, Serialize};

use super::process::{OpenFile, Output, Process, ProcessList, boot};

/// A file's time may lag behind the clock by a tick, and is set before the counters rise.
const SLACK: i64 = 20_000_000;
/// The kernel counts dirtied bytes in whole pages.
const PAGE: u64 = 4096;
/// A process that never stops writing never reads the same twice.
const MAX_REREADS: usize = 3;
/// These two keep the record, which is saved as a whole, small.
const MAX_SPANS: usize = 512;
const MAX_OWN_FILES: usize = 1000;

#[derive(Serialize, Deserialize)]
pub struct ProcessTree {
    /// The entry in the environment that gives away one whose parent has gone.
    mark: String,
    boot: String,
    members: Vec<Member>,
    looked_at: i64,
    /// Oldest first.
    spans: VecDeque<Span>,
    /// The files that they have written while holding them open, such as their logs.
    own_files: BTreeSet<Vec<u8>>,
    /// By how much those had outgrown the counters at the last look.
    uncounted: u64,
    /// Absent until the first look of this engine, to which every process is new.
    #[serde(skip)]
    list: Option<ProcessList>,
}

#[derive(Serialize, Deserialize)]
struct Member {
    process: Process,
    #[serde(rename = "wakefulness")]
    run_count: u64,
    output: Option<Output>,
    files: Vec<OpenFile>,
}

/// The time between two looks, if any of them ran in it.
#[derive(Serialize, Deserialize)]
struct Span {
    from: i64,
    to: i64,
    /// Whether they wrote to some file that they do not hold open, or nothing is known.
    may_have_saved: bool,
    /// Whether a program that they started has ended. `rm` and `mv` leave no other trace.
    ran_programs: bool,
    /// What they wrote besides their own files: to pipes most likely, or to a page that was dirty already.
    other_bytes: u64,
}

impl Member {
    fn of(process: Process) -> Self {
        let (run_count, output) = (process.run_count(), process.output());
        Self { process, run_count, output, files: process.open_files() }
    }
}

/// Those that still live. A write or an exit between two reads would pass for a save, so it reads until they agree.
fn read_until_stable(earlier: &[Member]) -> Vec<Member> {
    let read = || {
        let again = |member: &Member| {
            let now =
                Process::read(member.process.id.pid).filter(|it| it.id == member.process.id)?;
            // One that waits for a stranger to reap it has no more to tell.
            let is_held = earlier.iter().any(|it| it.process.id.pid == now.parent);
            (!now.is_ending || is_held).then(|| Member::of(now))
        };
        earlier.iter().filter_map(again).collect::<Vec<_>>()
    };
    let agree = |one: &Member, other: &Member| {
        (one.process.id, one.output, &one.files) == (other.process.id, other.output, &other.files)
    };
    let mut members = read();
    for _ in 0..MAX_REREADS {
        let last = std::mem::replace(&mut members, read());
        if last.len() == members.len() && last.iter().zip(&members).all(|(a, b)| agree(a, b)) {
            break;
        }
    }
    members
}

impl ProcessTree {
    /// Follows them from `since`, which is no later than the moment at which they were found.
    pub fn new(mark: String, members: Vec<Process>, since: i64) -> Self {
        Self {
            mark,
            boot: boot_id(),
            members: members.into_iter().map(Member::of).collect(),
            looked_at: since,
            spans: VecDeque::new(),
            own_files: BTreeSet::new(),
            uncounted: 0,
            list: None,
        }
    }

    /// For one whose members are all known, as of this list.
    pub fn complete_at(self, list: ProcessList) -> Self {
        Self { list: Some(list), ..self }
    }

    pub fn has(&self, process: &Process) -> bool {
        self.members.iter().any(|member| member.process.id == process.id)
    }

    pub fn is_over(&self) -> bool {
        self.members.is_empty() && self.list.is_some()
    }

    /// Whether they have ever been seen to run.
    pub fn has_run(&self) -> bool {
        !self.spans.is_empty()
    }

    pub fn refresh(&mut self) {
        if self.is_over() {
            return;
        }
        let (from, is_first) =
            (std::mem::replace(&mut self.looked_at, file_clock()), self.list.is_none());
        let earlier = std::mem::take(&mut self.members);
        if is_first && self.boot != boot_id() {
            let to = boot().1.saturating_mul(1_000_000_000);
            self.spans.extend((!earlier.is_empty()).then(|| Span::unknown(from, to)));
            self.list = Some(ProcessList::default());
            return;
        }
        self.members = read_until_stable(&earlier);
        let has_run = self.members.len() != earlier.len()
            || self.members.iter().zip(&earlier).any(|(now, then)| now.run_count != then.run_count);
        if has_run || is_first {
            self.adopt_new_processes();
        }
        if let Some(span) = self.compare(&earlier, from, has_run) {
            self.add(span);
        }
    }

    fn adopt_new_processes(&mut self) {
        let list = ProcessList::take();
        let mut new = list.since(&self.list.take().unwrap_or_default());
        new.retain(|process| !self.has(process));
        let is_marked = |process: &Process| process.has_variable(&self.mark);
        // One whose parent is marked too is the agent's, or comes in with that parent.
        let is_orphan = |process: &mut Process| {
            is_marked(process) && !Process::read(process.parent).as_ref().is_some_and(is_marked)
        };
        let orphans: Vec<_> = new.extract_if(.., is_orphan).collect();
        self.members.extend(orphans.into_iter().map(Member::of));
        let mut next = 0;
        while let Some(parent) = self.members.get(next).map(|member| member.process.id.pid) {
            self.members.extend(new.extract_if(.., |it| it.parent == parent).map(Member::of));
            next += 1;
        }
        self.list = Some(list);
    }

    /// A parent's counters take in those of a child that it reaps, so the tree's sums only grow.
    fn compare(&mut self, earlier: &[Member], from: i64, has_run: bool) -> Option<Span> {
        let sum =
            |members: &[Member], count: fn(&Member) -> u64| members.iter().map(count).sum::<u64>();
        let gain = |count| sum(&self.members, count).checked_sub(sum(earlier, count));
        let written = gain(|it| it.output.unwrap_or_default().written);
        let dirtied = gain(|it| it.output.unwrap_or_default().dirtied);
        let ran_programs = gain(|it| it.process.faults_of_children) != Some(0);
        if !has_run
            && (written, dirtied) == (Some(0), Some(0))
            && self.members.len() == earlier.len()
        {
            return None;
        }
        let is_member = |pid: u32| self.members.iter().any(|it| it.process.id.pid == pid);
        let is_lost = |Member { process, .. }: &Member| {
            let had_parent = earlier.iter().any(|it| it.process.id.pid == process.parent);
            !(process.is_inert || self.has(process) || had_parent || is_member(process.parent))
        };
        // One that is ending hides its counters too, until its parent takes them in.
        let is_hidden = |it: &Member| {
            it.output.is_none() && Process::read(it.process.id.pid).is_some_and(|it| !it.is_ending)
        };
        let is_unknown = earlier.iter().any(is_lost) || self.members.iter().any(is_hidden);

        let files = |members: &'_ [Member]| -> BTreeMap<Vec<u8>, OpenFile> {
            members
                .iter()
                .flat_map(|it| &it.files)
                .map(|it| (it.place.clone(), it.clone()))
                .collect()
        };
        let (before, mut growth, mut pages) = (files(earlier), 0, 0);
        for (place, file) in files(&self.members) {
            let then = before.get(&place);
            // What one holds that was not open before has an unknown past, and explains nothing.
            let size = then.map_or(file.size, |then| then.size.min(file.size));
            growth += file.size - size;
            pages += file.size.div_ceil(PAGE) - size.div_ceil(PAGE);
            if then.is_some_and(|it| it.changed != file.changed)
                && self.own_files.len() < MAX_OWN_FILES
            {
                self.own_files.insert(place);
            }
        }
        let (Some(written), Some(dirtied), false) = (written, dirtied, is_unknown) else {
            return Some(Span::unknown(from, file_clock()));
        };
        // A file grows a moment before the counter does.
        let logged =
            growth + std::mem::replace(&mut self.uncounted, growth.saturating_sub(written));
        let other_bytes = written.saturating_sub(logged);
        let may_have_saved = dirtied > pages * PAGE && (other_bytes > 0 || logged == 0);
        Some(Span { from, to: file_clock(), may_have_saved, ran_programs, other_bytes })
    }

    fn add(&mut self, span: Span) {
        self.spans.push_back(span);
        if self.spans.len() <= MAX_SPANS {
            return;
        }
        // The live view has long since asked about the oldest.
        if let Some(at) = self.spans.iter().take(MAX_SPANS / 2).position(|it| !it.may_have_saved) {
            self.spans.remove(at);
        } else if let Some(oldest) = self.spans.pop_front() {
            self.spans[0].from = oldest.from;
        }
    }

    pub fn suspicion(&self, write: &WriteEvidence) -> Suspicion {
        let place = write.file.as_ref().map(|(_, place)| place.as_os_str().as_encoded_bytes());
        if place.is_some_and(|place| self.own_files.contains(place)) {
            return Suspicion::Likely;
        }
        let covers = |span: &&Span| {
            write
                .when
                .iter()
                .any(|when| *when.end() >= span.from - SLACK && *when.start() <= span.to)
        };
        self.spans.iter().filter(covers).map(|span| span.suspicion(write)).max().unwrap_or_default()
    }
}

impl Span {
    fn unknown(from: i64, to: i64) -> Self {
        Self { from, to, may_have_saved: true, ran_programs: true, other_bytes: 0 }
    }

    fn suspicion(&self, write: &WriteEvidence) -> Suspicion {
        let needed = write.growth.unwrap_or(write.size);
        match write.has_new_bytes {
            _ if self.may_have_saved => Suspicion::Likely,
            false if self.ran_programs && write.file.is_some() => Suspicion::Likely,
            false => Suspicion::Faint,
            true if [needed, write.size].contains(&self.other_bytes) => Suspicion::Likely,
            true if needed < self.other_bytes => Suspicion::Faint,
            true => Suspicion::None,
        }
    }
}

fn boot_id() -> String {
    static ID: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| boot().0);
    ID.clone()
}

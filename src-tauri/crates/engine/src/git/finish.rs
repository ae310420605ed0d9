//! The end of a session: its branch is merged or kept, and its worktree tidied away.

use std::collections::BTreeSet;

use belay_git::Repository;
use belay_protocol::git::*;
use belay_protocol::{ErrorCode, Event, OsText};
use belay_review::RelPath;
use belay_store::worktrees::WorktreeRow;
use belay_store::{SessionRow, Status};

use super::leftovers::{Leftovers, leftovers};
use super::merge::{checkout_of, merge};
use super::unreviewed::Use;
use crate::fault::{Fault, Result, fault, names};
use crate::peer::Peer;

/// A session's worktree, while its folder exists.
struct Site<'a> {
    session: &'a SessionRow,
    row: WorktreeRow,
    worktree: Repository,
    project: Repository,
}

impl<'a> Site<'a> {
    fn of(peer: &Peer, session: &'a SessionRow, env: Environment) -> Result<Option<Self>> {
        let Some(row) = peer.store.worktree_around(&session.folder)? else { return Ok(None) };
        let worktree = peer.repository(&row.path, env).filter(|it| it.top == row.path);
        Ok(worktree.map(|worktree| Self {
            session,
            project: worktree.at(&row.repository),
            row,
            worktree,
        }))
    }

    /// The branch to merge into, with its commit.
    fn target(&self) -> Result<Option<(&str, String)>> {
        let Some(target) = &self.row.target else { return Ok(None) };
        Ok(self.worktree.tip(target)?.map(|tip| (target.as_str(), tip)))
    }

    fn shown(&self, path: &RelPath) -> OsText {
        let path = self.worktree.on_disk(path);
        path.strip_prefix(&self.session.folder).unwrap_or(&path).into()
    }

    /// The error says why the worktree stays.
    fn remove(&self, peer: &Peer, discard: &[OsText]) -> Result<()> {
        let stays = |why: String| Err(fault(ErrorCode::Busy, why, ""));
        let _claim = peer.folders.claim(OsText::default(), &self.row.path);
        let sessions = peer.store.sessions()?;
        if sessions.iter().any(|other| other.is_open() && other.folder.starts_with(&self.row.path))
        {
            return stays("Another session is open in it.".into());
        }
        self.worktree.check_ready()?;
        for checkout in [&self.worktree, &self.project] {
            peer.refuse_unreviewed(checkout, Use::Writing, "")?;
        }
        let Leftovers { uncommitted, mut ignored } = leftovers(&self.worktree, &self.project)?;
        ignored.retain(|path| !discard.contains(&self.shown(path)));
        if !uncommitted.is_empty() {
            return stays(format!("It holds uncommitted work in {}.", names(&uncommitted)));
        } else if !ignored.is_empty() {
            return stays(format!(
                "It holds ignored files that the project lacks: {}.",
                names(&ignored)
            ));
        }
        if self
            .worktree
            .git(&["for-each-ref", "--count=1", "--contains=HEAD", "refs/heads"])
            .text()?
            .is_empty()
        {
            return stays("It holds commits that are on no branch.".into());
        }
        self.project.git(&["worktree", "remove"]).arg(&self.row.path).bytes()?;
        // This fails while the project has other worktrees.
        let _ = self.row.path.parent().map(std::fs::remove_dir);
        Ok(())
    }

    /// Deletes the branch that Belay made, if the target has all of it.
    fn delete_branch(&self, target: Option<&str>) -> Result<bool> {
        let (Some(target), Some(tip)) = (target, self.project.tip(&self.row.branch)?) else {
            return Ok(false);
        };
        Ok(self.project.is_ancestor(&tip, target)?
            && self.project.git(&["branch", "-D", &self.row.branch]).answer()?.is_some())
    }
}

pub fn describe(peer: &Peer, GetWorktree { session }: GetWorktree) -> Result<Option<Worktree>> {
    let session = peer.session(&session)?;
    let Some(site) = Site::of(peer, &session, None)? else { return Ok(None) };
    peer.refuse_unreviewed(&site.worktree, Use::Reading, "Git was asked nothing.")?;
    let Leftovers { uncommitted, ignored } = leftovers(&site.worktree, &site.project)?;
    let shown = |paths: BTreeSet<RelPath>| paths.iter().map(|path| site.shown(path)).collect();
    let target = site.target()?;
    let count = |(_, tip): &(_, String)| {
        site.worktree.git(&["rev-list", "--count", &format!("{tip}..HEAD")]).text()
    };
    Ok(Some(Worktree {
        branch: site.worktree.branch()?,
        commits: target
            .as_ref()
            .map(count)
            .transpose()?
            .and_then(|it| it.parse().ok())
            .unwrap_or(0),
        target: target.map(|(name, _)| name.into()),
        uncommitted: shown(uncommitted),
        ignored: shown(ignored),
    }))
}

pub fn finish(peer: &Peer, call: Finish) -> Result<Finished> {
    peer.refuse_agents()?;
    let session = peer.session(&call.session)?;
    // Now, because completing would refuse it only after the merge.
    peer.refuse_runs(&session)?;
    let site = Site::of(peer, &session, call.env)?;
    let (mut done, mut kept) = (Vec::new(), None);
    if call.merge {
        let Some((site, target)) = site.as_ref().and_then(|it| Some((it, it.row.target.as_ref()?)))
        else {
            return Err(fault(
                ErrorCode::Invalid,
                "This session has no branch to merge into.",
                "Finish it without a merge.",
            ));
        };
        let lock = super::lock_of(&site.row.repository);
        let _turn = lock.lock();
        for checkout in checkout_of(&site.worktree, target)?.iter().chain([&site.worktree]) {
            peer.refuse_unreviewed(checkout, Use::Writing, "Nothing was merged.")?;
        }
        done.extend(merge(&site.worktree, target)?.then(|| format!("merged into {target}")));
    }
    peer.set_status(&session, Status::Completed)?;
    if let Some(site) = site.filter(|_| call.remove) {
        let target = site.target()?.map(|(_, tip)| tip);
        match site.remove(peer, &call.discard).and_then(|()| site.delete_branch(target.as_deref()))
        {
            Ok(true) => done.push("removed the worktree and its branch".into()),
            Ok(false) => done.push(format!("removed the worktree, and kept {}", site.row.branch)),
            Err(Fault(error)) => kept = Some(error.message),
        }
        // A session is listed with whether its worktree is still there.
        peer.events.send(Event::Sessions);
    }
    let summary =
        if done.is_empty() { "Finished".into() } else { format!("Finished: {}", done.join(", ")) };
    Ok(Finished { summary, kept })
}

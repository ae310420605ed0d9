import { CheckCheck, Clock, Eye, FileSearch, FolderX, GitBranch, TriangleAlert } from "lucide-react";
import type { ReactElement } from "react";
import { toReview } from "../../data";
import type { Session } from "../../host";
import { Button, EmptyState } from "../../shared";
import { slots } from "./slots";
import { useReview, useSessionReview } from "./state/context";

export function EmptyReview({ session }: { session: Session }): ReactElement {
  const working = session.activity === "working";
  const { model } = useSessionReview();
  const { tab, groups, review, pending } = useReview((state) => state);
  const [outside] = groups.outside;

  if (tab === "files") {
    return (
      <EmptyState icon={FileSearch} title="Pick a file">
        Any file opens here, changed or not, and follows the disk.
      </EmptyState>
    );
  }
  if ([...pending.values()].includes("held")) {
    return (
      <EmptyState icon={Clock} title="Nothing more to decide">
        Your reverts are waiting for the turn to end.
      </EmptyState>
    );
  }
  if (session.protection.is_missing) {
    return (
      <EmptyState icon={FolderX} title="Belay cannot see this folder">
        Its changes and history are kept, and show again once it is located or back in its place.
      </EmptyState>
    );
  }
  const lost = groups.lost.find(({ hunks }) => hunks.some(({ id }) => !pending.has(id)));
  if (lost) {
    return (
      <EmptyState
        icon={TriangleAlert}
        title="Something was lost"
        actions={<Button onClick={() => model.open(lost.path)}>Show it</Button>}
      >
        It stays at the top of the list until you decide on it.
      </EmptyState>
    );
  }
  if (review?.git_losses.length) {
    return (
      <EmptyState icon={TriangleAlert} title="Work in git is still lost">
        Revert the turn to bring it back, or accept the turn to let it go.
      </EmptyState>
    );
  }
  const [moved] = groups.git;
  if (moved && toReview(groups).length === 0) {
    return (
      <EmptyState
        icon={GitBranch}
        title="Only git’s changes are left"
        actions={<Button onClick={() => model.open(moved.path)}>Show them</Button>}
      >
        A checkout, pull, reset or rebase changed these files. Accept them together, or look through them first.
      </EmptyState>
    );
  }
  const action = outside ? (
    <Button onClick={() => model.open(outside.path)}>Show outside changes</Button>
  ) : (
    <Button onClick={() => model.showTab("files")}>Browse all files</Button>
  );
  if (review?.undo || toReview(groups).length + groups.committed.length > 0) {
    return (
      <EmptyState
        icon={CheckCheck}
        title="All reviewed"
        actions={
          <>
            <slots.NextSteps />
            {action}
          </>
        }
      >
        {working ? "The agent is still working. What it changes next opens here." : "The next change opens here."}
      </EmptyState>
    );
  }
  return (
    <EmptyState icon={Eye} title={outside ? "No changes by an agent yet" : "No changes yet"} actions={action}>
      Each file that the agent changes opens here as it is saved, and you can accept or revert any part of it.
    </EmptyState>
  );
}

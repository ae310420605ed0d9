import { Check, Ellipsis, Eye, FileClock, UserRound, X } from "lucide-react";
import type { ReactElement } from "react";
import { belongsToSession } from "../../../data/changes";
import type { Change } from "../../../host";
import { count, IconButton, Menu, showPath, type MenuItem } from "../../../shared";
import { fileItems } from "../file/fileCommands";
import { focusReview } from "../focus";
import { useReview, useSessionReview } from "../state/context";
import { foldersOf } from "../state/order";
import { toggleSeen } from "../state/seen";

/** Decisions on each folder that a listed file lies in. */
export function RowMenu({ change }: { change: Change }): ReactElement {
  const { model, decisions, timeline } = useSessionReview();
  const groups = useReview((state) => state.groups);
  const seen = useReview((state) => state.seen.has(change.path));
  const then = (run: () => void) => (): void => {
    focusReview();
    run();
  };
  const items: MenuItem[] = [
    { label: "Accept file", icon: Check, onSelect: then(() => decisions.onFiles("accept", [change])) },
    {
      label: "Revert file…",
      icon: X,
      disabled: !change.restorable,
      onSelect: then(() => decisions.onFiles("revert", [change])),
    },
    {
      label: "This is mine",
      icon: UserRound,
      disabled: !change.hunks.some(belongsToSession),
      onSelect: then(() => decisions.mine(change.path)),
    },
    {
      label: "History",
      icon: FileClock,
      disabled: change.path.endsWith("/"),
      onSelect: then(() => timeline.showVersions(change.path)),
    },
    {
      label: seen ? "Mark as not seen" : "Mark as seen",
      icon: Eye,
      onSelect: then(() => toggleSeen(model, change.path)),
    },
    "separator",
    ...fileItems(model.session, change.path, () => change.hunks[0]?.new_start),
    ...foldersOf(change, groups).flatMap(({ folder, files }): MenuItem[] => {
      const detail = count(files.length, "file");
      return [
        "separator",
        {
          label: `Accept ${showPath(folder)}`,
          icon: Check,
          detail,
          onSelect: then(() => decisions.onFiles("accept", files)),
        },
        {
          label: `Revert ${showPath(folder)}…`,
          icon: X,
          detail,
          onSelect: then(() => decisions.onFiles("revert", files)),
        },
      ];
    }),
  ];
  return <Menu align="end" trigger={<IconButton icon={Ellipsis} label="File and folder" />} items={items} />;
}

import { Check, Ellipsis, Eye, FileClock, UserRound, X, type LucideIcon } from "lucide-react";
import type { ReactElement } from "react";
import { belongsToSession } from "../../../data";
import type { Change } from "../../../host";
import { count, IconButton, Menu, type MenuItem } from "../../../shared";
import { showPath } from "../../../shared/text";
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
  const isAnyOurs = change.hunks.some(belongsToSession);
  const items: MenuItem[] = [
    item("Accept file", Check, () => decisions.onFiles("accept", [change])),
    item("Revert file…", X, () => decisions.onFiles("revert", [change]), { disabled: !change.restorable }),
    item("This is mine", UserRound, () => decisions.claim(change.path), { disabled: !isAnyOurs }),
    item("History", FileClock, () => timeline.showVersions(change.path), { disabled: change.path.endsWith("/") }),
    item(seen ? "Mark as not seen" : "Mark as seen", Eye, () => toggleSeen(model, change.path)),
    "separator",
    ...fileItems(model.session, change.path, () => change.hunks[0]?.new_start),
    ...foldersOf(change, groups).flatMap(({ folder, files }): MenuItem[] => {
      const detail = count(files.length, "file");
      return [
        "separator",
        item(`Accept ${showPath(folder)}`, Check, () => decisions.onFiles("accept", files), { detail }),
        item(`Revert ${showPath(folder)}…`, X, () => decisions.onFiles("revert", files), { detail }),
      ];
    }),
  ];
  return <Menu align="end" trigger={<IconButton icon={Ellipsis} label="File and folder" />} items={items} />;
}

/** It gives the keys back to the review before it acts. */
function item(
  label: string,
  icon: LucideIcon,
  run: () => void,
  more: { detail?: string; disabled?: boolean } = {},
): MenuItem {
  return { label, icon, ...more, onSelect: () => (focusReview(), run()) };
}

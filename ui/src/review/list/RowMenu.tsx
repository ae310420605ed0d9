import { Check, Ellipsis, FileClock, X } from "lucide-react";
import type { ReactElement } from "react";
import { showPath, type Change } from "../../engine";
import { count, IconButton, Menu, type MenuItem } from "../../shared";
import { focusReview } from "../focus";
import { useReview, useSessionReview } from "../state/context";
import { foldersOf } from "../state/order";

/** Decisions on each folder that a listed file lies in. */
export function RowMenu({ change }: { change: Change }): ReactElement {
  const { decisions, timeline } = useSessionReview();
  const groups = useReview((state) => state.groups);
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
      label: "History",
      icon: FileClock,
      disabled: change.path.endsWith("/"),
      onSelect: then(() => timeline.showVersions(change.path)),
    },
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

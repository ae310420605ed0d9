import clsx from "clsx";
import { ChevronDown, ChevronRight } from "lucide-react";
import { Fragment, type ReactElement, type ReactNode } from "react";
import type { PackageChange, Place, Replacement } from "../../../host";
import { count, formatNumber, TextWithCode } from "../../../shared";
import { showPath, showText } from "../../../shared/text";
import styles from "./Diff.module.css";
import type { Row } from "./rows";

type Fold = Extract<Row, { type: "fold" }>;

/** Says what rule accounts for the lines that it stands for. */
export function FoldRow({ row, onToggle }: { row: Fold; onToggle: () => void }): ReactElement {
  const { label } = row.of;
  const kind = label?.type === "fold" ? label.group.kind : "edited";
  const Chevron = row.isOpen ? ChevronDown : ChevronRight;
  return (
    <div className={clsx(styles.fold, (kind === "moved" || kind === "edited") && styles.move)} data-fold={kind}>
      <button aria-expanded={row.isOpen} data-repeats onClick={onToggle}>
        <Chevron size={13} />
        <span>{describe(row)}</span>
      </button>
    </div>
  );
}

function describe({ of: { label, isExample }, parts }: Fold): ReactNode {
  const total = (side: "old_lines" | "new_lines"): number => parts.reduce((sum, part) => sum + part[side], 0);
  const [removed, added] = [total("old_lines"), total("new_lines")];
  const at = ({ path, start }: Place): string => `${showPath(path)}:${start}`;
  if (!label) return null;
  if (label.type !== "fold") return `${count(removed, "line")} edited while moved, shown at ${at(label.edit.new)}`;

  const { group, pair } = label;
  const replaced = <Replacements all={group.replacements} />;
  switch (group.kind) {
    case "moved": {
      const where = added > 0 ? `from ${at(pair.old)}` : `to ${at(pair.new)}`;
      const lines = count(added || removed, "line");
      return group.replacements.length === 0 ? (
        `${lines} moved unchanged ${where}`
      ) : (
        <>
          {lines} moved {where}, with {replaced}
        </>
      );
    }
    case "repeated": {
      const here = new Set(parts.map(({ label }) => label)).size;
      return (
        <>
          {isExample ? `An example of ${count(group.pairs.length, "place")}` : count(here, "place")}: {replaced}
        </>
      );
    }
    case "formatting":
      return `Formatting only: ${count(removed, "line")} became ${formatNumber(added)}`;
    case "generated":
      return (
        <>
          <TextWithCode text={showText(group.title)} /> · {count(removed + added, "line")}
        </>
      );
  }
}

function Replacements({ all }: { all: Replacement[] }): ReactElement[] {
  return all.map(({ old, new: now }, index) => (
    <Fragment key={index}>
      {index > 0 && ", "}
      {old ? <code>{showText(old)}</code> : "nothing"} → {now ? <code>{showText(now)}</code> : "nothing"}
    </Fragment>
  ));
}

export function PackageRow({ change: { name, old, new: now } }: { change: PackageChange }): ReactElement {
  return (
    <div className={styles.package} data-package={old === null ? "added" : now === null ? "removed" : "changed"}>
      <b>{showText(name)}</b> {showText([old, now].filter((version) => version !== null).join(" → "))}
    </div>
  );
}

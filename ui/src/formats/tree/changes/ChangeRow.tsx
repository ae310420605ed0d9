import clsx from "clsx";
import type { ReactElement, ReactNode } from "react";
import type { TreeRow, TreeValue } from "../../../host";
import { showText } from "../../../shared/text";
import parts from "../../parts/parts.module.css";
import { clip } from "../../parts/SearchedText";
import { IndentGuides, Key, Size } from "../Entry";
import tree from "../Tree.module.css";
import styles from "./TreeChanges.module.css";
import { sharedStart, spell } from "./values";

export const ROW_HEIGHT = 26;
const SIGNS = { changed: "~", added: "+", removed: "−" };

interface Props {
  row: TreeRow;
  top: number;
  isCurrent: boolean;
  onChoose: () => void;
  /** On the first row of a change. */
  actions: ReactNode;
}

export function ChangeRow({ row, top, isCurrent, onChoose, actions }: Props): ReactElement {
  const { old, new: now, change } = row;
  const mark = !change ? undefined : !old ? "added" : !now ? "removed" : "changed";
  const only = now ?? old;
  return (
    <div
      role="treeitem"
      aria-level={row.depth + 1}
      aria-selected={isCurrent}
      data-mark={mark}
      className={clsx(parts.row, styles.row)}
      style={{ top, height: ROW_HEIGHT }}
      onClick={onChoose}
    >
      <span className={styles.sign} role={mark && "img"} aria-label={mark}>
        {mark && SIGNS[mark]}
      </span>
      <IndentGuides depth={row.depth} />
      <span className={styles.entry}>
        <span className={styles.key}>
          <Key name={row.key} pattern={null} />
        </span>
        {old && now ? (
          <>
            <del>
              <Value value={old} skipped={sharedStart(row)} />
            </del>
            <ins>
              <Value value={now} skipped={sharedStart(row)} />
            </ins>
          </>
        ) : (
          only && (
            <span className={tree[only.kind]}>
              <Value value={only} skipped={0} />
            </span>
          )
        )}
      </span>
      {actions && <span className={styles.actions}>{actions}</span>}
    </div>
  );
}

function Value({ value, skipped }: { value: TreeValue; skipped: number }): ReactElement {
  const { kind, size, text, properties } = value;
  return (
    <>
      {properties && <span className={tree.alias}>{showText(clip(properties))} </span>}
      {size === 0 ? (
        showText(clip(spell(value, skipped)))
      ) : (
        <span className={tree.aside}>
          <Size type={kind} size={size} /> {showText(text)}
        </span>
      )}
    </>
  );
}

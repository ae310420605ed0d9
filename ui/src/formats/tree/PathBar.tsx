import { CornerDownRight } from "lucide-react";
import { useState, type KeyboardEvent, type ReactElement } from "react";
import { IconButton, TextField } from "../../shared";
import { showText } from "../../shared/text";
import { CopyButton } from "../parts/copy";
import parts from "../parts/parts.module.css";
import { clip } from "../parts/SearchedText";
import { showPathOf, trailTo, type Row } from "./rows";
import styles from "./Tree.module.css";

interface BreadcrumbProps {
  row: Row;
  onChoose: (row: Row) => void;
  onAsk: () => void;
}

/** The way to a row, each step of which leads back there. */
export function Breadcrumb({ row, onChoose, onAsk }: BreadcrumbProps): ReactElement {
  const trail = trailTo(row);
  return (
    <div className={parts.footer}>
      <output aria-label="Path" className={styles.trail}>
        {trail.length === 0 && "."}
        {trail.map(({ row, step }) => (
          <button key={row.id} type="button" tabIndex={-1} onClick={() => onChoose(row)}>
            {showText(clip(step))}
          </button>
        ))}
      </output>
      <IconButton icon={CornerDownRight} label="Go to a path" keys="G" onClick={onAsk} />
      <CopyButton text={showPathOf(row)} label="Copy path" />
      <CopyButton text={row.node.text} label="Copy value" />
    </div>
  );
}

interface Props {
  /** Gives the first key that is not there, if any. */
  onGo: (path: string) => string | undefined;
  onClose: () => void;
}

export function PathField({ onGo, onClose }: Props): ReactElement {
  const [path, setPath] = useState("");
  const [missing, setMissing] = useState<string>();
  const onKeyDown = (event: KeyboardEvent): void => {
    event.stopPropagation();
    if (event.key !== "Enter" && event.key !== "Escape") return;
    const lacking = event.key === "Enter" ? onGo(path.trim()) : undefined;
    if (lacking === undefined) onClose();
    else setMissing(lacking);
  };
  return (
    <div className={parts.footer}>
      <TextField
        autoFocus
        mono
        className={styles.field}
        aria-label="Go to a path"
        aria-invalid={missing !== undefined}
        placeholder=".scripts.build or /items/0"
        value={path}
        onChange={(next) => {
          setPath(next);
          setMissing(undefined);
        }}
        onKeyDown={onKeyDown}
      />
      <span role="status" className={missing === undefined ? undefined : styles.missing}>
        {missing === undefined ? "Enter goes there" : `No “${showText(missing.slice(0, 40))}” in the marked value`}
      </span>
    </div>
  );
}

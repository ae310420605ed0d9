import clsx from "clsx";
import type { ReactElement } from "react";
import type { BinaryPreview } from "../../host";
import { count, formatBytes } from "../../shared";
import parts from "../parts/parts.module.css";
import styles from "./Binary.module.css";

export function BinaryView({ file: { size, media_type, head } }: { file: BinaryPreview }): ReactElement {
  const rows = (head.match(/.{1,32}/g) ?? []).map((row) => row.match(/../g) ?? []);
  const letter = (pair: string): string => String.fromCharCode(parseInt(pair, 16)).replace(/[^ -~]/, "·");
  return (
    <div className={parts.frame}>
      <div className={parts.toolbar}>
        {`${media_type ?? "Binary file"} · ${formatBytes(size)}`}
        {size > head.length / 2 && <span className={parts.end}>The first {count(head.length / 2, "byte")}</span>}
      </div>
      <div data-scroller tabIndex={0} aria-label="First bytes" className={clsx(parts.scroller, styles.bytes)}>
        {rows.map((pairs, row) => (
          <div key={row}>
            <span className={parts.number}>{(row * 16).toString(16).padStart(4, "0")}</span>
            <span>{pairs.join(" ").padEnd(47)}</span>
            <span>{pairs.map(letter).join("")}</span>
          </div>
        ))}
      </div>
    </div>
  );
}

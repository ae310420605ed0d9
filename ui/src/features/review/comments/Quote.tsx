import type { ReactElement } from "react";
import { showText } from "../../../shared/text";
import styles from "./Comments.module.css";

const MOST_LINES = 8;
const WIDEST = 400;

export function Quote({ text }: { text: string }): ReactElement | null {
  if (text.trim() === "") return null;
  const lines = text.trimEnd().split(/\r?\n/, MOST_LINES + 1);
  const show = (line: string, at: number): string =>
    at === MOST_LINES ? "…" : showText(line.slice(0, WIDEST).replaceAll("\t", "    "));
  return <pre className={styles.quote}>{lines.map(show).join("\n")}</pre>;
}

import { memo, type ReactElement } from "react";
import { count } from "../../shared";
import { showText } from "../../shared/text";
import { clip, MAX_SHOWN, SearchedText } from "../parts/SearchedText";
import type { JsonNode } from "./nodes";
import styles from "./Tree.module.css";

const INDENT = 16;

interface Props {
  node: JsonNode;
  open: boolean;
  pattern: RegExp | null;
}

export const Entry = memo(function Entry({ node, open, pattern }: Props): ReactElement {
  const { key, type, json } = node;
  const text = type === "string" ? clip(JSON.stringify(node.text.slice(0, MAX_SHOWN))) : json;
  return (
    <span className={styles.entry} title={type === "string" && text.length > 40 ? showText(text) : undefined}>
      <Key name={key} pattern={pattern} />
      {node.isBranch ? (
        <span className={styles.aside}>
          <Size type={type} size={node.children.length} />
          {!open && ` ${showText(json.slice(0, 200))}`}
        </span>
      ) : (
        <span className={styles[type]}>
          <SearchedText text={text} pattern={pattern} />
        </span>
      )}
    </span>
  );
});

export function IndentGuides({ depth }: { depth: number }): ReactElement {
  return <span className={styles.guides} style={{ width: depth * INDENT }} />;
}

export function Key({ name, pattern }: { name: JsonNode["key"]; pattern: RegExp | null }): ReactElement | null {
  if (name === null) return null;
  if (typeof name === "number") return <span className={styles.aside}>{name}: </span>;
  return (
    <>
      <SearchedText text={name === "" ? '""' : name} pattern={pattern} />
      <span className={styles.aside}>: </span>
    </>
  );
}

export function Size({ type, size }: { type: string; size: number }): ReactElement {
  return <span className={styles.size}>{count(size, type === "array" ? "item" : "key")}</span>;
}

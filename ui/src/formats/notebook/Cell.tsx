import { memo, useMemo, type ReactElement, type ReactNode } from "react";
import type { CellOutput, NotebookCell } from "../../host";
import { showLines } from "../../shared/text";
import { blocksOf } from "../markdown/blocks";
import { CodeBlock, Content } from "../markdown/Content";
import { PicturesContext } from "../markdown/linkTargets";
import prose from "../markdown/Prose.module.css";
import styles from "./Notebook.module.css";

/** A part of a cell, with what Jupyter writes in the margin. */
export function Part({ margin, children }: { margin?: ReactNode; children: ReactNode }): ReactElement {
  return (
    <div className={styles.part}>
      <span className={styles.margin}>{margin}</span>
      <div className={styles.content}>{children}</div>
    </div>
  );
}

export function promptOf({ type, count }: NotebookCell): string {
  return type === "code" ? `[${count ?? " "}]` : "";
}

export const Source = memo(function Source({ cell, language }: { cell: NotebookCell; language: string }): ReactElement {
  if (cell.html === undefined) return <CodeBlock text={cell.source} language={cell.type === "code" ? language : ""} />;
  return (
    <PicturesContext value={cell.pictures}>
      {cell.html.trim() === "" ? <p className={styles.note}>An empty cell</p> : <Markup html={cell.html} />}
    </PicturesContext>
  );
});

export const Outputs = memo(function Outputs({ outputs }: { outputs: CellOutput[] }): ReactElement[] {
  return outputs.map(({ type, text, html, image, note }, index) => (
    <div key={index} className={styles.output} data-output={type}>
      {image?.address ? (
        <img src={image.address} alt={text} width={image.width} height={image.height} />
      ) : html !== undefined ? (
        <Markup html={html} />
      ) : (
        text !== "" && <samp>{showLines(text.replace(/\n$/, ""))}</samp>
      )}
      {note && <p className={styles.note}>{note}</p>}
    </div>
  ));
});

function Markup({ html }: { html: string }): ReactElement[] {
  return useMemo(() => blocksOf(html), [html]).map((block) => (
    <div key={block.key} className={prose.block}>
      <Content block={block} />
    </div>
  ));
}

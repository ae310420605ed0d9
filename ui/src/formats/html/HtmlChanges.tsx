import { FileQuestion } from "lucide-react";
import { useState, type ReactElement } from "react";
import { EmptyState, Loading, Notice, Segmented, useCommands } from "../../shared";
import type { ViewProps } from "../format";
import parts from "../parts/parts.module.css";
import { VERSION_LABELS, useVersions, VersionProblems } from "../parts/useVersions";
import styles from "./Html.module.css";
import { PageFrame, SANDBOXED } from "./PageFrame";

const MODES = ["Side by side", ...VERSION_LABELS].map((label) => ({ value: label, label }));

export function HtmlChanges(view: ViewProps): ReactElement {
  const both = useVersions(view);
  const [mode, setMode] = useState("Side by side");
  useCommands(
    "Review",
    MODES.map(({ value }) => ({
      id: `page.${value}`,
      title: `Compare pages: ${value.toLowerCase()}`,
      disabled: value === mode,
      run: () => setMode(value),
    })),
  );
  if (!both) return <Loading label="Reading the file" />;

  const pages = both.map((preview) => (preview?.kind === "html" ? preview.html : undefined));
  const { versions, revision } = view;
  return (
    <div className={parts.frame} data-compare="page">
      <div className={parts.toolbar}>
        <Segmented label="Comparison" value={mode} options={MODES} onChange={setMode} />
        <span className={parts.end}>{SANDBOXED}</span>
      </div>
      <div className={styles.pages}>
        {VERSION_LABELS.map((label, age) => (
          <figure key={label} hidden={mode === VERSION_LABELS[1 - age]}>
            {pages[age] === undefined ? (
              <EmptyState icon={FileQuestion} title="Not a page" />
            ) : (
              <PageFrame html={pages[age]} origin={{ versions, revision, age: age ? "new" : "old" }} title={label} />
            )}
            <figcaption className={parts.footer}>
              <b>{label}</b>
            </figcaption>
          </figure>
        ))}
      </div>
      {pages[0] === pages[1] && (
        <Notice>What changed in this file is not drawn: a script, a comment or the like.</Notice>
      )}
      <VersionProblems both={both} />
    </div>
  );
}

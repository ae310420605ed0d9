import { FileClock, RefreshCw } from "lucide-react";
import type { ReactElement } from "react";
import { useStore } from "zustand";
import type { Change, FileDiff, WarningCode } from "../../engine";
import { Button, EncodingMenu, ErrorState, IconButton, Notice, Pill, Segmented } from "../../shared";
import { Loading } from "../Loading";
import { PathLabel } from "../list/PathLabel";
import { useReview, useSessionReview } from "../state/context";
import type { OpenFile } from "../state/model";
import { FileBody } from "./FileBody";
import styles from "./FileView.module.css";
import { viewsOf } from "./views";

/** The change's own card or header says these. */
const SAID_IN_PLACE: WarningCode[] = ["mode", "uncaptured", "too-large", "final-newline"];

export function FileView({ file }: { file: OpenFile }): ReactElement {
  const { model, decisions, timeline } = useSessionReview();
  const { path, diff, error, updates } = file;
  const change = useReview(({ byPath }) => byPath.get(path));
  const decidable = change !== undefined && !model.scope;
  const chosen = useReview((state) => state.views);
  const views = diff && viewsOf(diff, chosen, file.asText);

  return (
    <section className={styles.file} aria-label="Open file">
      <header className={styles.header} data-decidable={decidable || undefined}>
        <h2 className={styles.name}>
          <PathLabel path={path} />
          {updates > 0 && (
            <Pill key={updates} role="status" tone="info" className={styles.updated}>
              <RefreshCw size={10} />
              Updated
            </Pill>
          )}
          {!path.endsWith("/") && (
            <IconButton icon={FileClock} label="History" keys="H" onClick={() => timeline.showVersions(path)} />
          )}
        </h2>
        <div className={styles.views}>
          {views && views.options.length > 1 && (
            <Segmented
              label="View"
              value={views.current}
              options={views.options}
              onChange={(view) => model.setView(views.kind, view)}
            />
          )}
        </div>
        {decidable && (
          <div className={styles.actions}>
            <Button
              disabled={!change.restorable}
              onClick={({ detail }) => detail <= 1 && decisions.onOpenFile("revert")}
            >
              Revert file
            </Button>
            <Button onClick={({ detail }) => detail <= 1 && decisions.onOpenFile("accept")}>Accept file</Button>
          </div>
        )}
      </header>
      {diff && <Notices diff={diff} change={change} previewed={views?.current === "natural"} />}
      {file.unparsed && <Notice>{`Shown as text. ${file.unparsed}`}</Notice>}
      {diff && views ? (
        <FileBody key={`${views.current} ${path}`} diff={diff} view={views.current} />
      ) : error ? (
        <ErrorState error={error} title="This file cannot be shown" onRetry={() => void model.reload()} />
      ) : (
        <Loading label="Reading the file" />
      )}
    </section>
  );
}

interface NoticesProps {
  diff: FileDiff;
  change: Change | undefined;
  /** A preview speaks of the encoding itself. */
  previewed: boolean;
}

function Notices({ diff, change, previewed }: NoticesProps): ReactElement {
  const { model } = useSessionReview();
  const unprotected = useStore(model.allFiles.store, ({ entries }) => entries.get(diff.path)?.unprotected);
  const encoding = model.diffs.reading(diff.path).encoding ?? undefined;
  const menu = (
    <EncodingMenu encoding={encoding} onChange={(name) => model.setReading(diff.path, { encoding: name })} />
  );
  return (
    <>
      {change?.warnings
        .filter(({ code }) => !SAID_IN_PLACE.includes(code))
        .map(({ code, message }) => (
          <Notice key={code} tone="warning">
            {message}
          </Notice>
        ))}
      {unprotected && !change && (
        <Notice>{`Not protected. ${unprotected}, so changes to it cannot be taken back.`}</Notice>
      )}
      {previewed ? null : diff.problems.length > 0 ? (
        <Notice tone="warning" actions={menu}>
          {diff.problems.join(" ")}
        </Notice>
      ) : (
        encoding && <Notice actions={menu}>{`Read as ${encoding}. The file’s bytes stay as they are.`}</Notice>
      )}
    </>
  );
}

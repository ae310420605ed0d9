import { Eye, FileClock, RefreshCw, SquareArrowOutUpRight } from "lucide-react";
import type { ReactElement } from "react";
import { Button, ErrorState, IconButton, Loading, Menu, Notice, PathLabel, Pill, Segmented } from "../../../shared";
import { useReview, useSessionReview } from "../state/context";
import { toggleSeen } from "../state/seen";
import type { OpenFile } from "../state/state";
import { Collapsed } from "./Collapsed";
import { FileBody } from "./FileBody";
import { fileItems } from "./fileCommands";
import styles from "./FileView.module.css";
import { generatedKind } from "./generated";
import { LineOptions } from "./LineOptions";
import { Notices, Renamed } from "./Notices";
import { currentLine } from "./place";
import { viewsOf } from "./views";

export function FileView({ file }: { file: OpenFile }): ReactElement {
  const { model, decisions, timeline } = useSessionReview();
  const { path, diff, error, updates } = file;
  const change = useReview(({ byPath }) => byPath.get(path));
  const decidable = change !== undefined && !model.scope;
  const seen = useReview((state) => state.seen.has(path));
  const chosen = useReview((state) => state.views);
  const views = diff && viewsOf(diff, chosen, file);
  const collapsed = diff && !file.expanded && generatedKind(diff);
  const formed = views?.current === "natural" || views?.current === "structure";

  return (
    <section className={styles.file} aria-label="Open file">
      <header className={styles.header} data-decidable={decidable || undefined}>
        <h2 className={styles.name}>
          <PathLabel path={path} from={change?.old_path} />
          {updates > 0 && (
            <Pill key={updates} role="status" tone="info" className={styles.updated}>
              <RefreshCw size={10} />
              Updated
            </Pill>
          )}
          {!path.endsWith("/") && (
            <IconButton icon={FileClock} label="History" keys="H" onClick={() => timeline.showVersions(path)} />
          )}
          <Menu
            trigger={<IconButton icon={SquareArrowOutUpRight} label="Open elsewhere, or copy the path" />}
            items={fileItems(model.session, path, () => currentLine(model))}
          />
          {decidable && (
            <IconButton icon={Eye} label="Seen" keys="S" pressed={seen} onClick={() => toggleSeen(model, path)} />
          )}
        </h2>
        <div className={styles.views}>
          {views && !collapsed && views.options.length > 1 && (
            <Segmented
              label="View"
              value={views.current}
              options={views.options}
              onChange={(view) => model.setView(views.kind, view)}
            />
          )}
          {views && !collapsed && !formed && <LineOptions />}
        </div>
        {decidable && (
          <div className={styles.actions}>
            <Button disabled={!change.restorable} onClick={() => decisions.onOpenFile("revert")}>
              Revert file
            </Button>
            <Button onClick={() => decisions.onOpenFile("accept")}>Accept file</Button>
          </div>
        )}
      </header>
      {diff && <Notices diff={diff} change={change} formed={formed} />}
      {change && views?.current === "structure" && <Renamed change={change} />}
      {file.unparsed && <Notice>{`Shown as text. ${file.unparsed}`}</Notice>}
      {collapsed ? (
        <Collapsed diff={diff} kind={collapsed} />
      ) : diff && views ? (
        <FileBody key={`${views.current} ${path}`} diff={diff} view={views.current} />
      ) : error ? (
        <ErrorState error={error} title="This file cannot be shown" onRetry={() => void model.loader.reload()} />
      ) : (
        <Loading label="Reading the file" />
      )}
    </section>
  );
}

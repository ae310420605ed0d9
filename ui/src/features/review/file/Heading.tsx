import { ChevronDown, ChevronRight, Ellipsis, Eye, FileClock, RefreshCw } from "lucide-react";
import { useState, type ReactElement } from "react";
import { useSavedState } from "../../../data";
import type { Change, OsText, Verdict } from "../../../host";
import { Button, IconButton, Menu, PathLabel, Pill, Segmented, type MenuItem } from "../../../shared";
import { Origins } from "../diff/Origins";
import { useReview, useSessionReview } from "../state/context";
import { toggleSeen } from "../state/seen";
import type { OpenFile } from "../state/state";
import { decidePast, useStillPending } from "../timeline/stillPending";
import { fileItems } from "./fileCommands";
import { startFinding, toggleWrap } from "./lineOptions";
import { currentLine } from "./place";
import styles from "./Reading.module.css";
import type { Views } from "./views";

interface Props {
  path: OsText;
  file: OpenFile | undefined;
  change: Change | undefined;
  views: Views | undefined;
  isCurrent: boolean;
  isClosed: boolean;
}

/** It stays at the top while its file scrolls by. */
export function Heading({ path, file, change, views, isCurrent, isClosed }: Props): ReactElement {
  const review = useSessionReview();
  const { model, decisions } = review;
  const isWaiting = useStillPending()?.files.has(path);
  const decide = (verdict: Verdict): void =>
    model.scope ? void decidePast(review, verdict, path) : decisions.onFile(verdict, path);
  const [isPointed, setPointed] = useState(false);
  const isSeen = useReview(({ seen }) => seen.has(path));
  const decidable = change !== undefined && !model.scope;
  const Chevron = isClosed ? ChevronRight : ChevronDown;

  return (
    <header className={styles.heading} onPointerEnter={() => setPointed(true)} onPointerLeave={() => setPointed(false)}>
      <button
        className={styles.chevron}
        aria-label={isClosed ? "Open this file" : "Close this file"}
        aria-expanded={!isClosed}
        data-repeats
        onClick={() => model.setOpenings(path, { isClosed: !isClosed })}
      >
        <Chevron size={14} />
      </button>
      <h2 className={styles.name}>
        <PathLabel path={path} from={change?.old_path} dim={isSeen} />
      </h2>
      <span className={styles.about}>
        {file && file.updates > 0 && (
          <Pill key={file.updates} role="status" tone="info" className={styles.updated}>
            <RefreshCw size={10} />
            Updated
          </Pill>
        )}
        {file && change && !model.scope && <Origins origins={change.origins} path={path} />}
      </span>
      {(isCurrent || isPointed) && <Tools {...{ path, views, isSeen, decidable }} />}
      {file && change && (decidable || isWaiting) && (
        <>
          <Button disabled={!change.restorable} onClick={() => decide("revert")}>
            Revert file
          </Button>
          <Button onClick={() => decide("accept")}>Accept file</Button>
        </>
      )}
    </header>
  );
}

type ToolsProps = Pick<Props, "path" | "views"> & { isSeen: boolean; decidable: boolean };

function Tools({ path, views, isSeen, decidable }: ToolsProps): ReactElement {
  const { model, timeline } = useSessionReview();
  const wraps = useSavedState((saved) => saved.wrapLines);
  const ignores = useReview((state) => state.ignoreSpacing);
  const options = views && views.options.length > 1 ? views.options : [];
  const setView = (view: Views["current"]): void => views && model.setView(views.kind, view);
  const items: MenuItem[] = [
    // Where room is short, they are only here.
    ...options.map(({ value, label }) => ({
      label,
      checked: value === views?.current,
      onSelect: () => setView(value),
    })),
    ...(options.length > 0 ? (["separator"] as const) : []),
    { label: "Find", keys: "Ctrl+F", onSelect: () => startFinding(model) },
    { label: "Wrap long lines", keys: "W", checked: wraps, onSelect: toggleWrap },
    { label: "Ignore white space", keys: "I", checked: ignores, onSelect: () => model.toggleSpacing() },
    "separator",
    {
      label: "History",
      icon: FileClock,
      keys: "H",
      disabled: path.endsWith("/"),
      onSelect: () => timeline.showVersions(path),
    },
    ...fileItems(model.session, path, () => currentLine(model)),
  ];
  return (
    <>
      {views && options.length > 0 && (
        <span className={styles.views}>
          <Segmented label="View" value={views.current} options={options} onChange={setView} />
        </span>
      )}
      {decidable && (
        <IconButton icon={Eye} label="Seen" keys="S" pressed={isSeen} onClick={() => toggleSeen(model, path)} />
      )}
      <Menu align="end" trigger={<IconButton icon={Ellipsis} label="More for this file" />} items={items} />
    </>
  );
}

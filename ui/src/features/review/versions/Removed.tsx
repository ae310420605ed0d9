import { ArchiveRestore, Check, Download } from "lucide-react";
import { useMemo, useState, type ReactElement } from "react";
import { useEngineQuery, useHome, useSelectedSession } from "../../../data";
import { call, type OsText, type RemovedFile, type StoredFile } from "../../../host";
import {
  Button,
  count,
  Dialog,
  EmptyState,
  ErrorNotice,
  ErrorState,
  formatBytes,
  Loading,
  Notice,
  Pill,
  SearchField,
  Segmented,
  timeAgo,
} from "../../../shared";
import { AskDialog } from "../../../shared/AskDialog";
import { openModal } from "../../../shared/modal";
import { baseName, parentOf, showFolder, showPath, showText } from "../../../shared/text";
import { Comparison } from "./Comparison";
import { showTime, type VersionEntry } from "./entries";
import { keyHandler } from "./keys";
import { suggestName } from "./names";
import { SideList } from "./SideList";
import styles from "./Versions.module.css";

const PLACES = [
  { value: "here", label: "This folder" },
  { value: "all", label: "All folders" },
] as const;

/** The files that were deleted or replaced lately. It needs no session. */
export function openRemoved(): void {
  openModal(<Removed />);
}

function fullPath({ workspace, path }: StoredFile): OsText {
  return `${workspace}/${path}`;
}

function keyOf(file: StoredFile): string {
  return `${file.content} ${fullPath(file)}`;
}

function Removed(): ReactElement {
  const [home, workspace] = [useHome(), useSelectedSession()?.workspace];
  const [place, setPlace] = useState<"here" | "all">("here");
  const [matching, setMatching] = useState("");
  const [hasTyped, setHasTyped] = useState(false);
  const near = (place === "here" && workspace) || null;
  const { value, error, isFetching, refresh } = useEngineQuery(
    "list_removed",
    { near, matching: matching.trim() },
    { keepPrevious: true },
  );
  const files = value?.files ?? [];
  const [shownKey, setShownKey] = useState<string>();
  const shown = files.find(({ file }) => keyOf(file) === shownKey) ?? files[0];
  const [saving, setSaving] = useState<StoredFile>();
  const [result, setResult] = useState<{ text: string } | { error: unknown }>();
  const [back, setBack] = useState<ReadonlySet<string>>(new Set());
  const canPutBack = ({ file, can_put_back }: RemovedFile): boolean => can_put_back && !back.has(keyOf(file));
  // The newest of each path.
  const oldestFirst = files.toReversed().filter(canPutBack);
  const all = [...new Map(oldestFirst.map(({ file }) => [fullPath(file), file])).values()];

  async function putBack(chosen: StoredFile[]): Promise<void> {
    try {
      for (const file of chosen) {
        await call("save_version", { workspace: file.workspace, content: file.content, to: fullPath(file) });
        setBack((before) => new Set(before).add(keyOf(file)));
      }
      const [only] = chosen.length === 1 ? chosen : [];
      setResult({ text: `Put back ${only ? showFolder(fullPath(only), home) : count(chosen.length, "file")}` });
    } catch (thrown) {
      setResult({ error: thrown });
    }
  }

  const actions = {
    P: () => void (shown && canPutBack(shown) ? putBack([shown.file]) : setSaving(shown?.file)),
    S: () => setSaving(shown?.file),
  };
  return (
    <Dialog title="Recently removed" width={1240}>
      <div className={styles.history}>
        <div className={styles.columns} onKeyDown={keyHandler(actions)}>
          <div className={styles.side} data-wide>
            <div className={styles.tools} data-typed={hasTyped || undefined}>
              <SearchField
                placeholder="Filter by path"
                value={matching}
                onChange={(text) => {
                  setMatching(text);
                  setHasTyped(true);
                }}
              />
              {workspace !== undefined && (
                <Segmented label="Folders" value={place} options={PLACES} onChange={setPlace} />
              )}
              {matching.trim() !== "" && all.length > 1 && (
                <Button icon={ArchiveRestore} disabled={isFetching} onClick={() => void putBack(all)}>
                  Put back these {count(all.length, "file")}
                </Button>
              )}
            </div>
            {shown && (
              <SideList
                label="Removed files"
                items={files}
                shown={shown}
                onShow={({ file }) => setShownKey(keyOf(file))}
              >
                {({ file }) => <Summary file={file} isBack={back.has(keyOf(file))} isNear={near !== null} />}
              </SideList>
            )}
            {value?.more && <p className={styles.advice}>These are the newest. The filter finds the others too.</p>}
          </div>
          <section className={styles.main} aria-label="Removed file">
            {shown && (
              <header className={styles.header}>
                <h3 className={styles.where}>{showFolder(fullPath(shown.file), home)}</h3>
                <Button icon={Download} keys="S" onClick={actions.S}>
                  Save as…
                </Button>
                <Button
                  variant="primary"
                  icon={ArchiveRestore}
                  keys="P"
                  disabled={!canPutBack(shown)}
                  onClick={actions.P}
                >
                  Put back
                </Button>
              </header>
            )}
            {result &&
              ("text" in result ? (
                <Notice icon={Check}>
                  <span>{result.text}</span>
                </Notice>
              ) : (
                <ErrorNotice error={result.error} />
              ))}
            {shown && !shown.can_put_back && (
              <Notice>Its place is taken or gone. Belay replaces nothing, so save it under another name.</Notice>
            )}
            {error ? (
              <ErrorState error={error} title="The removed files cannot be listed" onRetry={refresh} />
            ) : shown ? (
              <Content key={keyOf(shown.file)} file={shown.file} />
            ) : !value ? (
              <Loading label="Looking for removed files" />
            ) : (
              <EmptyState
                icon={ArchiveRestore}
                title={matching ? "No removed file matches that" : "Nothing was removed"}
              >
                Files that a turn, a revert or you deleted in the last 30 days show here, while Belay holds their bytes.
              </EmptyState>
            )}
          </section>
        </div>
      </div>
      {saving && (
        <AskDialog
          mono
          title={`Save ${showPath(baseName(saving.path))} as a new file`}
          description={`A path inside ${showFolder(saving.workspace, home)}, or any that starts with / or ~. No file is ever replaced.`}
          label="New file"
          action="Save"
          initial={`~/${suggestName(baseName(saving.path), 1, [])}`}
          onSubmit={async (to) => {
            const written = await call("save_version", { workspace: saving.workspace, content: saving.content, to });
            setResult({ text: `Saved as ${showFolder(written, home)}` });
          }}
          onClose={() => setSaving(undefined)}
        />
      )}
    </Dialog>
  );
}

function Summary({ file, isBack, isNear }: { file: StoredFile; isBack: boolean; isNear: boolean }): ReactElement {
  const { workspace, path, cause, at, size } = file;
  const folder = `${isNear ? "" : `${baseName(workspace)}/`}${parentOf(path)}`;
  return (
    <div className={styles.summary} title={`${showText(cause)}\n${showTime(at)}`}>
      <div className={styles.line}>
        <span className={styles.text}>
          <b>{showPath(baseName(path))}</b> {showPath(folder)}
        </span>
        {isBack && <Pill tone="add">Put back</Pill>}
      </div>
      <div className={styles.line}>
        <span className={styles.facts}>{[timeAgo(at), formatBytes(size), showText(cause)].join(" · ")}</span>
      </div>
    </div>
  );
}

function Content({ file }: { file: StoredFile }): ReactElement {
  const entry = useMemo(
    (): VersionEntry => ({ ...file, origins: [], note: null, number: 1, title: "", prompt: null, deleted: false }),
    [file],
  );
  return <Comparison path={file.path} older={undefined} newer={entry} view="text" />;
}

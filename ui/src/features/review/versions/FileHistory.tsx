import { Check, Download, FileQuestion, Pin, PinOff } from "lucide-react";
import { useState, type ReactElement } from "react";
import { useEngineQuery, useHome } from "../../../data";
import { call, type OsText, type Session } from "../../../host";
import { Button, Dialog, EmptyState, ErrorState, Loading, Notice, Segmented, toastError } from "../../../shared";
import { AskDialog } from "../../../shared/AskDialog";
import { showFolder, showPath } from "../../../shared/text";
import { Comparison, VIEWS, type View } from "./Comparison";
import { isKnown, pairOf, toEntries, type VersionEntry } from "./entries";
import { keyHandler } from "./keys";
import { suggestName } from "./names";
import { VersionList } from "./VersionList";
import styles from "./Versions.module.css";

interface Subject {
  session: Session;
  path: OsText;
}

/** A file's stored versions: any two compared, any one saved elsewhere. */
export function FileHistory({ session, path, onClose }: Subject & { onClose: () => void }): ReactElement {
  const wanted = { session: session.id, path };
  const { value, error, refresh } = useEngineQuery<"list_versions", VersionEntry[]>("list_versions", wanted, {
    fetch: async ({ call }) =>
      toEntries(await call("list_versions", wanted), await call("get_timeline", { session: session.id })),
  });
  const first = value?.findLast(({ content }) => content !== null) ?? value?.at(-1);
  return (
    <Dialog title={`History of ${showPath(path)}`} width={1240} onClose={onClose}>
      <div className={styles.history}>
        {error ? (
          <ErrorState error={error} title="The versions cannot be listed" onRetry={refresh} />
        ) : !value ? (
          <Loading label="Looking for versions" />
        ) : first ? (
          <Versions key={path} session={session} path={path} entries={value} first={first} />
        ) : (
          <EmptyState icon={FileQuestion} title="Belay has no version of this file">
            Only protected files are kept.
          </EmptyState>
        )}
      </div>
    </Dialog>
  );
}

function Versions({
  session,
  path,
  entries,
  first,
}: Subject & { entries: VersionEntry[]; first: VersionEntry }): ReactElement {
  const home = useHome();
  const [shown, setShown] = useState(first);
  const [pinned, setPinned] = useState<VersionEntry>();
  const [view, setView] = useState<View>("unified");
  const [saving, setSaving] = useState<{ number: number; content: string; name: string }>();
  const [saved, setSaved] = useState<string>();
  const [older, newer] = view === "text" || !isKnown(shown) ? [undefined, shown] : pairOf(entries, shown, pinned);

  function togglePin(entry: VersionEntry): void {
    if (isKnown(entry)) setPinned(entry === pinned ? undefined : entry);
  }
  function askWhere(): void {
    const { number, content } = shown;
    if (content === null) return;
    call("list_files", { session: session.id, inside: null })
      // The folder may be gone, and its versions can still be saved elsewhere.
      .catch(() => [])
      .then((files) => {
        const paths = files.map((file) => file.path);
        setSaving({ number, content, name: suggestName(path, number, paths) });
      })
      .catch(toastError);
  }
  const onKeyDown = keyHandler({
    C: () => togglePin(shown),
    S: askWhere,
    V: () => setView(({ unified: "split", split: "text", text: "unified" } as const)[view]),
  });

  return (
    <div className={styles.columns} onKeyDown={onKeyDown}>
      <div className={styles.side}>
        <VersionList
          path={path}
          entries={entries}
          shown={shown}
          pinned={pinned}
          other={older && (older === shown ? newer : older)}
          onShow={setShown}
          onPin={togglePin}
        />
        <p className={styles.advice}>
          {pinned
            ? `Choose any version to compare it with version ${pinned.number}.`
            : "Each is compared with the one before. Pin one to compare any other with it."}
        </p>
      </div>
      <section className={styles.main} aria-label="Version">
        <header className={styles.header}>
          <h3>{older ? `Version ${older.number} → ${newer.number}` : `Version ${newer.number}`}</h3>
          <Segmented label="View" value={view} options={VIEWS} onChange={setView} />
          <Button
            icon={shown === pinned ? PinOff : Pin}
            keys="C"
            disabled={!isKnown(shown)}
            onClick={() => togglePin(shown)}
          >
            {shown === pinned ? "Unpin" : "Pin to compare"}
          </Button>
          <Button icon={Download} keys="S" disabled={shown.content === null} onClick={askWhere}>
            Save version {shown.number} as…
          </Button>
        </header>
        {saved && (
          <Notice icon={Check}>
            <span>{saved}</span>
          </Notice>
        )}
        <Comparison path={path} older={older} newer={newer} view={view} />
      </section>
      {saving && (
        <AskDialog
          mono
          title={`Save version ${saving.number} as a new file`}
          description="A path inside this folder, or any that starts with / or ~. Missing folders are made, and no file is ever replaced."
          label="New file"
          action="Save"
          initial={saving.name}
          onSubmit={async (to) => {
            const written = await call("save_version", { workspace: session.workspace, content: saving.content, to });
            setSaved(`Saved version ${saving.number} as ${showFolder(written, home)}`);
          }}
          onClose={() => setSaving(undefined)}
        />
      )}
    </div>
  );
}

import { useMemo, useState, type ReactElement } from "react";
import type { OsText } from "../../../host";
import { Button, count, Dialog, PathLabel, Pill, WarningCard } from "../../../shared";
import type { Asked } from "../state/questions";
import { isOutsideSession, labelOrigins } from "../wording";
import { Notes, Paths } from "./Paths";
import styles from "./Questions.module.css";

/** How many files of a list are drawn at a time. */
const PAGE = 200;

export function RestoreDialog({ turn, plans, skipped, working, again, answer }: Asked<"restore">): ReactElement {
  const [included, setIncluded] = useState(false);
  const { all, own } = plans;
  const foreign = useMemo(() => {
    const safe = new Set([...own.written, ...own.deleted]);
    return new Set([...all.written, ...all.deleted].filter((path) => !safe.has(path)));
  }, [all, own]);
  const chosen = included ? "all" : "own";
  const { written, deleted } = plans[chosen];
  const work = useMemo(
    () => new Map([...own.work, ...all.work].map(({ path, origins }) => [path, origins])),
    [all, own],
  );
  const total = written.length + deleted.length;
  const givenUp = new Set(skipped);

  const row = (path: OsText): ReactElement => {
    const origins = work.get(path.replace(/\/$/, "")) ?? [];
    return (
      <li key={path}>
        <PathLabel path={path} />
        {labelOrigins(origins).map(({ label, origin }) => (
          <Pill key={label} tone={isOutsideSession(origin) ? "accent" : "dim"}>
            {label}
          </Pill>
        ))}
      </li>
    );
  };
  // Others' work comes first, where it cannot be missed.
  const sorted = (paths: OsText[]): OsText[] =>
    paths.toSorted((a, b) => Number(foreign.has(b)) - Number(foreign.has(a)));

  return (
    <Dialog
      title={turn === 0 ? "Restore to before turn 1?" : `Restore to after turn ${turn}?`}
      description="Your files go back to how they were then. Each is listed with the later work that it loses. You can undo the restore."
      width={580}
      onClose={() => answer(null)}
      actions={[
        { label: "Cancel", autoFocus: true, onClick: () => answer(null) },
        {
          label: `Restore ${count(total, "file")}`,
          variant: "primary",
          disabled: total === 0,
          onClick: () => answer(chosen),
        },
      ]}
    >
      <div className={styles.stack}>
        {again && (
          <WarningCard>Your folder changed meanwhile, so nothing was written. This is the new list.</WarningCard>
        )}
        {working && <WarningCard>The agent is still working, and may write over what is restored.</WarningCard>}
        <Notes notes={(included ? all : own).notes} />
        {foreign.size > 0 && (
          <label className={styles.include}>
            <input type="checkbox" checked={included} onChange={({ target }) => setIncluded(target.checked)} />
            <span>
              <b>Also restore {count(foreign.size, "file")} with work that is not this session’s</b>
              {included ? "That work is taken back too." : "Otherwise the restore goes on without them."}
            </span>
          </label>
        )}
        <Files title="Written" paths={sorted(written)} row={row} />
        <Files title="Deleted" paths={sorted(deleted)} row={row} />
        {!included && <Files title="Left as they are" paths={[...foreign]} row={row} />}
        <Paths title="Skipped" paths={skipped} />
        <Paths title="Cannot be restored: Belay has no copy" paths={all.left.filter((path) => !givenUp.has(path))} />
      </div>
    </Dialog>
  );
}

interface FilesProps {
  title: string;
  paths: OsText[];
  row: (path: OsText) => ReactElement;
}

function Files({ title, paths, row }: FilesProps): ReactElement | false {
  const [shown, setShown] = useState(PAGE);
  return (
    paths.length > 0 && (
      <section className={styles.paths} aria-label={title}>
        <h3>
          {title} <span>{count(paths.length, "file")}</span>
        </h3>
        <ul>
          {paths.slice(0, shown).map(row)}
          {paths.length > shown && (
            <li>
              <Button variant="quiet" onClick={() => setShown(shown + 5 * PAGE)}>
                Show more
              </Button>
            </li>
          )}
        </ul>
      </section>
    )
  );
}

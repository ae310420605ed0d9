import { FileInput, Wrench } from "lucide-react";
import { useEffect, useState, type ReactElement } from "react";
import { useStore } from "zustand";
import { isEdit } from "../../../data";
import { VerdictButtons } from "../../../formats";
import type { Change, FileDiff, Verdict, WarningCode } from "../../../host";
import { Button, EncodingMenu, Notice } from "../../../shared";
import { showPath } from "../../../shared/text";
import { useSessionReview } from "../state/context";
import { REACTION_MS } from "../state/model";
import { warningsOf, type FileOverview } from "../state/overview";
import { isRepairable } from "../wording";

/** The change's own card or header says these. */
const SAID_IN_PLACE: WarningCode[] = ["uncaptured", "too-large"];

interface Props {
  diff: FileDiff;
  change: Change | undefined;
  marks: FileOverview | undefined;
  /** A format's own view speaks of the encoding itself. */
  formed: boolean;
}

export function Notices({ diff, change, marks, formed }: Props): ReactElement {
  const { model, decisions } = useSessionReview();
  const unprotected = useStore(model.allFiles.store, ({ entries }) => entries.get(diff.path)?.unprotected);
  const encoding = model.diffs.reading(diff.path).encoding ?? undefined;
  const menu = (
    <EncodingMenu encoding={encoding} onChange={(name) => model.setReading(diff.path, { encoding: name })} />
  );
  // A change of mode and nothing else is its own card, and Revert is its repair.
  const warnings = change ? warningsOf(change, marks) : [];
  const mechanical = diff.hunks.some(isEdit) && !diff.path.endsWith("/") ? warnings.filter(isRepairable) : [];
  const saidInPlace = diff.path.endsWith("/") ? [...SAID_IN_PLACE, "repository"] : SAID_IN_PLACE;
  const lost = warnings.filter((warning) => !isRepairable(warning) && !saidInPlace.includes(warning.code));
  const isMiscoded = mechanical.some(({ code }) => code === "encoding");
  const repair = (
    <>
      {isMiscoded && menu}
      {!model.scope && <Repair key={diff.path} onRepair={() => decisions.repair(diff.path)} />}
    </>
  );

  return (
    <>
      {lost.map(({ code, message }) => (
        <Notice key={code} tone={change?.is_loss ? "error" : "warning"}>
          {message}
        </Notice>
      ))}
      {mechanical.length > 0 && (
        <Notice tone="warning" actions={repair}>
          {mechanical.map(({ message }) => message).join(" ")}
        </Notice>
      )}
      {unprotected && !change && (
        <Notice>{`Not protected. ${unprotected}, so changes to it cannot be taken back.`}</Notice>
      )}
      {formed ? null : diff.problems.length > 0 ? (
        <Notice tone="warning" actions={!isMiscoded && menu}>
          {diff.problems.join(" ")}
        </Notice>
      ) : (
        encoding && (
          <Notice actions={!isMiscoded && menu}>{`Read as ${encoding}. The file’s bytes stay as they are.`}</Notice>
        )
      )}
    </>
  );
}

/**
 * Warnings are found in the background, so this button can appear where the reader was about to click something
 * else. It takes no click until they can have seen it.
 */
function Repair({ onRepair }: { onRepair: () => void }): ReactElement {
  const [isReady, setReady] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setReady(true), REACTION_MS);
    return () => clearTimeout(timer);
  }, []);
  return (
    <Button
      icon={Wrench}
      title="Keeps the edits, and undoes this"
      aria-disabled={!isReady}
      onClick={() => isReady && onRepair()}
    >
      Repair
    </Button>
  );
}

/** For a view of cells, values or blocks, in which a rename has no card. */
export function Renamed({ change: { path, old_path, hunks } }: { change: Change }): ReactElement | null {
  const { model, decisions } = useSessionReview();
  const rename = hunks.find(({ kind }) => kind === "rename");
  if (!rename || old_path === null) return null;
  const decide = (verdict: Verdict): void => decisions.onChange(verdict, path, rename.id);
  const actions = !model.scope && <VerdictButtons what="the name" onDecide={decide} />;
  return (
    <Notice icon={FileInput} actions={actions}>
      <span>Renamed from {showPath(old_path)}</span>
    </Notice>
  );
}

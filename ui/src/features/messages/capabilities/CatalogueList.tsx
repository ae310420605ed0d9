import { BookOpen, RefreshCw, ScanSearch } from "lucide-react";
import { useState, type ReactElement } from "react";
import { liveAgents, useEngineQuery, useHome } from "../../../data";
import type { Capability, Session } from "../../../host";
import {
  Button,
  count,
  EmptyState,
  ErrorState,
  IconButton,
  Notice,
  SearchField,
  Spinner,
  WarningCard,
} from "../../../shared";
import { closeModal } from "../../../shared/modal";
import { showFolder } from "../../../shared/text";
import { askToApprove } from "./ApproveDialog";
import { CapabilityRow } from "./CapabilityRow";
import { setChoice } from "./choices";
import styles from "./Dialogs.module.css";
import { askToProbe } from "./ProbeDialog";

const SHOWN = 100;
const EXAMPLE = `---
name: money-rules
description: How we round and show prices
keywords: currency, rounding
---
Round half to even.`;

interface Props {
  session: Session | undefined;
  /** Opens this list again, after a dialog that took its place. */
  onBack: () => void;
}

export function CatalogueList({ session, onBack }: Props): ReactElement {
  const folder = session?.workspace ?? null;
  const { value: catalogue, error, refresh } = useEngineQuery("list_capabilities", { folder, path: null, wait: false });
  const [query, setQuery] = useState("");
  const home = useHome();

  const all = catalogue?.capabilities ?? [];
  const found = all.filter((it) => wordsOf(it).includes(query.trim().toLowerCase()));
  const hasSkills = all.some(({ kind }) => kind === "skill");
  const unapproved = all.filter((it) => it.unapproved).length;
  const approve = (id?: string): void => void (folder && askToApprove(folder, id, onBack));
  const add =
    session && liveAgents(session).length > 0
      ? (id: string): void => {
          setChoice(session.id, id, true);
          closeModal();
        }
      : undefined;
  const folders = (
    <ul className={styles.folders}>
      {catalogue?.folders.map((path) => (
        <li key={path}>{showFolder(path, home)}</li>
      ))}
    </ul>
  );
  return (
    <>
      <div className={styles.bar}>
        <SearchField autoFocus placeholder="Filter the catalogue" value={query} onChange={setQuery} />
        <Button icon={ScanSearch} onClick={() => askToProbe(undefined, onBack)}>
          Probe a program…
        </Button>
        <IconButton icon={RefreshCw} label="Look again" onClick={refresh} />
      </div>
      {error ? <ErrorState error={error} onRetry={refresh} /> : !catalogue && <Spinner />}
      {catalogue?.problems.map((problem) => (
        <WarningCard key={problem}>{problem}</WarningCard>
      ))}
      {unapproved > 1 && (
        <Notice boxed actions={<Button onClick={() => approve()}>Read and approve…</Button>}>
          {`${count(unapproved, "skill")} came with this project. Belay sends them only once you approve them.`}
        </Notice>
      )}
      {catalogue && !hasSkills && query === "" && (
        <EmptyState icon={BookOpen} title="No skills yet">
          Put a folder with a SKILL.md in any of the places below.
          <pre className={styles.example}>{EXAMPLE}</pre>
          {folders}
        </EmptyState>
      )}
      {found.length > 0 && (
        <ul aria-label="Catalogue" className={styles.list}>
          {found.slice(0, SHOWN).map((it) => (
            <CapabilityRow key={it.id + it.path} capability={it} onAdd={add} onApprove={approve} onBack={onBack} />
          ))}
        </ul>
      )}
      {found.length > SHOWN && (
        <p className={styles.dim}>Filter the list to reach {count(found.length - SHOWN, "other")}.</p>
      )}
      {found.length === 0 && query !== "" && <p className={styles.dim}>No skill or tool matches that.</p>}
      {hasSkills && (
        <details className={styles.dim}>
          <summary>Where skills go</summary>
          {folders}
        </details>
      )}
    </>
  );
}

function wordsOf({ id, description, aliases, keywords, error }: Capability): string {
  return [id, description, ...aliases, ...keywords, error].join(" ").toLowerCase();
}

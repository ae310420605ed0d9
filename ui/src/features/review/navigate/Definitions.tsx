import { Braces } from "lucide-react";
import { useState, type ReactElement } from "react";
import { useEngineQuery } from "../../../data";
import type { Occurrence } from "../../../host";
import { Dialog, ErrorNotice, Pill, Spinner } from "../../../shared";
import { closeModal, openModal } from "../../../shared/modal";
import palette from "../../../shared/Palette.module.css";
import { showPath, showText } from "../../../shared/text";
import { useListbox } from "../../../shared/useListbox";
import { focusReview } from "../focus";
import type { SessionReview } from "../state/context";
import styles from "./Navigate.module.css";
import { goToToday } from "./places";

/** Words that most languages keep for themselves. */
const KEYWORDS = new Set(
  `and as assert async await class const def else export false False fn for from func function if import in is let new
  None not null or pub return self this true True use var while`.split(/\s+/),
);

export function namesIn(text: string): string[] {
  return [...new Set(text.match(/[\p{L}_$][\p{L}\p{N}_$]*/gu))].filter((name) => !KEYWORDS.has(name)).slice(0, 50);
}

/** With one name it looks that up at once. Of several, the reader picks one or types another. */
export function showDefinitions(review: SessionReview, names: string[]): void {
  openModal(<Definitions review={review} names={names} />);
}

function Definitions({ review, names }: { review: SessionReview; names: string[] }): ReactElement {
  const [name, setName] = useState(names.length === 1 ? (names[0] ?? null) : null);
  return (
    <Dialog bare title="Definition and uses" width={720}>
      <Finder key={name} {...{ review, names, name }} onName={setName} />
    </Dialog>
  );
}

interface FinderProps {
  review: SessionReview;
  names: string[];
  name: string | null;
  onName: (name: string) => void;
}

function Finder({ review, names, name, onName }: FinderProps): ReactElement {
  const [text, setText] = useState(name ?? "");
  const typed = text.trim();
  const isAsked = typed === name;
  const { value, error } = useEngineQuery("find_symbol", isAsked ? { session: review.model.session, name } : null);
  const offered = names.filter((each) => each.toLowerCase().includes(typed.toLowerCase()));
  const items: (string | Occurrence)[] = isAsked
    ? (value?.occurrences ?? [])
    : [...new Set([...offered, ...(typed ? [typed] : [])])];

  function choose(item: string | Occurrence): void {
    if (typeof item === "string") {
      setText(item);
      return onName(item);
    }
    closeModal();
    goToToday(review, { path: item.path, side: "new", line: item.line });
    setTimeout(focusReview);
  }
  const choice = useListbox(items, choose, setText);

  return (
    <>
      <label className={palette.query}>
        <Braces size={16} />
        <input {...choice.input} placeholder="A name, for its definition and uses" value={text} />
        {isAsked && !value && !error && <Spinner />}
      </label>
      <div {...choice.list} className={palette.list} hidden={items.length === 0}>
        {items.map((item, at) => (
          <div key={at} {...choice.option(at)} className={palette.option}>
            <code className={styles.text}>{showText(typeof item === "string" ? item : item.text)}</code>
            {typeof item !== "string" && (
              <>
                {item.defines !== null && <Pill tone="info">Defines this {item.defines}</Pill>}
                <span className={styles.place}>{`${showPath(item.path)}:${item.line}`}</span>
              </>
            )}
          </div>
        ))}
      </div>
      {error && <ErrorNotice error={error} />}
      {value?.more && <p className={palette.none}>There are more than these.</p>}
      {value && items.length === 0 && <p className={palette.none}>No file of the project has that name in it.</p>}
    </>
  );
}

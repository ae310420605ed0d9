import { useId, useState, type ComponentProps, type ReactElement, type RefObject } from "react";
import { flushSync } from "react-dom";
import { setDraft, useEngineQuery } from "../../data";
import { call, type SessionId } from "../../host";
import floating from "../../shared/Floating.module.css";
import { showPath } from "../../shared/text";
import { mentionAt, mentionOf, type Mention } from "./mentions";
import styles from "./Outbox.module.css";

interface Completion {
  list: ReactElement | undefined;
  /** Says whether it took the key. */
  onKey: (key: string) => boolean;
  /** Call when the text or the cursor has moved. */
  look: () => void;
  fieldProps: Omit<ComponentProps<"textarea">, "value" | "ref">;
}

/** Offers the workspace's files while the cursor is in an `@` word. */
export function useCompletion(session: SessionId, field: RefObject<HTMLTextAreaElement | null>): Completion {
  const id = useId();
  const [mention, setMention] = useState<Mention>();
  const [dismissedAt, setDismissedAt] = useState<number>();
  const [pointed, setPointed] = useState<string>();
  const typed = mention?.start === dismissedAt ? undefined : mention?.typed;
  const wanted = typed === undefined ? null : { session, typed };
  const { value, isFetching } = useEngineQuery("complete_path", wanted, { keepPrevious: true });
  const paths = typed === undefined ? undefined : value;
  const at = Math.max(0, paths?.indexOf(pointed ?? "") ?? 0);

  function look(): void {
    const found = field.current ? mentionAt(field.current.value, field.current.selectionEnd) : undefined;
    if (found?.typed !== mention?.typed) setPointed(undefined);
    if (!found) setDismissedAt(undefined);
    setMention(found);
  }

  function choose(path: string | undefined): void {
    if (!field.current || !mention || path === undefined) return;
    const before = field.current.value.slice(0, mention.start) + mentionOf(path);
    const after = field.current.value.slice(mention.end).replace(/^ /, "");
    flushSync(() => setDraft(session, before + after));
    field.current.setSelectionRange(before.length, before.length);
    setMention(undefined);
  }

  /** A fast typist gets the best match for all that they typed, not for the list that is still on show. */
  async function chooseLatest(): Promise<void> {
    const text = field.current?.value;
    const latest = wanted && (await call("complete_path", wanted).catch(() => undefined));
    if (field.current?.value === text) choose(latest?.[0]);
  }

  function onKey(key: string): boolean {
    const chooses = key === "Enter" || key === "Tab";
    if (typed === undefined) return false;
    if (key === "Escape") setDismissedAt(mention?.start);
    else if (isFetching && chooses) void chooseLatest();
    else if (!paths?.length) return false;
    else if (chooses) choose(paths[at]);
    else if (key === "ArrowDown") setPointed(paths[(at + 1) % paths.length]);
    else if (key === "ArrowUp") setPointed(paths.at(at - 1));
    else return false;
    return true;
  }

  const list = paths && (
    <div
      id={id}
      role="listbox"
      aria-label="Files"
      className={`${floating.menu} ${styles.completions}`}
      onMouseDown={(event) => event.preventDefault()}
    >
      {paths.length === 0 && <div className={floating.heading}>No file matches</div>}
      {paths.map((path, index) => (
        <div
          key={path}
          id={`${id}-${index}`}
          role="option"
          aria-selected={index === at}
          data-highlighted={index === at || undefined}
          className={floating.item}
          onClick={() => choose(path)}
        >
          <span className={floating.label}>{showPath(path)}</span>
        </div>
      ))}
    </div>
  );
  const fieldProps: Completion["fieldProps"] = {
    "aria-autocomplete": "list",
    "aria-controls": paths && id,
    "aria-activedescendant": paths?.length ? `${id}-${at}` : undefined,
    onSelect: look,
    onBlur: () => setMention(undefined),
  };
  return { list, onKey, look, fieldProps };
}

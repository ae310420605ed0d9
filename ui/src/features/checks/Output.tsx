import { Fragment, useLayoutEffect, useMemo, useRef, type ReactElement } from "react";
import { navigation, useEngineQuery, type QuerySettings } from "../../data";
import type { CheckRun, OsText, SessionId, StyledText } from "../../host";
import { ErrorNotice } from "../../shared";
import { ANSI_COLOURS } from "../../shared/ansiColours";
import { closeModal } from "../../shared/modal";
import { showLines, showPath } from "../../shared/text";
import styles from "./Checks.module.css";
import { fileLocationsIn, withLinks, type Span } from "./spans";

/** Reads a run's output each time that it is called, and asks only once where each name in it leads. */
function reader(session: SessionId, run: CheckRun["id"]): QuerySettings<Span[] | null>["fetch"] {
  const files = new Map<string, OsText | null>();
  return async ({ call }) => {
    const pieces = await call("read_check", { session, run });
    if (!pieces) return null;
    const mentions = fileLocationsIn(pieces);
    const names = [...new Set(mentions.map(({ path }) => path))].filter((name) => !files.has(name));
    const paths = names.length > 0 ? await call("locate_check_files", { session, names }).catch(() => []) : [];
    names.forEach((name, at) => files.set(name, paths[at] ?? null));
    return withLinks(pieces, mentions, files);
  };
}

export function Output({ session, run }: { session: SessionId; run: CheckRun["id"] }): ReactElement {
  const fetch = useMemo(() => reader(session, run), [session, run]);
  const { value, error } = useEngineQuery("read_check", { session, run }, { fetch });

  // It follows the end, unless the reader has scrolled away from it.
  const view = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current && view.current) view.current.scrollTop = view.current.scrollHeight;
  }, [value]);

  function draw({ pieces, place }: Span, key: number): ReactElement {
    if (!place) return <Fragment key={key}>{pieces.map(paint)}</Fragment>;
    const open = (): void => {
      closeModal();
      navigation.showFile(session, place.path, place.line);
    };
    return (
      <button key={key} className={styles.link} title={`Open ${showPath(place.path)}:${place.line}`} onClick={open}>
        {pieces.map(paint)}
      </button>
    );
  }
  return (
    <>
      {error && <ErrorNotice error={error} />}
      <pre
        ref={view}
        role="log"
        aria-label="Output"
        aria-live="off"
        tabIndex={0}
        className={styles.output}
        onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
          isAtEnd.current = scrollHeight - scrollTop - clientHeight < 4;
        }}
      >
        {value === null ? "Only the latest 20 runs keep their output." : value?.map(draw)}
      </pre>
    </>
  );
}

function paint({ text, color, bold }: StyledText, key: number): ReactElement {
  return (
    <span key={key} data-color={color === null ? undefined : ANSI_COLOURS[color]} data-bold={bold || undefined}>
      {showLines(text)}
    </span>
  );
}

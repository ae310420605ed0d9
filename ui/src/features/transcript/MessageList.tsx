import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown } from "lucide-react";
import {
  useCallback,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  type ReactElement,
  type ReactNode,
} from "react";
import { useTranscripts } from "../../data";
import type { SessionId, Transcript } from "../../host";
import { Button } from "../../shared";
import { MessageRow } from "./MessageRow";
import { keyOf, rowsOf, type Row } from "./rows";
import styles from "./Transcript.module.css";
import { showChanges, TurnChanges, TurnHeading } from "./TurnRows";
import { useRenderedMessages } from "./useRenderedMessages";

/** Within this many pixels of the end, the list follows what is new. */
const NEAR_END = 48;

/** The top row of each transcript that was left short of its end. */
const leftAt = new Map<SessionId, number>();

interface Props {
  session: SessionId;
  transcript: Transcript;
  /** Shown while there is nothing else. */
  children: ReactNode;
}

export function MessageList({ session, transcript, children }: Props): ReactElement {
  const rows = useMemo(() => rowsOf(transcript), [transcript]);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: (index) => (isMarkdown(rows[index]) ? 120 : 36),
    overscan: 12,
    paddingEnd: 12,
    scrollPaddingStart: 80,
    anchorTo: "end",
    scrollEndThreshold: NEAR_END,
  });
  const items = list.getVirtualItems();
  const shown = items.map(({ index }) => rows[index]);
  const rendered = useRenderedMessages(shown.filter(isMarkdown).map(({ message }) => message.id));

  // New messages go above their turn's changes, so the list cannot tell by itself that it has been added to.
  const [following, setFollowing] = useState(!leftAt.has(session));
  const follow = (): void => void (following && list.scrollToEnd());
  // eslint-disable-next-line react-hooks/exhaustive-deps -- coming near the end is no reason to jump to it
  useLayoutEffect(follow, [rows]);

  useLayoutEffect(() => {
    const index = leftAt.get(session);
    if (index !== undefined) list.scrollToIndex(index, { align: "start" });
  }, [list, session]);
  function onScroll(): void {
    setFollowing(list.isAtEnd());
    if (list.isAtEnd()) leftAt.delete(session);
    else leftAt.set(session, list.getVirtualItemForOffset(scroller.current?.scrollTop ?? 0)?.index ?? 0);
  }

  const visit = useTranscripts((state) => (state.visit?.session === session ? state.visit : null));
  const [marked, setMarked] = useState<string>();
  useEffect(() => {
    if (!visit) return;
    const { target } = visit;
    const key = target && keyOf(target);
    const index = rows.findIndex((row) => row.key === key);
    // After the dialog that asked for it has given the focus back.
    setTimeout(() => scroller.current?.focus({ preventScroll: true }));
    useTranscripts.setState({ visit: null });
    if (!target || index < 0) return;
    setMarked(key);
    setFollowing(false);
    list.scrollToIndex(index, { align: "start" });
    if ("path" in target) showChanges(session, target.turn, target.path);
  }, [visit, rows, list, session]);

  return (
    <>
      <div ref={scroller} role="document" tabIndex={0} className={styles.scroller} onScroll={onScroll}>
        {rows.length === 0 && children}
        <div style={{ height: rows.length > 0 ? list.getTotalSize() : 0 }} className={styles.rows}>
          {items.map(({ index, key, start }) => {
            const row = rows[index];
            return (
              <div
                key={key}
                ref={list.measureElement}
                data-index={index}
                aria-current={key === marked || undefined}
                className={styles.row}
                style={{ top: start }}
              >
                {row?.type === "turn" && <TurnHeading session={session} turn={row.turn} />}
                {row?.type === "changes" && <TurnChanges session={session} turn={row.turn} />}
                {row?.type === "message" && (
                  <MessageRow
                    session={session}
                    message={row.message}
                    html={rendered[row.message.id]}
                    whole={key === marked}
                  />
                )}
              </div>
            );
          })}
        </div>
      </div>
      {!following && !list.isAtEnd() && (
        <Button icon={ArrowDown} className={styles.latest} onClick={() => list.scrollToEnd()}>
          Latest
        </Button>
      )}
    </>
  );
}

function isMarkdown(row: Row | undefined): row is Row & { type: "message" } {
  return row?.type === "message" && (row.message.kind === "reply" || row.message.kind === "plan");
}

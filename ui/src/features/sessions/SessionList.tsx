import {
  BookOpen,
  Bot,
  ChevronDown,
  ChevronRight,
  Ellipsis,
  GitBranch,
  HardDrive,
  PanelLeftClose,
  Plus,
  Search,
  Settings,
  TriangleAlert,
} from "lucide-react";
import { memo, useEffect, useRef, useState, type KeyboardEvent, type ReactElement } from "react";
import {
  AFTER_A_KEY_MS,
  badgeOf,
  groupByProject,
  preloadOnHover,
  preloadSession,
  selectSession,
  useHome,
  useSelectedSession,
  useSessionList,
  useSessions,
  type ProjectGroup,
} from "../../data";
import type { CheckRun, Session } from "../../host";
import { Button, count, formatNumber, IconButton, Menu, Pill, SearchField, showKeys } from "../../shared";
import bar from "../../shared/Bar.module.css";
import { Dot } from "../../shared/Dot";
import { showFolder, showPath, showText } from "../../shared/text";
import { actionsFor } from "./actions";
import { useUnread } from "./attention/unread";
import { FILTER_ID, matchesFilter, useFilter } from "./filter";
import styles from "./SessionList.module.css";
import { slots } from "./slots";
import { statusOf } from "./status";

export function SessionList({ onHide, onSearch }: { onHide: () => void; onSearch: () => void }): ReactElement {
  const sessions = useSessionList();
  const selected = useSelectedSession();
  const now = useClock();
  const left = useSessions((state) => state.listing?.left_worktrees.length ?? 0);
  const [unfolded, setUnfolded] = useState(false);
  const filter = useFilter((state) => state.text);
  const shown = groupByProject(sessions)
    .map((group) => ({ ...group, sessions: group.sessions.filter((session) => matchesFilter(session, filter)) }))
    .filter((group) => group.sessions.length > 0);
  const completed = sessions
    .filter((session) => session.status === "completed" && matchesFilter(session, filter))
    .reverse();
  const showsCompleted = unfolded || filter !== "";
  const first = (shown[0]?.sessions[0] ?? completed[0])?.id;
  useEffect(() => void (filter !== "" && first && preloadSession(first, AFTER_A_KEY_MS)), [filter, first]);
  function chooseFirst({ key }: KeyboardEvent): void {
    if (key === "ArrowDown") return document.querySelector<HTMLElement>(`.${styles.list} ${ROW}`)?.focus();
    if (key !== "Enter" || !first) return;
    selectSession(first);
    useFilter.setState({ text: "" });
  }
  const row = (session: Session): ReactElement => (
    <Row key={session.id} session={session} selected={session === selected} now={now} />
  );

  return (
    <>
      <div className={bar.bar}>
        <b className={bar.grow}>Sessions</b>
        <Button icon={Plus} title={`New session ${showKeys("Ctrl+Shift+N")}`} onClick={() => slots.newSession()}>
          New
        </Button>
        <IconButton icon={Search} label="Search everything" keys="Ctrl+Shift+P" onClick={onSearch} />
        <IconButton icon={PanelLeftClose} label="Hide the sessions" keys="Ctrl+Shift+B" onClick={onHide} />
      </div>
      <SearchField
        id={FILTER_ID}
        className={styles.filter}
        placeholder="Filter the sessions"
        value={filter}
        onChange={(text) => useFilter.setState({ text })}
        onKeyDown={chooseFirst}
      />
      <div className={styles.list} onKeyDown={moveFocus}>
        {shown.length + completed.length === 0 && <p className={styles.none}>No session matches that.</p>}
        {shown.map((group) => (
          <div key={group.folder} role="group" aria-label={showPath(group.name)}>
            <Heading folder={group.folder} name={group.name} />
            {group.sessions.map(row)}
          </div>
        ))}
        {completed.length > 0 && (
          <div role="group" aria-label="Completed">
            <button className={styles.group} aria-expanded={showsCompleted} onClick={() => setUnfolded(!unfolded)}>
              Completed · {completed.length}
              {showsCompleted ? <ChevronDown size={12} /> : <ChevronRight size={12} />}
            </button>
            {completed.filter((session) => showsCompleted || session === selected).map(row)}
          </div>
        )}
        {left > 0 && filter === "" && (
          <button className={styles.group} onClick={slots.openWorktrees}>
            Worktrees left · {left}
            <ChevronRight size={12} />
          </button>
        )}
      </div>
      <div className={styles.foot}>
        <Button variant="quiet" icon={Bot} onClick={slots.openAgents}>
          Agents
        </Button>
        <Button variant="quiet" icon={BookOpen} onClick={() => slots.openCapabilities()}>
          Capabilities
        </Button>
        <IconButton icon={HardDrive} label="Storage" onClick={slots.openStorage} />
        <IconButton icon={Settings} label="Settings" keys="Ctrl+," onClick={() => slots.openSettings()} />
      </div>
    </>
  );
}

const ROW = "[aria-current]";

/** The arrows go from session to session, past their menus. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>(ROW)];
  const at = rows.findIndex((row) => row === event.target);
  if (!by || at < 0) return;
  event.preventDefault();
  (at + by < 0 ? document.getElementById(FILTER_ID) : rows[at + by])?.focus();
}

const Heading = memo(function Heading({ folder, name }: Omit<ProjectGroup, "sessions">): ReactElement {
  return (
    <div className={styles.group}>
      <span className={styles.title} title={showFolder(folder, useHome())}>
        {showPath(name)}
      </span>
      <IconButton icon={Plus} label="New session in this folder" onClick={() => slots.newSession(folder)} />
    </div>
  );
});

interface RowProps {
  session: Session;
  selected: boolean;
  now: number;
}

const Row = memo(function Row({ session, selected, now }: RowProps): ReactElement {
  const { tone, hollow, text } = statusOf(session, now);
  const unread = useUnread(session);
  const row = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (selected) row.current?.scrollIntoView({ block: "nearest" });
  }, [selected]);
  const title = showText(session.title);
  return (
    <div ref={row} className={styles.row}>
      <button
        className={styles.session}
        aria-current={selected}
        title={title}
        onClick={() => selectSession(session.id)}
        {...preloadOnHover(session.id)}
      >
        <span className={styles.line}>
          <Dot tone={tone} hollow={hollow} />
          <span className={styles.title} data-unread={unread || undefined}>
            {title}
          </span>
          {unread && <Pill tone="info">Unread</Pill>}
          {session.protection.losses > 0 && tone !== "del" && (
            <TriangleAlert
              size={14}
              color="var(--del)"
              role="img"
              aria-label={count(session.protection.losses, "loss", "losses")}
            />
          )}
          {session.check && <CheckMark run={session.check} />}
          {session.to_review > 0 && (
            <Pill aria-label={`${formatNumber(session.to_review)} to review`}>{formatNumber(session.to_review)}</Pill>
          )}
        </span>
        <span className={styles.status} data-tone={tone}>
          {session.branch !== null && <GitBranch size={11} role="img" aria-label="In a worktree" />}
          {text}
        </span>
      </button>
      <Menu
        trigger={<IconButton icon={Ellipsis} label="Session actions" className={styles.more} />}
        items={actionsFor(session)}
      />
    </div>
  );
});

function CheckMark({ run }: { run: CheckRun }): ReactElement {
  const { icon: Icon, tone, label } = badgeOf(run);
  return (
    <Icon size={13} color={`var(--${tone})`} role="img" aria-label={label}>
      <title>{label}</title>
    </Icon>
  );
}

/** The time, to the half minute, for "5 min ago". */
function useClock(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 30_000);
    return () => clearInterval(timer);
  }, []);
  return now;
}

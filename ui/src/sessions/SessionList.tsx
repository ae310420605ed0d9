import {
  Bot,
  ChevronDown,
  ChevronRight,
  Ellipsis,
  HardDrive,
  Monitor,
  Moon,
  PanelLeftClose,
  Plus,
  Search,
  Sun,
} from "lucide-react";
import { memo, useEffect, useRef, useState, type ReactElement } from "react";
import { openAgents } from "../agents/AgentsDialog";
import { showFolder, showPath, showText, type Session } from "../engine";
import { Button, count, IconButton, Keys, Menu, Pill, Segmented } from "../shared";
import { setTheme, useAppearance } from "../shared/appearance";
import bar from "../shared/Bar.module.css";
import { Dot } from "../shared/Dot";
import { newSession } from "../start/actions";
import { openStorage } from "../storage";
import { actionsFor } from "./actions";
import { groups } from "./order";
import styles from "./SessionList.module.css";
import { statusOf } from "./status";
import { select, useHome, useSelectedSession, useSessionList } from "./store";

const THEMES = [
  { value: "system", label: "Follow the system’s theme", icon: Monitor },
  { value: "light", label: "Light theme", icon: Sun },
  { value: "dark", label: "Dark theme", icon: Moon },
] as const;

export function SessionList({ onHide, onSearch }: { onHide: () => void; onSearch: () => void }): ReactElement {
  const sessions = useSessionList();
  const selected = useSelectedSession();
  const home = useHome();
  const theme = useAppearance((state) => state.theme);
  const now = useClock();
  const [unfolded, setUnfolded] = useState(false);
  const completed = sessions.filter(({ status }) => status === "completed").reverse();
  const row = (session: Session): ReactElement => (
    <Row key={session.id} session={session} selected={session === selected} now={now} />
  );

  return (
    <>
      <div className={bar.bar}>
        <b className={bar.grow}>Sessions</b>
        <Button icon={Plus} title="New session (Ctrl+Shift+N)" onClick={() => newSession()}>
          New
        </Button>
        <IconButton icon={PanelLeftClose} label="Hide the sessions" keys="Ctrl+Shift+B" onClick={onHide} />
      </div>
      <button className={styles.search} onClick={onSearch}>
        <Search size={13} />
        <span className={styles.title}>Search</span>
        <Keys keys="Ctrl+Shift+P" />
      </button>
      <div className={styles.list}>
        {groups(sessions).map((group) => (
          <div key={group.folder} role="group" aria-label={showPath(group.name)}>
            <div className={styles.group}>
              <span className={styles.title} title={showFolder(group.folder, home)}>
                {showPath(group.name)}
              </span>
              <IconButton icon={Plus} label="New session in this folder" onClick={() => newSession(group.folder)} />
            </div>
            {group.sessions.map(row)}
          </div>
        ))}
        {completed.length > 0 && (
          <div role="group" aria-label="Completed">
            <button className={styles.group} aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
              Completed · {completed.length}
              {unfolded ? <ChevronDown size={12} /> : <ChevronRight size={12} />}
            </button>
            {completed.filter((session) => unfolded || session === selected).map(row)}
          </div>
        )}
      </div>
      <div className={styles.foot}>
        <Button variant="quiet" icon={Bot} onClick={openAgents}>
          Agents
        </Button>
        <Button variant="quiet" icon={HardDrive} onClick={openStorage}>
          Storage
        </Button>
        <Segmented label="Theme" value={theme} options={THEMES} onChange={setTheme} />
      </div>
    </>
  );
}

interface RowProps {
  session: Session;
  selected: boolean;
  now: number;
}

const Row = memo(function Row({ session, selected, now }: RowProps): ReactElement {
  const { tone, hollow, text } = statusOf(session, now);
  const row = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (selected) row.current?.scrollIntoView({ block: "nearest" });
  }, [selected]);
  const title = showText(session.title);
  return (
    <div ref={row} className={styles.row}>
      <button className={styles.session} aria-current={selected} title={title} onClick={() => select(session.id)}>
        <span className={styles.line}>
          <Dot tone={tone} hollow={hollow} />
          <span className={styles.title}>{title}</span>
          {session.to_review > 0 && (
            <Pill aria-label={`${count(session.to_review, "file")} to review`}>
              {session.to_review.toLocaleString("en")}
            </Pill>
          )}
        </span>
        <span className={styles.status} data-tone={tone}>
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

/** The time, to the half minute, for "5 min ago". */
function useClock(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 30_000);
    return () => clearInterval(timer);
  }, []);
  return now;
}

import { BookOpen, Bot, HardDrive, PanelLeftOpen, Plus, Search, Settings } from "lucide-react";
import type { ReactElement } from "react";
import { groupByProject, preloadOnHover, selectSession, useSelectedSession, useSessionList } from "../../data";
import type { Session } from "../../host";
import { IconButton, Tooltip } from "../../shared";
import { Dot } from "../../shared/Dot";
import { showPath, showText } from "../../shared/text";
import { useUnread } from "./attention/unread";
import styles from "./SessionRail.module.css";
import { slots } from "./slots";
import { statusOf } from "./status";

/** The sessions column folded to its initials and status colours. */
export function SessionRail({ onShow, onSearch }: { onShow: () => void; onSearch: () => void }): ReactElement {
  const projects = groupByProject(useSessionList());
  const selected = useSelectedSession();
  return (
    <div className={styles.rail}>
      <div className={styles.head}>
        <IconButton icon={PanelLeftOpen} label="Show the sessions" keys="Ctrl+Shift+B" onClick={onShow} />
      </div>
      <IconButton icon={Plus} label="New session" keys="Ctrl+Shift+N" onClick={() => slots.newSession()} />
      <IconButton icon={Search} label="Search" keys="Ctrl+Shift+P" onClick={onSearch} />
      <div className={styles.sessions}>
        {projects.map(({ folder, name, sessions }) => (
          <div key={folder} role="group" aria-label={showPath(name)} className={styles.project}>
            {sessions.map((session) => (
              <Tile key={session.id} session={session} selected={session === selected} />
            ))}
          </div>
        ))}
      </div>
      <IconButton icon={Bot} label="Agents" onClick={slots.openAgents} />
      <IconButton icon={BookOpen} label="Capabilities" onClick={() => slots.openCapabilities()} />
      <IconButton icon={HardDrive} label="Storage" onClick={slots.openStorage} />
      <IconButton icon={Settings} label="Settings" keys="Ctrl+," onClick={() => slots.openSettings()} />
    </div>
  );
}

function Tile({ session, selected }: { session: Session; selected: boolean }): ReactElement {
  const unread = useUnread(session);
  const title = showText(session.title);
  const { tone, hollow, text } = statusOf(session);
  const status = unread ? `Unread · ${text}` : text;
  return (
    <Tooltip side="right" label={`${title} · ${status}`}>
      <button
        className={styles.session}
        aria-label={`${title}, ${initials(title)}`}
        aria-description={status}
        aria-current={selected}
        data-unread={unread || undefined}
        onClick={() => selectSession(session.id)}
        {...preloadOnHover(session.id)}
      >
        {initials(title)}
        <Dot tone={tone} hollow={hollow} />
      </button>
    </Tooltip>
  );
}

function initials(title: string): string {
  const words = title.match(/[\p{L}\p{N}]+/gu) ?? [title];
  return words
    .filter((word, at) => at === 0 || !/^(a|an|the)$/.test(word))
    .slice(0, 2)
    .map((word) => [...word][0]?.toUpperCase())
    .join("");
}

import clsx from "clsx";
import {
  ArrowLeft,
  ArrowRight,
  Check,
  Ellipsis,
  MessagesSquare,
  PanelLeftClose,
  PanelRightClose,
  Pause,
  Plus,
  RotateCcw,
  Square,
  SquareTerminal,
  X,
} from "lucide-react";
import { useEffect, type ReactElement, type ReactNode } from "react";
import { flushSync } from "react-dom";
import {
  activateSession,
  bringToFront,
  hideTranscript,
  isLive,
  showTranscript,
  useFrontTerminal,
  useSavedState,
  useTerminals,
  useTranscripts,
} from "../../data";
import type { Session, Terminal } from "../../host";
import {
  Button,
  EmptyState,
  IconButton,
  Keys,
  Menu,
  toMenuItem,
  Tooltip,
  useCommands,
  type Command,
  type MenuItem,
} from "../../shared";
import bar from "../../shared/Bar.module.css";
import { close, startAgain, stop, useLaunchers, type Launcher } from "./actions";
import { ExitNotice } from "./ExitNotice";
import { HookNotice } from "./HookNotice";
import { Screen } from "./Screen";
import { screenCommands } from "./screenCommands";
import { toggleSplit, usePanes } from "./split";
import { Tabs } from "./Tabs";
import styles from "./Terminals.module.css";
import { focusTerminal } from "./views";

interface Props {
  session: Session;
  /** Brings the column back if it is hidden. */
  onReveal: () => void;
  onFold: (column: "terminals" | "review") => void;
  /** More buttons for the tab bar, and items for its menu. */
  tools: ReactNode;
  menuItems: MenuItem[];
  drawTranscript: (onClose: () => void) => ReactNode;
  /** What goes under the screen, given the terminal that a message would go to. */
  children: (recipient: Terminal | undefined) => ReactNode;
}

export function TerminalsPane(props: Props): ReactElement {
  const { session, onReveal, onFold } = props;
  const { terminals } = session;
  const front = useFrontTerminal(session);
  const panes = usePanes(session, front);
  const launchers = useLaunchers(session, onReveal);
  const frontId = front?.id ?? "";
  useEffect(() => useSavedState.setState({ terminal: frontId }), [frontId]);

  const covered = useTranscripts((state) => state.open[session.id] ?? false);
  // A tab that is chosen or started wants to be seen.
  useEffect(
    () => useTerminals.subscribe((now, before) => now.front !== before.front && hideTranscript(session.id)),
    [session.id],
  );
  function toggleTranscript(): void {
    if (!covered) return showTranscript(session.id);
    flushSync(() => hideTranscript(session.id));
    focusTerminal();
  }
  const transcript = {
    id: "transcript",
    title: "Show or hide the transcript",
    icon: MessagesSquare,
    keys: "Ctrl+Shift+L",
    run: toggleTranscript,
  };

  const tabCommands: Command[] = [];
  if (front) {
    const step = (by: number) => () => {
      onReveal();
      bringToFront(terminals.at((terminals.indexOf(front) + by) % terminals.length) ?? front);
    };
    tabCommands.push(
      isLive(front)
        ? { id: "terminal.stop", title: "Stop the program", icon: Square, run: () => stop(front) }
        : { id: "terminal.restart", title: "Start again", icon: RotateCcw, run: () => void startAgain(front) },
      { id: "terminal.close", title: "Close the tab", icon: X, keys: "Ctrl+Shift+W", run: () => close(front) },
      { id: "terminal.next", title: "Next tab", icon: ArrowRight, keys: "Ctrl+Shift+]", run: step(1) },
      { id: "terminal.previous", title: "Previous tab", icon: ArrowLeft, keys: "Ctrl+Shift+[", run: step(-1) },
    );
  }
  function uncover(): void {
    onReveal();
    flushSync(() => hideTranscript(session.id));
  }
  const onScreen = front ? screenCommands(session, front, panes, uncover) : [];
  useCommands("Terminal", [...launchers, ...tabCommands, ...onScreen, transcript]);

  return (
    <>
      <div className={clsx(bar.bar, covered && styles.covered)}>
        <Tabs
          terminals={terminals}
          front={front}
          isSetAside={session.status === "paused" || session.status === "completed"}
        />
        <Menu
          trigger={<IconButton icon={Plus} label="Start an agent or a shell" />}
          items={launchers.map(toMenuItem)}
        />
        <span className={bar.grow} />
        {props.tools}
        <Tooltip label={transcript.title} hint={<Keys keys={transcript.keys} />}>
          <button aria-pressed={covered} className={styles.transcript} onClick={toggleTranscript}>
            <MessagesSquare size={14} /> Transcript
          </button>
        </Tooltip>
        <Menu
          align="end"
          trigger={<IconButton icon={Ellipsis} label="Terminal actions" />}
          items={[
            ...[...onScreen, ...tabCommands.slice(0, 2)].map(toMenuItem),
            ...(front ? (["separator"] as const) : []),
            ...props.menuItems,
            "separator",
            { label: "Show or hide the review", icon: PanelRightClose, onSelect: () => onFold("review") },
            { label: "Hide the terminals", icon: PanelLeftClose, onSelect: () => onFold("terminals") },
          ]}
        />
      </div>
      {front && <HookNotice terminal={front} />}
      <div className={styles.body}>
        <div className={styles.body} inert={covered}>
          <Screen terminal={front} panes={panes} onUnsplit={() => toggleSplit(session, panes)} />

          {!front && <NoTerminals session={session} launchers={launchers} />}
        </div>
        {covered && props.drawTranscript(toggleTranscript)}
      </div>
      {front && !isLive(front) && <ExitNotice key={front.id} terminal={front} session={session} />}
      {props.children(front?.has_agent ? front : panes.main)}
    </>
  );
}

function NoTerminals({ session, launchers }: { session: Session; launchers: Launcher[] }): ReactElement {
  const paused = session.status === "paused";
  return (
    <div data-launcher className={styles.launcher}>
      {session.status === "completed" ? (
        <EmptyState
          icon={Check}
          title="This session is completed"
          actions={
            !session.has_lost_worktree && (
              <Button size="large" icon={RotateCcw} onClick={() => activateSession(session)}>
                Reopen
              </Button>
            )
          }
        >
          {session.has_lost_worktree
            ? "To carry on, start a new session in its project."
            : "Reopen it to carry on in the same folder."}
        </EmptyState>
      ) : (
        <EmptyState
          icon={paused ? Pause : SquareTerminal}
          title={paused ? "This session is paused" : "Nothing is running"}
          actions={launchers.map(({ id, label, icon, run }) => (
            <Button key={id} size="large" icon={icon} onClick={run}>
              {label}
            </Button>
          ))}
        >
          Start an agent here, and what it changes appears in the review.
        </EmptyState>
      )}
    </div>
  );
}

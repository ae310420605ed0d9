import {
  Bell,
  Bot,
  HardDrive,
  Keyboard,
  Palette,
  Paperclip,
  ShieldCheck,
  SquareTerminal,
  type LucideIcon,
} from "lucide-react";
import { useState, type ReactElement } from "react";
import { SHORTCUTS, useHome, useSessionList } from "../../data";
import { count } from "../../shared";
import { showFolder } from "../../shared/text";
import { KeyRow } from "./KeyRow";
import { ChoiceRow, SwitchRow, TextRow } from "./rows";
import styles from "./Settings.module.css";
import { slots } from "./slots";
import { StorageSections } from "./storage/StorageDialog";

export interface Section {
  title: string;
  icon: LucideIcon;
  /** What the palette finds it by. */
  detail: string;
  Content: () => ReactElement;
}

export const SECTIONS: [Section, ...Section[]] = [
  { title: "Appearance", icon: Palette, detail: "Theme and fonts", Content: Appearance },
  { title: "Shell and editor", icon: SquareTerminal, detail: "Scrollback, screen reader", Content: Programs },
  { title: "Agents", icon: Bot, detail: "Those found, and your own", Content: () => <slots.AgentList /> },
  { title: "Context", icon: Paperclip, detail: "Budget and embeddings", Content: Context },
  { title: "Storage", icon: HardDrive, detail: "How long turns are kept", Content: StorageSections },
  {
    title: "Protection",
    icon: ShieldCheck,
    detail: "The budget, and what each folder leaves out",
    Content: Protection,
  },
  { title: "Notifications", icon: Bell, detail: "On the desktop", Content: Notifications },
  { title: "Keys", icon: Keyboard, detail: "Change a shortcut", Content: Keys },
];

const THEMES = [
  { value: "system", label: "System" },
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
];

function Appearance(): ReactElement {
  return (
    <>
      <ChoiceRow name="theme" label="Theme" options={THEMES} />
      <TextRow name="window.font" label="Font" help="The name of an installed font." placeholder="Inter" />
      <TextRow
        name="terminal.font"
        label="Terminal font"
        help="It should have a fixed width."
        placeholder="JetBrains Mono"
      />
      <TextRow name="terminal.font_size" label="Terminal text size" unit="pixels" />
    </>
  );
}

function Programs(): ReactElement {
  return (
    <>
      <TextRow name="terminal.shell" label="Shell" help="What a new shell tab runs." placeholder="Your login shell" />
      <TextRow name="terminal.scrollback" label="Scrollback" help="The history that a terminal keeps." unit="lines" />
      <SwitchRow
        name="terminal.screen_reader"
        label="Let screen readers read terminals"
        help="New output is announced. It slows heavy output."
      />
      <TextRow
        name="editor.command"
        label="Editor"
        help="Such as `nvim`, or `code --goto {file}:{line}`."
        placeholder="$VISUAL or $EDITOR"
      />
      <TextRow
        name="engine.idle_minutes"
        label="Stop the idle engine after"
        help="Counted once no window is open and nothing runs."
        unit="minutes"
      />
    </>
  );
}

function Context(): ReactElement {
  return (
    <>
      <TextRow
        name="context.budget_tokens"
        label="Budget for one message"
        help="Skills, comments, revert notes and summaries share it."
        unit="tokens"
      />
      <TextRow
        name="embeddings.url"
        label="Embeddings address"
        help="An OpenAI-compatible server that ranks skills by meaning. Your messages go there as you write them."
        placeholder="None: rank by words"
      />
      <TextRow name="embeddings.model" label="Embeddings model" placeholder="As the server spells it" />
    </>
  );
}

function Protection(): ReactElement {
  return (
    <>
      <p className={styles.lead}>
        Tracked files are always protected, and so are others up to 100 MiB that git does not ignore. The rest shares a
        budget in each folder.
      </p>
      <TextRow
        name="protection.max_mb"
        label="Budget in size"
        help="The smallest files and folders come first."
        unit="MiB"
      />
      <TextRow name="protection.max_files" label="Budget in files" unit="files" />
      <Folders />
    </>
  );
}

function Folders(): ReactElement {
  const home = useHome();
  const open = useSessionList().filter(({ status }) => status !== "completed");
  const folders = [...new Map(open.map((session) => [session.workspace, session])).values()];
  const [chosen, setChosen] = useState<string>();
  const shown = chosen ?? folders[0]?.workspace;
  return (
    <>
      {folders.map((session) => (
        <details key={session.workspace} className={styles.folder} open={session.workspace === shown}>
          <summary
            onClick={(event) => {
              event.preventDefault();
              setChosen(session.workspace === shown ? "" : session.workspace);
            }}
          >
            <b>{showFolder(session.workspace, home)}</b> {count(session.protection.files, "file")} protected
          </summary>
          {/* One at a time, since it measures the folder. */}
          {session.workspace === shown && <slots.UnprotectedFiles session={session} />}
        </details>
      ))}
    </>
  );
}

function Notifications(): ReactElement {
  return (
    <>
      <p className={styles.lead}>Your desktop shows these for sessions that are out of sight.</p>
      <SwitchRow name="notifications.needs_you" label="When an agent needs you" />
      <SwitchRow name="notifications.finished" label="When an agent finishes" />
    </>
  );
}

function Keys(): ReactElement {
  return (
    <div className={styles.dense}>
      <p className={styles.lead}>
        Choose a shortcut, then press its new keys. Backspace turns it off, and Escape keeps it.
      </p>
      {SHORTCUTS.map(({ setting, title }) => (
        <KeyRow key={setting} name={setting} label={title} />
      ))}
    </div>
  );
}

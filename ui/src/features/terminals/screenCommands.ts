import { ArrowLeftRight, ClipboardPaste, Columns2, Copy, Link, Search } from "lucide-react";
import { bringToFront, startFinding } from "../../data";
import type { Session, Terminal } from "../../host";
import { isMac, type Command } from "../../shared";
import { chooseLink } from "./LinksDialog";
import { SPLIT_KEYS, toggleSplit, type Panes } from "./split";
import { KEYS } from "./TerminalView";
import { frontView } from "./views";

/** What can be done with the screen of the terminal in front. `reveal` uncovers it. */
export function screenCommands(session: Session, front: Terminal, panes: Panes, reveal: () => void): Command[] {
  const other = panes.side === front ? panes.main : panes.side;
  const commands: Command[] = [
    // A text field has its own use for these keys, and on a Mac the review has one for Cmd+F.
    { id: "terminal.copy", title: "Copy", icon: Copy, keys: KEYS.copy, local: true, run: () => frontView()?.copy() },
    {
      id: "terminal.paste",
      title: "Paste",
      icon: ClipboardPaste,
      keys: KEYS.paste,
      local: true,
      run: () => frontView()?.paste(),
    },
    {
      id: "terminal.find",
      title: "Find in the terminal",
      icon: Search,
      keys: KEYS.find,
      local: isMac(),
      run: () => startFinding(front.id),
    },
    { id: "terminal.link", title: "Open a link on the screen", icon: Link, run: chooseLink },
    {
      id: "terminal.split",
      title: other ? "Show one terminal" : "Split with a shell",
      icon: Columns2,
      keys: SPLIT_KEYS,
      run: () => toggleSplit(session, panes),
    },
  ];
  if (other) {
    commands.push({
      id: "terminal.other",
      title: "Go to the other pane",
      icon: ArrowLeftRight,
      run: () => bringToFront(other),
    });
  }
  return commands.map((command) => ({
    ...command,
    run() {
      reveal();
      command.run();
    },
  }));
}

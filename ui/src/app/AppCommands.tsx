import {
  ArchiveRestore,
  BookOpen,
  Bot,
  HardDrive,
  History,
  House,
  Keyboard,
  LogOut,
  Monitor,
  Moon,
  Play,
  Plus,
  Search,
  Sun,
  TextSearch,
} from "lucide-react";
import { useEffect } from "react";
import { selectSession, setTheme } from "../data";
import { followFinishes } from "../features/git/finish/reports";
import { followLeftWorktrees } from "../features/git/WorktreesDialog";
import { openCapabilities } from "../features/messages/capabilities/CapabilitiesDialog";
import { openSearch } from "../features/search/SearchDialog";
import { openStorage } from "../features/settings/storage/StorageDialog";
import { newSession, startDemo } from "../features/start/actions";
import { openAgents } from "../features/start/agents/AgentsDialog";
import { openModelSetup } from "../features/start/agents/ModelSetup";
import { followHeldTasks } from "../features/start/heldTasks";
import { useCommands } from "../shared";
import { openRemoved } from "./LazyWorkbench";
import { openPalette, PALETTE } from "./Palette";
import { askToQuit } from "./Quit";
import { openShortcuts } from "./Shortcuts";

/** The commands that need no session. */
export function AppCommands(): null {
  useEffect(() => {
    const stops = [followLeftWorktrees(), followHeldTasks(), followFinishes()];
    return () => stops.forEach((stop) => stop());
  }, []);

  useCommands("Belay", [
    { id: PALETTE, title: "Search commands", icon: Search, keys: "Ctrl+Shift+P", run: openPalette },
    {
      id: "search",
      title: "Search all sessions",
      detail: "Titles, messages and changed paths",
      icon: TextSearch,
      keys: "Ctrl+Shift+F",
      run: () => openSearch(),
    },
    {
      id: "session.new",
      title: "New session",
      detail: "Open a folder",
      icon: Plus,
      keys: "Ctrl+Shift+N",
      run: () => newSession(),
    },
    { id: "agents", title: "Show the agents", detail: "Add one, or check again", icon: Bot, run: openAgents },
    { id: "builtin.model", title: "Set the built-in agent’s model", icon: Bot, run: () => openModelSetup() },
    {
      id: "capabilities",
      title: "Show the capabilities",
      detail: "Skills and tools",
      icon: BookOpen,
      run: () => openCapabilities(),
    },
    {
      id: "capabilities.loaded",
      title: "Show what is loaded, and why",
      icon: History,
      run: () => openCapabilities("loaded"),
    },
    {
      id: "storage",
      title: "Show the storage",
      detail: "Clean up, limits, health checks",
      icon: HardDrive,
      run: openStorage,
    },
    {
      id: "removed",
      title: "Recently removed",
      detail: "Get a deleted or replaced file back",
      icon: ArchiveRestore,
      run: openRemoved,
    },
    { id: "demo", title: "Try the demo", icon: Play, run: () => void startDemo() },
    { id: "start", title: "Go to the start screen", icon: House, run: () => selectSession(null) },
    { id: "theme.light", title: "Use the light theme", icon: Sun, run: () => setTheme("light") },
    { id: "theme.dark", title: "Use the dark theme", icon: Moon, run: () => setTheme("dark") },
    { id: "theme.system", title: "Follow the system’s theme", icon: Monitor, run: () => setTheme("system") },
    { id: "shortcuts", title: "Show the keyboard shortcuts", icon: Keyboard, keys: "Ctrl+Shift+H", run: openShortcuts },
    { id: "quit", title: "Quit", icon: LogOut, keys: "Ctrl+Shift+Q", run: askToQuit },
  ]);
  return null;
}

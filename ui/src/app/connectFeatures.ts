import { navigation } from "../data";
import { LatestCheck } from "../features/checks/LatestCheck";
import { ProjectCommands } from "../features/checks/ProjectCommands";
import { slots as git } from "../features/git/slots";
import { openWorktrees } from "../features/git/WorktreesDialog";
import { openCapabilities } from "../features/messages/capabilities/CapabilitiesDialog";
import { locateFolder } from "../features/protection/MissingFolder";
import { UnprotectedFiles } from "../features/protection/ProtectionDialog";
import { useProtectionStep } from "../features/protection/ProtectionStep";
import { openSandbox } from "../features/sandbox/SandboxDialog";
import { slots as sessions } from "../features/sessions/slots";
import { openSettings } from "../features/settings/SettingsDialog";
import { slots as settings } from "../features/settings/slots";
import { openStorage } from "../features/settings/storage/StorageDialog";
import { newSession } from "../features/start/actions";
import { AgentList } from "../features/start/agents/AgentList";
import { openAgents } from "../features/start/agents/AgentsDialog";
import { openHandOver } from "../features/start/HandOverDialog";
import { slots as start } from "../features/start/slots";
import { openExport } from "../features/transcript/ExportDialog";
import { fillSlots } from "../shared";
import { openRemoved, withLazyParts } from "./LazyWorkbench";

/** Fills the slots of the features that the first screen has. lazyParts.ts fills the others'. */
export function connectFeatures(): void {
  fillSlots(navigation, {
    focusReview: () => withLazyParts((parts) => parts.focusReview()),
    focusTerminal: () => withLazyParts((parts) => parts.focusTerminal()),
    showFile: (...place) => withLazyParts((parts) => parts.showFile(...place)),
    showPast: (...place) => withLazyParts((parts) => parts.showPast(...place)),
  });
  fillSlots(git, { LatestCheck, showNotes: (...notes) => withLazyParts((parts) => parts.showNotes(...notes)) });
  fillSlots(sessions, {
    locateFolder,
    newSession,
    openAgents,
    openCapabilities,
    openExport,
    openHandOver,
    openSandbox,
    openSettings,
    openStorage,
    openWorktrees,
  });
  fillSlots(settings, { AgentList, UnprotectedFiles });
  fillSlots(start, { openRemoved, openWorktrees, ProjectCommands, useProtectionStep });
}

import { Bot, ChevronsRight, SlidersHorizontal, SquareTerminal } from "lucide-react";
import { BUILTIN, isLive, restartTerminal, resumeTerminal, startTerminal, useRunnableAgents } from "../../data";
import { call, type Launch, type Session, type Terminal } from "../../host";
import { confirmFirst, toastError, type Command } from "../../shared";
import { AskDialog } from "../../shared/AskDialog";
import { closeModal, openModal } from "../../shared/modal";
import { showText } from "../../shared/text";
import { slots } from "./slots";

/** `label` is its short name, for a menu or a button. */
export type Launcher = Command & { label: string };

/** Everything that can be started in a session. */
export function useLaunchers(session: Session, beforeStart: () => void): Launcher[] {
  function start(launch: Launch): Promise<void> {
    beforeStart();
    return startTerminal(session.id, launch);
  }
  function askForCommand(): void {
    openModal(
      <AskDialog
        mono
        title="Run a command as an agent"
        description="What it changes is recorded in turns, like any agent’s work."
        label="Command"
        placeholder="As you would type it in your shell"
        action="Run"
        onSubmit={(line) => start({ type: "command_line", line })}
        onClose={closeModal}
      />,
    );
  }
  const agents = useRunnableAgents();
  const withOptions = {
    id: "start.options",
    label: "Agent with options…",
    title: "Start an agent with a prompt or arguments",
    icon: SlidersHorizontal,
    run: () => openModal(<slots.StartAgent onStart={start} />),
  };
  const setUp = {
    id: "start.builtin",
    label: "Belay agent…",
    title: "Set a model and start the built-in agent",
    icon: Bot,
    run: () => slots.openModelSetup(() => void start({ type: "agent", name: BUILTIN, prompt: null }).catch(toastError)),
  };
  return [
    ...agents.map(({ name, title }) => ({
      id: `start.agent.${name}`,
      label: showText(title),
      title: `Start ${showText(title)}`,
      icon: Bot,
      run: () => void start({ type: "agent", name, prompt: null }).catch(toastError),
    })),
    agents.length > 0 ? withOptions : setUp,
    {
      id: "start.command",
      label: "Any command…",
      title: "Run a command as an agent",
      icon: ChevronsRight,
      run: askForCommand,
    },
    {
      id: "start.shell",
      label: "Shell",
      title: "New shell",
      icon: SquareTerminal,
      keys: "Ctrl+Shift+T",
      run: () => void start({ type: "shell" }).catch(toastError),
    },
  ];
}

export function startAgain(terminal: Terminal): Promise<void> {
  return restartTerminal(terminal).catch(toastError);
}

export function resume(terminal: Terminal): Promise<void> {
  return resumeTerminal(terminal).catch(toastError);
}

export function stop(terminal: Terminal): void {
  confirmEnding(terminal, "Stop", () => void call("stop_terminal", { terminal: terminal.id }).catch(toastError));
}

export function close(terminal: Terminal): void {
  const run = (): void => void call("close_terminal", { terminal: terminal.id }).catch(toastError);
  if (isLive(terminal)) confirmEnding(terminal, "Close", run);
  else run();
}

function confirmEnding(terminal: Terminal, action: string, run: () => void): void {
  const text = "This ends it and everything it started. What it changed stays in your folder, and in the review.";
  confirmFirst({ title: `${action} ${showText(terminal.title)}?`, text, action, run });
}

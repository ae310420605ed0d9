import { Bot, ChevronsRight, Folder, FolderOpen, SquareTerminal } from "lucide-react";
import { useEffect, useRef, useState, type ReactElement } from "react";
import {
  BUILTIN,
  prependDraft,
  refreshSessions,
  selectSession,
  startFirstTask,
  updateSession,
  useHome,
  useRunnableAgents,
  useSavedState,
  useSessions,
} from "../../data";
import { call, toEngineError, type OsText, type Session } from "../../host";
import { pickFolder } from "../../host/desktop";
import {
  Button,
  Dialog,
  ErrorWithOutput,
  Form,
  Labelled,
  submitOnEnter,
  TextField,
  toastError,
  useAction,
} from "../../shared";
import form from "../../shared/Form.module.css";
import { closeModal } from "../../shared/modal";
import { baseName, showFolder, showPath, showText } from "../../shared/text";
import { ModelOffer } from "./agents/ModelCard";
import { AgentOptions, RadioCards } from "./fields";
import { FirstSnapshot } from "./FirstSnapshot";
import styles from "./NewSession.module.css";
import { COMMAND, launchFor, SHELL, titleFor } from "./plan";
import { slots } from "./slots";
import { useWorkLocation, WorkLocationFields } from "./WorkLocation";

export function NewSession({ folder: proposed }: { folder: OsText | null }): ReactElement {
  const home = useHome();
  const recent = useSessions((state) => state.listing?.recent_folders)?.slice(0, 4) ?? [];
  const agents = useRunnableAgents();
  // A folder that was picked is kept apart from the text, which may not spell its name exactly.
  const [picked, setPicked] = useState(proposed);
  const [typed, setTyped] = useState("");
  const [chosen, setChosen] = useState(() => useSavedState.getState().program);
  const [line, setLine] = useState("");
  const [extra, setExtra] = useState("");
  const [task, setTask] = useState("");
  const { run, busy, error, setError } = useAction();
  // If only the program failed to start, another try uses the same session.
  const [created, setCreated] = useState<Session>();
  const cancelled = useRef(false);
  const { step, mayStart } = slots.useProtectionStep();
  const commandField = useRef<HTMLInputElement>(null);

  const programs = [
    ...agents.map(({ name, title }) => ({ value: name, label: showText(title), icon: Bot })),
    { value: COMMAND, label: "Any command", icon: ChevronsRight },
    { value: SHELL, label: "Shell", icon: SquareTerminal },
  ];
  const program = programs.some(({ value }) => value === chosen) ? chosen : (agents[0]?.name ?? COMMAND);
  const agent = agents.find(({ name }) => name === program);
  // Only a known agent can be given a first prompt.
  const keepsTask = !agent && task.trim() !== (titleFor(task) ?? "");
  const folder = picked ?? typed.trim();
  const place = useWorkLocation(folder, home);
  const ready = !busy && folder !== "" && (program !== COMMAND || line.trim() !== "");

  useEffect(() => setError(undefined), [setError, folder, chosen, line, extra]);

  async function create(): Promise<Session> {
    const { sandbox, worktree, base } = place;
    if (created) {
      await updateSession(created.id, { sandbox });
      return created;
    }
    const session = { folder, title: titleFor(task), sandbox };
    return worktree
      ? call("create_in_worktree", { session, base: base.trim() || null, env: null })
      : call("create_session", session);
  }

  async function start(): Promise<void> {
    const session = await create();
    setCreated(session);
    const goOn = !cancelled.current && (program === SHELL || (await mayStart(session)));
    if (!goOn || cancelled.current) {
      setCreated(undefined);
      return void (await call("discard_session", { session: session.id, made_worktree: place.worktree }));
    }
    await refreshSessions();
    selectSession(session.id);
    if (keepsTask) prependDraft(session.id, task.trim());
    await startFirstTask(session.id, launchFor(program, agent ? extra : line, task));
    useSavedState.setState({ program, sandbox: place.sandbox });
    if (!cancelled.current) closeModal();
  }

  function submit(): void {
    if (!ready) return;
    cancelled.current = false;
    run(() => start().catch((thrown: unknown) => toEngineError(thrown).code === "cancelled" || Promise.reject(thrown)));
  }

  /** While the snapshot is being taken this stops it and keeps the form; otherwise it closes the dialog. */
  function cancel(): void {
    const opening = busy && !created && !cancelled.current;
    cancelled.current = true;
    if (opening) call("cancel_opening", { folder }).catch(toastError);
    else closeModal();
  }

  if (step) return step;
  const folderFixed = busy || created !== undefined;
  return (
    <Dialog
      title="New session"
      about="a new session"
      width={580}
      onClose={cancel}
      actions={[
        <div className={styles.progress}>{busy && !created && <FirstSnapshot folder={folder} />}</div>,
        { label: "Cancel", onClick: cancel },
        { label: "Start", variant: "primary", form: "new-session", keys: "Enter", disabled: !ready },
      ]}
    >
      <Form id="new-session" onSubmit={submit}>
        <Labelled id="new-folder" label="Folder">
          <div className={styles.row}>
            <TextField
              mono
              id="new-folder"
              autoFocus={proposed === null}
              placeholder="~/code/my-project"
              readOnly={folderFixed}
              value={picked === null ? typed : showFolder(picked, home)}
              onChange={(text) => {
                setPicked(null);
                setTyped(text);
              }}
            />
            <Button
              size="large"
              icon={FolderOpen}
              disabled={folderFixed}
              onClick={() => void pickFolder().then((path) => path !== null && setPicked(path), toastError)}
            >
              Browse…
            </Button>
          </div>
          {recent.length > 0 && (
            <div role="group" aria-label="Recent folders" className={styles.recent}>
              {recent.map((path) => (
                <Button
                  key={path}
                  variant="quiet"
                  icon={Folder}
                  title={showFolder(path, home)}
                  disabled={folderFixed}
                  onClick={() => setPicked(path)}
                >
                  <span>{showPath(baseName(path))}</span>
                </Button>
              ))}
            </div>
          )}
        </Labelled>
        <Labelled label="Run">
          <RadioCards
            options={programs}
            chosen={program}
            onChoose={setChosen}
            onPointAt={(value) => value === COMMAND && setTimeout(() => commandField.current?.focus())}
          />
          {program === COMMAND && (
            <TextField
              mono
              ref={commandField}
              aria-label="Command"
              autoFocus={proposed !== null && line === ""}
              placeholder="As you would type it in your shell"
              value={line}
              onChange={setLine}
            />
          )}
          {program === SHELL && <p className={styles.note}>What you do in a shell is listed as outside any turn.</p>}
          <ModelOffer onSaved={() => setChosen(BUILTIN)} />
        </Labelled>
        <Labelled id="new-task" label="Task" isOptional>
          <textarea
            id="new-task"
            rows={agent || keepsTask ? 3 : 1}
            autoFocus={proposed !== null && program !== COMMAND}
            className={form.text}
            placeholder={agent ? "The agent’s first prompt. It names the session too." : "A name for the session"}
            value={task}
            onChange={(event) => setTask(event.target.value)}
            onKeyDown={submitOnEnter}
          />
          {keepsTask && (
            <p className={styles.note}>
              The first line names the session. The whole task waits in the message box, for you to send to an agent.
            </p>
          )}
        </Labelled>
        <WorkLocationFields folder={folder} place={place} fixed={folderFixed} />
        {agent && <AgentOptions agent={agent} value={extra} onChange={setExtra} />}
        {error !== undefined && <ErrorWithOutput error={error} />}
      </Form>
    </Dialog>
  );
}

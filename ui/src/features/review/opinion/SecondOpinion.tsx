import { MessagesSquare } from "lucide-react";
import { useEffect, useState, type ReactElement } from "react";
import {
  bringToFront,
  BUILTIN,
  hideTranscript,
  isLive,
  refreshAgents,
  refreshSessions,
  revealColumn,
  useOpenComments,
  useRunnableAgents,
  useTerminals,
} from "../../../data";
import { call, type Session, type SessionId, type Terminal } from "../../../host";
import {
  Button,
  Choice,
  count,
  Dialog,
  ErrorNotice,
  Form,
  IconButton,
  Labelled,
  Notice,
  Spinner,
  TextField,
  toastError,
  useAction,
} from "../../../shared";
import { closeModal, openModal } from "../../../shared/modal";
import { showText } from "../../../shared/text";
import { goToToday } from "../navigate/places";
import { useReview, useSessionReview } from "../state/context";

export function reviewersOf(session: Session | undefined): Terminal[] {
  return session?.terminals.filter(({ is_reviewer }) => is_reviewer) ?? [];
}

/** Its copy of the project goes with it, and its comments stay. */
export function stopReviewer({ id }: Terminal): void {
  call("close_terminal", { terminal: id }).catch(toastError);
}

export function askSecondOpinion(session: SessionId): void {
  openModal(<Ask session={session} />);
}

export function SecondOpinionButton({ isShort }: { isShort?: boolean }): ReactElement {
  const { session } = useSessionReview().model;
  const disabled = useReview(({ byPath }) => byPath.size === 0);
  const onClick = (): void => askSecondOpinion(session);
  return isShort ? (
    <IconButton icon={MessagesSquare} label="Second opinion" {...{ disabled, onClick }} />
  ) : (
    <Button {...{ disabled, onClick }}>Second opinion</Button>
  );
}

function Ask({ session }: { session: SessionId }): ReactElement {
  const agents = useRunnableAgents().filter(({ name }) => name !== BUILTIN);
  // One may have been installed since the window opened.
  useEffect(() => void refreshAgents(), []);
  const [chosen, setChosen] = useState<string>();
  const [request, setRequest] = useState("");
  const { run, busy, error } = useAction();
  const agent = agents.find(({ name }) => name === chosen) ?? agents[0];

  async function start(agent: string): Promise<void> {
    const { size } = useTerminals.getState();
    await call("ask_second_opinion", { session, agent, request: request.trim() || null, env: null, size });
    await refreshSessions();
    closeModal();
  }
  return (
    <Dialog
      title="Second opinion"
      description="An agent reads the pending change in a scratch copy, and leaves comments for you to pass on or dismiss. It uses its own account and model."
      width={520}
      actions={[
        busy && <Spinner label="Copying the project" />,
        { label: "Cancel", onClick: closeModal },
        { label: "Start", variant: "primary", form: "opinion", keys: "Enter", disabled: busy || !agent },
      ]}
    >
      <Form id="opinion" onSubmit={() => agent && !busy && run(() => start(agent.name))}>
        {!agent && (
          <Notice boxed>No agent is installed. “Show the agents”, in the palette, says how to get one.</Notice>
        )}
        <div role="radiogroup" aria-label="Agent" hidden={!agent}>
          {agents.map(({ name, title }) => (
            <Choice key={name} group="reviewer" checked={name === agent?.name} onChange={() => setChosen(name)}>
              {showText(title)}
            </Choice>
          ))}
        </div>
        <Labelled id="opinion-request" label="What to look for" isOptional>
          <TextField autoFocus id="opinion-request" value={request} onChange={setRequest} />
        </Labelled>
        {error !== undefined && <ErrorNotice error={error} />}
      </Form>
    </Dialog>
  );
}

/** How each second opinion is getting on. */
export function Reviewers({ session }: { session: Session }): ReactElement {
  return (
    <>
      {reviewersOf(session).map((terminal) => (
        <Reviewer key={terminal.id} terminal={terminal} />
      ))}
    </>
  );
}

function Reviewer({ terminal }: { terminal: Terminal }): ReactElement {
  const review = useSessionReview();
  const held = useOpenComments(terminal.session).filter(({ is_held }) => is_held);
  const [next, setNext] = useState(0);
  const showComment = (): void => {
    const { path, line } = held[next % held.length]?.anchor ?? {};
    if (path) goToToday(review, { path, side: "new", line: line ?? 1 });
    setNext(next + 1);
  };
  const showTerminal = (): void => {
    revealColumn("terminals");
    hideTranscript(terminal.session);
    bringToFront(terminal);
  };
  const isDone = !isLive(terminal) || terminal.activity === "idle";
  const actions = (
    <>
      {held.length > 0 && <Button onClick={showComment}>Next comment</Button>}
      <Button onClick={showTerminal}>Its terminal</Button>
      <Button onClick={() => stopReviewer(terminal)}>{isDone ? "Close" : "Stop"}</Button>
    </>
  );
  return (
    <Notice icon={MessagesSquare} tone={terminal.activity === "needs-you" ? "warning" : undefined} actions={actions}>
      <span>
        {showText(terminal.title)} {describe(terminal)}.{" "}
        {held.length > 0 ? `${count(held.length, "comment waits", "comments wait")} for you.` : "No comment waits."}
        {!terminal.is_confined && isLive(terminal) && " It is not sandboxed."}
      </span>
    </Notice>
  );
}

function describe({ activity, exit }: Terminal): string {
  if (activity === "exited") return exit ? `failed, with status ${exit}` : "has ended";
  if (activity === "needs-you") return "is asking something in its terminal";
  if (activity === "idle") return "is idle";
  return activity === "working" ? "is reading the change" : "is quiet, and may be done or asking";
}

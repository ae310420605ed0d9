import { Bot, ChevronDown } from "lucide-react";
import { useCallback, useState, type ReactElement } from "react";
import { openAgents } from "../agents/AgentsDialog";
import { useRunnableAgents } from "../agents/store";
import { call, showText, type Session } from "../engine";
import { select } from "../sessions/store";
import { Button, Dialog, ErrorNotice, Menu, Notice, Spinner } from "../shared";
import { reveal } from "../shared/columns";
import form from "../shared/Form.module.css";
import { closeModal, openModal } from "../shared/modal";
import { useAnswer } from "../shared/useAnswer";
import { useUnsaved } from "../shared/useUnsaved";
import { startTerminal } from "../terminals/store";
import styles from "./Dialogs.module.css";
import { hideTranscript } from "./store";

export function openHandOver(session: Session): void {
  openModal(<HandOverDialog session={session} />);
}

function HandOverDialog({ session: { id: session, terminals } }: { session: Session }): ReactElement {
  const brief = useAnswer(useCallback(() => call("get_brief", { session }), [session]));
  // It outlasts Escape, even if the agent has given the brief more to say by then.
  const [edited, setEdited] = useUnsaved(`brief ${session}`);
  const [chosen, setChosen] = useState<string>();
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<unknown>();
  const agents = useRunnableAgents();
  const unused = agents.find(({ name }) => terminals.every(({ title }) => title !== name));
  const agent = agents.find(({ name }) => name === chosen) ?? unused ?? agents[0];
  const atWork = terminals.find(({ has_agent, activity }) => has_agent && activity === "working");
  const prompt = edited ?? brief.value ?? "";
  const ready = !busy && prompt.trim() !== "";

  function finish(): void {
    setEdited(undefined);
    closeModal();
  }

  function start(): void {
    if (!agent || !ready) return;
    setBusy(true);
    startTerminal(session, { type: "agent", name: agent.name, prompt })
      .then(() => {
        finish();
        select(session);
        hideTranscript(session);
        reveal("terminals");
      }, setFailure)
      .finally(() => setBusy(false));
  }

  return (
    <Dialog
      title="Hand over to another agent"
      description="It starts in a new tab of this session, with this brief as its first prompt. Change the brief as you like."
      width={680}
      onClose={closeModal}
      actions={
        <>
          {(busy || brief.waiting) && <Spinner />}
          <Button size="large" onClick={finish}>
            Cancel
          </Button>
          <Button size="large" variant="primary" keys="Ctrl+Enter" disabled={!agent || !ready} onClick={start}>
            Hand over
          </Button>
        </>
      }
    >
      <div
        className={form.form}
        onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && start()}
      >
        {agent ? (
          <div className={styles.line}>
            <span>To</span>
            <Menu
              trigger={
                <Button size="large" icon={Bot}>
                  {showText(agent.title)} <ChevronDown size={13} />
                </Button>
              }
              items={agents.map(({ name, title }) => ({
                label: showText(title),
                checked: name === agent.name,
                onSelect: () => setChosen(name),
              }))}
            />
          </div>
        ) : (
          <Notice boxed tone="warning" actions={<Button onClick={openAgents}>Show the agents</Button>}>
            Belay has found no agent to hand over to.
          </Notice>
        )}
        {atWork && (
          <Notice boxed tone="warning">
            <span>{showText(atWork.title)} is still working, and goes on until you stop it.</span>
          </Notice>
        )}
        <textarea
          autoFocus
          aria-label="Brief"
          spellCheck={false}
          readOnly={brief.waiting}
          placeholder={brief.waiting ? "Writing the brief…" : "What the next agent should know"}
          className={styles.text}
          value={prompt}
          onChange={(event) => setEdited(event.target.value)}
        />
        {(failure ?? brief.error) !== undefined && <ErrorNotice error={failure ?? brief.error} />}
      </div>
    </Dialog>
  );
}

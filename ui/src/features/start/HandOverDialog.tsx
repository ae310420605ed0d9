import { Bot, ChevronDown } from "lucide-react";
import { useState, type ReactElement } from "react";
import {
  hideTranscript,
  revealColumn,
  selectSession,
  startTerminal,
  useEngineQuery,
  useRunnableAgents,
} from "../../data";
import type { Session } from "../../host";
import {
  Button,
  Dialog,
  ErrorNotice,
  Menu,
  Notice,
  Spinner,
  useAction,
  useUnsavedText,
  WarningCard,
} from "../../shared";
import form from "../../shared/Form.module.css";
import { closeModal, openModal } from "../../shared/modal";
import { showText } from "../../shared/text";
import styles from "../../shared/TextDialog.module.css";
import { openAgents } from "./agents/AgentsDialog";

export function openHandOver(session: Session): void {
  openModal(<HandOverDialog session={session} />);
}

function HandOverDialog({ session: { id: session, terminals } }: { session: Session }): ReactElement {
  const brief = useEngineQuery("get_brief", { session });
  // It outlasts Escape, even if the agent has given the brief more to say by then.
  const [edited, setEdited] = useUnsavedText(`brief ${session}`);
  const [chosen, setChosen] = useState<string>();
  const { run, busy, error: failure } = useAction();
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
    run(async () => {
      await startTerminal(session, { type: "agent", name: agent.name, prompt });
      finish();
      selectSession(session);
      hideTranscript(session);
      revealColumn("terminals");
    });
  }

  return (
    <Dialog
      title="Hand over to another agent"
      description="It starts in a new tab of this session, with this brief as its first prompt. Change the brief as you like."
      width={680}
      actions={[
        (busy || brief.isFetching) && <Spinner />,
        { label: "Cancel", onClick: finish },
        { label: "Hand over", variant: "primary", keys: "Ctrl+Enter", disabled: !agent || !ready, onClick: start },
      ]}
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
          <WarningCard>
            <span>{showText(atWork.title)} is still working, and goes on until you stop it.</span>
          </WarningCard>
        )}
        <textarea
          autoFocus
          aria-label="Brief"
          spellCheck={false}
          readOnly={brief.isFetching}
          placeholder={brief.isFetching ? "Writing the brief…" : "What the next agent should know"}
          className={styles.text}
          value={prompt}
          onChange={(event) => setEdited(event.target.value)}
        />
        {(failure ?? brief.error) !== undefined && <ErrorNotice error={failure ?? brief.error} />}
      </div>
    </Dialog>
  );
}

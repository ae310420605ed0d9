import { Bot } from "lucide-react";
import { useState, type ReactElement, type SyntheticEvent } from "react";
import { useRunnableAgents } from "../../data/agents";
import { useSavedState } from "../../data/savedState";
import type { Launch } from "../../host";
import { Button, Dialog, ErrorNotice, showText, Spinner } from "../../shared";
import form from "../../shared/Form.module.css";
import { closeModal } from "../../shared/modal";
import { AgentOptions, RadioCards, submitOnEnter } from "./fields";
import styles from "./NewSession.module.css";
import { launchFor } from "./plan";

/** Starts an agent in a session that exists, with a first prompt and extra arguments. */
export function StartAgent({ onStart }: { onStart: (launch: Launch) => Promise<void> }): ReactElement {
  const agents = useRunnableAgents();
  const [chosen, setChosen] = useState(() => useSavedState.getState().program);
  const [prompt, setPrompt] = useState("");
  const [extra, setExtra] = useState("");
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();
  const agent = agents.find(({ name }) => name === chosen) ?? agents[0];

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (busy || !agent) return;
    setBusy(true);
    setError(undefined);
    onStart(launchFor(agent.name, extra, prompt))
      .then(closeModal, setError)
      .finally(() => setBusy(false));
  }

  return (
    <Dialog
      title="Start an agent"
      width={580}
      onClose={closeModal}
      actions={
        <>
          {busy && <Spinner />}
          <Button size="large" onClick={closeModal}>
            Cancel
          </Button>
          <Button
            size="large"
            variant="primary"
            type="submit"
            form="start-agent"
            keys="Enter"
            disabled={busy || !agent}
          >
            Start
          </Button>
        </>
      }
    >
      <form id="start-agent" className={form.form} onSubmit={submit}>
        <RadioCards
          programs={agents.map(({ name, title }) => ({ value: name, label: showText(title), icon: Bot }))}
          chosen={agent?.name ?? ""}
          onChoose={setChosen}
        />
        <div className={styles.field}>
          <label htmlFor="first-prompt">
            First prompt <span className={styles.note}>optional</span>
          </label>
          <textarea
            autoFocus
            id="first-prompt"
            rows={3}
            className={form.text}
            value={prompt}
            onChange={(event) => setPrompt(event.target.value)}
            onKeyDown={submitOnEnter}
          />
        </div>
        {agent && <AgentOptions agent={agent} value={extra} onChange={setExtra} />}
        {error !== undefined && <ErrorNotice error={error} />}
      </form>
    </Dialog>
  );
}

import { Bot } from "lucide-react";
import { useState, type ReactElement } from "react";
import { useRunnableAgents, useSavedState } from "../../data";
import type { Launch } from "../../host";
import { Dialog, ErrorNotice, Form, Labelled, Spinner, submitOnEnter, useAction } from "../../shared";
import form from "../../shared/Form.module.css";
import { closeModal } from "../../shared/modal";
import { showText } from "../../shared/text";
import { AgentOptions, RadioCards } from "./fields";
import { launchFor } from "./plan";

/** Starts an agent in a session that exists, with a first prompt and extra arguments. */
export function StartAgent({ onStart }: { onStart: (launch: Launch) => Promise<void> }): ReactElement {
  const agents = useRunnableAgents();
  const [chosen, setChosen] = useState(() => useSavedState.getState().program);
  const [prompt, setPrompt] = useState("");
  const [extra, setExtra] = useState("");
  const { run, busy, error } = useAction();
  const agent = agents.find(({ name }) => name === chosen) ?? agents[0];

  function submit(): void {
    if (agent) run(() => onStart(launchFor(agent.name, extra, prompt)).then(closeModal));
  }

  return (
    <Dialog
      title="Start an agent"
      width={580}
      actions={[
        busy && <Spinner />,
        { label: "Cancel", onClick: closeModal },
        { label: "Start", variant: "primary", form: "start-agent", keys: "Enter", disabled: busy || !agent },
      ]}
    >
      <Form id="start-agent" onSubmit={submit}>
        <RadioCards
          options={agents.map(({ name, title }) => ({ value: name, label: showText(title), icon: Bot }))}
          chosen={agent?.name ?? ""}
          onChoose={setChosen}
        />
        <Labelled id="first-prompt" label="First prompt" isOptional>
          <textarea
            autoFocus
            id="first-prompt"
            rows={3}
            className={form.text}
            value={prompt}
            onChange={(event) => setPrompt(event.target.value)}
            onKeyDown={submitOnEnter}
          />
        </Labelled>
        {agent && <AgentOptions agent={agent} value={extra} onChange={setExtra} />}
        {error !== undefined && <ErrorNotice error={error} />}
      </Form>
    </Dialog>
  );
}

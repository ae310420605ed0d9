import { Bot } from "lucide-react";
import { useState, type ReactElement } from "react";
import { useEngineQuery, useRunnableAgents } from "../../../data";
import { Button } from "../../../shared";
import { showText } from "../../../shared/text";
import styles from "./Model.module.css";
import { ModelSetup } from "./ModelSetup";

/** Says which model the built-in agent uses, or offers to set one. */
export function ModelCard({ onSaved }: { onSaved?: () => void }): ReactElement {
  const choice = useEngineQuery("get_builtin_setup", {}).value?.choice;
  const [editing, setEditing] = useState(false);
  const providers = choice?.provider === "anthropic" ? "Anthropic" : "OpenAI";
  return (
    <div role="group" aria-label="Belay agent" className={styles.card}>
      <Bot size={16} />
      <p>
        <b>Belay agent</b>
        <span>
          {choice
            ? showText(`Built in. It uses ${choice.model} at ${choice.base_url ?? providers}.`)
            : "Built in. It needs only an API key or a local model."}
        </span>
      </p>
      <Button onClick={() => setEditing(true)}>{choice ? "Change the model…" : "Set a model…"}</Button>
      {editing && <ModelSetup onClose={() => setEditing(false)} onSaved={onSaved} />}
    </div>
  );
}

/** The card, for someone who has no agent to start. */
export function ModelOffer({ onSaved }: { onSaved: () => void }): ReactElement | null {
  return useRunnableAgents().length === 0 ? <ModelCard onSaved={onSaved} /> : null;
}

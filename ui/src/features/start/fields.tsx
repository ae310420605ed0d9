import type { LucideIcon } from "lucide-react";
import type { ReactElement } from "react";
import type { Agent } from "../../host";
import { Labelled, Notice, submitOnEnter, TextField } from "../../shared";
import styles from "./NewSession.module.css";

interface RadioCardsProps {
  /** The group’s accessible name. */
  label?: string;
  options: { value: string; label: string; icon: LucideIcon }[];
  chosen: string;
  onChoose: (value: string) => void;
  /** For a choice by pointer, after which the focus may move on. */
  onPointAt?: (value: string) => void;
}

export function RadioCards({
  label: name = "Run",
  options,
  chosen,
  onChoose,
  onPointAt,
}: RadioCardsProps): ReactElement {
  return (
    <div role="radiogroup" aria-label={name} className={styles.programs}>
      {options.map(({ value, label, icon: Icon }) => (
        <label key={value} className={styles.program} onPointerUp={() => onPointAt?.(value)}>
          <input
            type="radio"
            name={name}
            checked={value === chosen}
            onChange={() => onChoose(value)}
            onKeyDown={submitOnEnter}
          />
          <Icon size={14} />
          {label}
        </label>
      ))}
    </div>
  );
}

interface OptionsProps {
  agent: Agent;
  value: string;
  onChange: (value: string) => void;
}

/** An agent's extra arguments, and whatever should be known before it starts. */
export function AgentOptions({ agent, value, onChange }: OptionsProps): ReactElement {
  return (
    <>
      <Labelled id="agent-arguments" label="Extra arguments" isOptional>
        <TextField
          mono
          id="agent-arguments"
          placeholder={agent.flags.includes("--model") ? "--model NAME" : "Quoted as in a shell"}
          value={value}
          onChange={onChange}
        />
      </Labelled>
      {agent.note && <Notice boxed>{agent.note}</Notice>}
    </>
  );
}

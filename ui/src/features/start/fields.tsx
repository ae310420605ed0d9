import type { LucideIcon } from "lucide-react";
import type { KeyboardEvent, ReactElement } from "react";
import type { Agent } from "../../host";
import { Labelled, Notice, TextField } from "../../shared";
import styles from "./NewSession.module.css";

/** In a text area or on a radio button, where Enter would not submit the form by itself. */
export function submitOnEnter(event: KeyboardEvent<HTMLInputElement | HTMLTextAreaElement>): void {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

interface ProgramsProps {
  /** The group’s accessible name. */
  label?: string;
  programs: { value: string; label: string; icon: LucideIcon }[];
  chosen: string;
  onChoose: (value: string) => void;
  /** For a choice by pointer, after which the focus may move on. */
  onPointAt?: (value: string) => void;
}

export function RadioCards({
  label: name = "Run",
  programs,
  chosen,
  onChoose,
  onPointAt,
}: ProgramsProps): ReactElement {
  return (
    <div role="radiogroup" aria-label={name} className={styles.programs}>
      {programs.map(({ value, label, icon: Icon }) => (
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

import { ChevronRight, Copy } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { copyText, useHome } from "../../../data";
import type { Agent, Risk } from "../../../host";
import { IconButton, Pill, Spinner, TextWithCode, type Tone } from "../../../shared";
import { Dot } from "../../../shared/Dot";
import { showFolder, showText } from "../../../shared/text";
import styles from "./AgentList.module.css";

const RISKS: Record<Risk, string> = {
  "runs-commands": "Runs commands",
  deletes: "Deletes files",
  network: "Uses the network",
  "skip-permissions": "Can skip permission prompts",
};

function availability({ status, path, checking }: Agent): { tone: Tone; word: string } {
  if (checking) return { tone: "dim", word: "Checking…" };
  if (status === "available") return { tone: "add", word: "Available" };
  if (status === "conditional") return { tone: "accent", word: "May not work" };
  return path === null ? { tone: "dim", word: "Not installed" } : { tone: "del", word: "Cannot start" };
}

export function AgentRow({ agent }: { agent: Agent }): ReactElement {
  const home = useHome();
  const { tone, word } = availability(agent);
  const { path, reason, install } = agent;
  const troubled = path !== null && !agent.checking && reason !== null;

  return (
    <li>
      <details className={styles.agent}>
        <summary>
          <span className={styles.line} data-absent={path === null || undefined}>
            <span className={styles.mark}>
              {agent.checking && path !== null ? <Spinner size={10} /> : <Dot tone={tone} hollow={path === null} />}
            </span>
            <span className={styles.title}>{showText(agent.title)}</span>
            <code className={styles.command}>{showText([agent.name, agent.version ?? ""].join(" "))}</code>
            {agent.custom && <Pill>Yours</Pill>}
            <span className={styles.word} style={{ color: `var(--${tone})` }}>
              {word}
            </span>
            <ChevronRight size={14} className={styles.chevron} />
          </span>
          {troubled && (
            <span className={styles.reason}>
              <TextWithCode text={reason} />
            </span>
          )}
        </summary>
        <dl className={styles.facts}>
          {!troubled && reason !== null && (
            <Fact name="Status">
              <TextWithCode text={reason} />
            </Fact>
          )}
          {install !== null && agent.status !== "available" && (
            <Fact name="Install">
              <span className={styles.install}>
                <code>{showText(install)}</code>
                <IconButton
                  icon={Copy}
                  label="Copy the command"
                  onClick={() => copyText(install, "Copied the command")}
                />
              </span>
            </Fact>
          )}
          {path !== null && <Words name="Path" words={[showFolder(path, home)]} />}
          <Words name="Missing" words={agent.missing} />
          {agent.risks.length > 0 && (
            <Fact name="Risks">
              <span className={styles.words}>
                {agent.risks.map((risk) => (
                  <Pill key={risk} tone={risk === "skip-permissions" ? "accent" : "dim"}>
                    {RISKS[risk]}
                  </Pill>
                ))}
              </span>
            </Fact>
          )}
          <Words name="Commands" words={agent.subcommands} />
          <Words name="Flags" words={agent.flags} />
        </dl>
      </details>
    </li>
  );
}

function Fact({ name, children }: { name: string; children: ReactNode }): ReactElement {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

function Words({ name, words }: { name: string; words: string[] }): ReactElement | null {
  if (words.length === 0) return null;
  return (
    <Fact name={name}>
      <span className={styles.words}>
        {words.map((word, index) => (
          <code key={index}>{showText(word)}</code>
        ))}
      </span>
    </Fact>
  );
}

import { Plus, RefreshCw } from "lucide-react";
import { useState, type ReactElement } from "react";
import { BUILTIN, probeAgents, refreshAgents, useAgents, useRunnableAgents } from "../../../data";
import { call } from "../../../host";
import { Button, ErrorNotice, Notice, Spinner, toast, WarningCard } from "../../../shared";
import { AskDialog } from "../../../shared/AskDialog";
import { showText } from "../../../shared/text";
import styles from "./AgentList.module.css";
import { AgentRow } from "./AgentRow";
import { ModelCard } from "./ModelCard";

export function AgentList(): ReactElement {
  const { value: list, error } = useAgents();
  const [adding, setAdding] = useState(false);
  const agents = list?.agents.filter(({ name, custom }) => name !== BUILTIN || custom) ?? [];
  const found = agents.filter(({ path }) => path !== null);
  const canRunOne = useRunnableAgents().length > 0;
  const checking = !error && (!list || agents.some((agent) => agent.checking));

  async function add(command: string): Promise<void> {
    const agent = await call("add_agent", { command, path: null });
    await refreshAgents();
    toast(`Added ${showText(agent.title)}`);
  }

  return (
    <section aria-label="Agents" className={styles.agents}>
      <div className={styles.head}>
        <h2>
          {checking && found.length === 0
            ? "Looking for agents…"
            : `${found.length || "No"} agent${found.length === 1 ? "" : "s"} found`}
        </h2>
        <Button variant="quiet" icon={RefreshCw} disabled={checking} onClick={probeAgents}>
          Check again
        </Button>
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add an agent
        </Button>
      </div>
      {error && <ErrorNotice error={error} />}
      {list?.problems.map((problem) => (
        <WarningCard key={problem}>{problem}</WarningCard>
      ))}
      {list && !checking && found.length === 0 && !canRunOne && (
        <Notice boxed>
          Give the built-in agent a model, install one of the others, or run any command as the agent.
        </Notice>
      )}
      <ModelCard />
      {list ? (
        <ul className={styles.list}>
          {[...found, ...agents.filter(({ path }) => path === null)].map((agent) => (
            <AgentRow key={agent.name} agent={agent} />
          ))}
        </ul>
      ) : (
        !error && <Spinner />
      )}
      {adding && (
        <AskDialog
          mono
          title="Add an agent"
          description="Give its command, by name or by path. Belay runs it with --version and --help to learn what it can do."
          label="Command"
          placeholder="my-agent"
          action="Add"
          onSubmit={add}
          onClose={() => setAdding(false)}
        />
      )}
    </section>
  );
}

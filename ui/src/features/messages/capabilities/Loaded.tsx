import { History } from "lucide-react";
import type { ReactElement } from "react";
import { useEngineQuery } from "../../../data";
import { call, type CapabilityLoad, type Session, type TraceEntry } from "../../../host";
import { Button, count, EmptyState, ErrorState, Notice, Spinner, toastError } from "../../../shared";
import { showText } from "../../../shared/text";
import { iconOf, NO_RECALL, tokens } from "./describe";
import styles from "./Dialogs.module.css";

/** What the session's agents hold, and the trace of what they held before. */
export function Loaded({ session }: { session: Session }): ReactElement {
  const { value: context, error, refresh } = useEngineQuery("get_context", { session: session.id });
  if (error) return <ErrorState error={error} onRetry={refresh} />;
  if (!context) return <Spinner />;
  if (context.loads.length === 0) {
    return (
      <EmptyState icon={History} title="Nothing has been loaded in this session">
        Name a skill in a message. Each load and unload is then listed here, with its reason.
      </EmptyState>
    );
  }
  const sections = [
    {
      title: "Loaded now",
      remark: `Each agent holds up to ${count(context.budget, "token")}.`,
      loads: context.loads.filter((it) => !it.unloaded),
    },
    { title: "Unloaded", remark: "", loads: context.loads.filter((it) => it.unloaded) },
  ];
  return (
    <>
      <Notice boxed>{`${NO_RECALL} Unloading frees its share of the budget, and lets it be sent again.`}</Notice>
      {sections
        .filter(({ loads }) => loads.length > 0)
        .map(({ title, remark, loads }) => (
          <section key={title} aria-label={title} className={styles.stack}>
            <div className={styles.title}>
              <h3>{title}</h3>
              <span className={styles.dim}>{remark}</span>
            </div>
            <ul className={styles.list}>
              {loads.map((load) => (
                <Load key={load.id} load={load} session={session} />
              ))}
            </ul>
          </section>
        ))}
    </>
  );
}

function Load({ load, session }: { load: CapabilityLoad; session: Session }): ReactElement {
  const [Icon, name] = [iconOf(load.capability), showText(load.name)];
  const agent = session.terminals.find(({ id }) => id === load.terminal);
  const unload = (): void =>
    void call("change_capabilities", { type: "unload", session: session.id, load: load.id }).catch(toastError);
  return (
    <li className={styles.row} data-idle={load.unloaded !== null || undefined}>
      <Icon size={14} />
      <div>
        <div className={styles.title}>
          <b>{name}</b>
          {agent && <span className={styles.dim}>for {showText(agent.title)}</span>}
        </div>
        <dl className={styles.facts}>
          <Why question="Why was this loaded?" entry={load.loaded} />
          {load.unloaded && <Why question="Why was it unloaded?" entry={load.unloaded} />}
        </dl>
      </div>
      <span className={styles.amount}>{tokens(load.tokens)}</span>
      {!load.unloaded && (
        <Button aria-label={`Unload ${name}`} onClick={unload}>
          Unload
        </Button>
      )}
    </li>
  );
}

function Why({ question, entry: { at, reason } }: { question: string; entry: TraceEntry }): ReactElement {
  const time = new Date(at);
  const isToday = time.toDateString() === new Date().toDateString();
  return (
    <>
      <dt>{question}</dt>
      <dd>
        {showText(reason)}{" "}
        <time className={styles.amount} dateTime={time.toISOString()}>
          {time.toLocaleString("en", { timeStyle: "short", dateStyle: isToday ? undefined : "medium" })}
        </time>
      </dd>
    </>
  );
}

import { ArrowDownToLine, Diff, Plus } from "lucide-react";
import type { ReactElement } from "react";
import { useStore } from "zustand";
import type { Page, PageProgress, TimelineRange } from "../../host";
import { Button, count, formatBytes, formatNumber, Progress } from "../../shared";
import { keepFocusIn } from "../parts/focus";
import parts from "../parts/parts.module.css";
import styles from "./Paged.module.css";
import type { Reader } from "./Reader";

const TASKS = { counting: "Counting", levels: "Reading levels", searching: "Searching", sorting: "Sorting" };

interface Props {
  reader: Reader;
  page: Page;
  scope: TimelineRange | null;
}

/** How much there is, what is still being worked out, and the ways to what is new. */
export function Status({ reader, page, scope }: Props): ReactElement {
  const { following, halted } = useStore(reader.store);
  const { form, change, work, shown, total } = page;
  const noun = form.kind === "table" ? "row" : "line";
  const part = shown < total && !page.provisional ? `${formatNumber(shown)} of ` : "";
  const facts = [
    part + count(total, noun),
    form.kind === "table" && count(form.columns.length, "column"),
    formatBytes(page.size),
  ];
  const when = scope?.type === "turn" ? ` in turn ${scope.number}` : "";
  return (
    <div className={parts.footer} onClick={keepFocusIn("[data-scroller]")}>
      <span className={styles.status} data-facts>
        {facts.filter(Boolean).join(" · ")}
      </span>
      {work && <Work work={work} halted={halted} onHalt={(halt) => reader.halt(halt)} />}
      <span className={parts.end}>
        {change && (
          <Button
            variant="quiet"
            icon={change.appended === null ? Diff : Plus}
            onClick={() => reader.seek({ type: "row", index: change.index }, "start")}
          >
            {change.appended === null ? "First change" : `${count(change.appended, noun)} appended${when}`}
          </Button>
        )}
        {form.kind === "lines" && !scope && (
          <Button
            variant={following ? "quiet" : "default"}
            icon={ArrowDownToLine}
            aria-pressed={following}
            onClick={() => reader.follow(!following)}
          >
            {following ? "Following" : "Follow"}
          </Button>
        )}
      </span>
    </div>
  );
}

interface WorkProps {
  work: PageProgress;
  halted: boolean;
  onHalt: (halted: boolean) => void;
}

function Work({ work: { task, done }, halted, onHalt }: WorkProps): ReactElement {
  const stoppable = task === "searching" || task === "sorting";
  return (
    <span className={styles.work}>
      <Progress value={done} label={TASKS[task]} />
      {halted && stoppable ? "Stopped at" : TASKS[task]} {Math.floor(done * 100)}%
      {stoppable && <Button onClick={() => onHalt(!halted)}>{halted ? "Go on" : "Stop"}</Button>}
    </span>
  );
}

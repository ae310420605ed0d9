import { useEffect, useState, type ReactElement } from "react";
import type { Origin } from "../media";
import { assemble, type Known } from "./assemble";
import styles from "./Html.module.css";

export const SANDBOXED = "Scripts do not run, and nothing is fetched from the network.";

/** A page in a frame that has no scripts, no forms, no network and an origin of its own. */
export function PageFrame({ html, origin, title }: { html: string; origin: Origin; title: string }): ReactElement {
  const { versions, age, revision } = origin;
  const [known] = useState<Known>(() => new Map());
  const [page, setPage] = useState<string>();
  useEffect(() => {
    const job = new AbortController();
    void assemble(html, { versions, age, revision }, known, job.signal).then(
      (whole) => job.signal.aborted || setPage(whole),
    );
    return () => job.abort();
  }, [html, versions, age, revision, known]);
  return (
    <div className={styles.paper}>
      {page !== undefined && <iframe title={title} sandbox="allow-popups" referrerPolicy="no-referrer" srcDoc={page} />}
    </div>
  );
}

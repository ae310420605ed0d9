import { useEffect, useState, type ReactElement } from "react";
import type { FileVersion } from "../parts/media";
import styles from "./Html.module.css";
import { inlineResources, type FileCache } from "./inlineResources";

export const SANDBOXED = "Scripts do not run, and nothing is fetched from the network.";

/** A page in a frame that has no scripts, no forms, no network and an origin of its own. */
export function PageFrame({ html, origin, title }: { html: string; origin: FileVersion; title: string }): ReactElement {
  const { versions, age, revision } = origin;
  const [known] = useState<FileCache>(() => new Map());
  const [page, setPage] = useState<string>();
  useEffect(() => {
    const job = new AbortController();
    void inlineResources(html, { versions, age, revision }, known, job.signal).then(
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

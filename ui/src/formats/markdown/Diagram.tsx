import { useEffect, useState, type ReactElement, type ReactNode } from "react";
import { useAppearance } from "../../data";
import { showText } from "../../shared/text";
import { timedWorker } from "../../shared/timedWorker";
import type { Drawn, Job } from "./diagram.worker";
import styles from "./Prose.module.css";

const TIME_LIMIT_MS = 10_000;

const layOut = timedWorker<Job, Drawn>(
  () => new Worker(new URL("./diagram.worker.ts", import.meta.url), { type: "module" }),
  TIME_LIMIT_MS,
);

interface Props {
  text: string;
  /** Stands in for the diagram until it is drawn, and if it cannot be. */
  source: ReactNode;
  showSource: boolean;
}

/** A Mermaid diagram. It is laid out away from the page, and shown as an image, in which nothing runs or is fetched. */
export function Diagram({ text, source, showSource }: Props): ReactElement {
  const dark = useAppearance((state) => state.dark);
  const [drawn, setDrawn] = useState<Drawn>();
  useEffect(() => {
    const job = new AbortController();
    void layOut({ text, dark }, job.signal).then((answer) => {
      if (!job.signal.aborted) setDrawn(answer ?? { problem: "Its layout did not finish within 10 seconds." });
    });
    return () => job.abort();
  }, [text, dark]);

  const picture = drawn && "svg" in drawn ? drawn : undefined;
  return (
    <figure className={styles.diagram}>
      {(showSource || !picture) && source}
      {picture && (
        <img
          src={`data:image/svg+xml;charset=utf-8,${encodeURIComponent(picture.svg)}`}
          alt={`Diagram: ${text.slice(0, 500)}`}
          width={picture.width}
          onError={() => setDrawn({ problem: "Its picture is malformed." })}
        />
      )}
      {drawn && "problem" in drawn && (
        <figcaption>This diagram cannot be drawn. {showText(drawn.problem.split("\n", 1).join(""))}</figcaption>
      )}
    </figure>
  );
}

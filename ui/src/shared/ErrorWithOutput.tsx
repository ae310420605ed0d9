import { useEffect, useRef, type ReactElement, type ReactNode } from "react";
import { describeError } from "./describeError";
import { ErrorNotice } from "./States";
import styles from "./States.module.css";
import { showText } from "./text";

/** An error whose message may go on, after its first line, with what git and its hooks printed. */
export function ErrorWithOutput({ error, actions }: { error: unknown; actions?: ReactNode }): ReactElement {
  const { hint, message } = describeError(error);
  const [sentence = "", ...output] = message.split("\n");
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    box.current?.scrollIntoView({ block: "nearest" });
  }, [error]);
  return (
    <div ref={box} className={styles.failure}>
      <ErrorNotice error={{ hint, message: showText(sentence) }} actions={actions} />
      {output.length > 0 && (
        <pre role="log" aria-label="Git’s output" tabIndex={0} className={styles.output}>
          {output.map((line) => showText(line.replaceAll("\t", "    "))).join("\n")}
        </pre>
      )}
    </div>
  );
}

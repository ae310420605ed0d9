import { ShieldAlert } from "lucide-react";
import { Fragment, useEffect, useRef, type ReactElement } from "react";
import type { VisibleText, Suggestion } from "../../host";
import { TextWithCode } from "../../shared";
import styles from "./Suggestions.module.css";

interface Props {
  suggestion: Suggestion;
  /** Called whenever the end is in view. */
  onRead: () => void;
}

/** The explanation, exactly what would be typed, and the reasons for its risk. */
export function Details({ suggestion: { explanation, visible, risk, reasons }, onRead }: Props): ReactElement {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = box.current;
    if (!element) return;
    function look({ scrollHeight, scrollTop, clientHeight }: HTMLElement): void {
      if (clientHeight > 0 && scrollHeight - scrollTop - clientHeight < 4) onRead();
    }
    const onChange = (): void => look(element);
    const observer = new ResizeObserver(onChange);
    observer.observe(element);
    element.addEventListener("scroll", onChange);
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", onChange);
    };
  }, [onRead]);
  return (
    <div ref={box} role="group" aria-label="What is suggested" tabIndex={0} className={styles.details}>
      {explanation && <p>{explanation}</p>}
      <pre className={styles.input}>{visible.map(draw)}</pre>
      {risk !== "safe" && reasons.length > 0 && (
        <div className={styles.reasons}>
          <ShieldAlert size={14} />
          <ul aria-label="Reasons">
            {reasons.map((reason, index) => (
              <li key={index}>
                <TextWithCode text={reason} />
              </li>
            ))}
          </ul>
        </div>
      )}
    </div>
  );
}

function draw({ text, is_name }: VisibleText, index: number, all: VisibleText[]): ReactElement | string {
  if (!is_name) return text;
  const endsLine = text === "Enter" || text === "Newline";
  return (
    <Fragment key={index}>
      <kbd data-unusual={!endsLine || undefined}>{text}</kbd>
      {endsLine && index < all.length - 1 && <br />}
    </Fragment>
  );
}

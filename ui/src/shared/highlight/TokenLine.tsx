import type { ReactNode } from "react";
import type { Token } from "./tokenize";
import styles from "./TokenLine.module.css";

/** Inline, coloured text with no line break of its own. */
export function TokenLine({ tokens }: { tokens: Token[] }): ReactNode {
  return tokens.map(({ text, kind }, index) =>
    kind ? (
      <span key={index} className={styles[kind]}>
        {text}
      </span>
    ) : (
      text
    ),
  );
}

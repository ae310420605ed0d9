import { useEffect, useState } from "react";
import { highlight, type Token } from "../../shared/highlight";

/** Each line's colours, once they are known. */
export function useTokens(text: string, language: string): Token[][] | null {
  const [known, setKnown] = useState<{ text: string; tokens: Token[][] | null }>();
  useEffect(() => {
    const job = new AbortController();
    void highlight(text, language, job.signal).then((tokens) => job.signal.aborted || setKnown({ text, tokens }));
    return () => job.abort();
  }, [text, language]);
  return known?.text === text ? known.tokens : null;
}

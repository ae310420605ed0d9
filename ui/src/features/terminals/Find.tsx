import type { ISearchResultChangeEvent } from "@xterm/addon-search";
import { useEffect, useState, type ReactElement } from "react";
import { useAppearance, useTerminals } from "../../data";
import { formatNumber } from "../../shared";
import { FindBar } from "../../shared/FindBar";
import { MOST_MATCHES, searchOptions } from "./options";
import styles from "./Terminals.module.css";
import type { TerminalView } from "./TerminalView";

/** It lies over the terminal, since taking rows from that would make its program draw afresh. */
export function Find({ view }: { view: TerminalView }): ReactElement {
  const [query, setQuery] = useState("");
  const [found, setFound] = useState<ISearchResultChangeEvent>();
  const dark = useAppearance((state) => state.dark);

  useEffect(() => {
    const listener = view.search.onDidChangeResults(setFound);
    return () => listener.dispose();
  }, [view]);
  useEffect(() => {
    // What one looks for in a terminal is mostly near its end.
    view.search.findPrevious(query, searchOptions(query, dark));
    return () => view.search.clearDecorations();
  }, [view, query, dark]);

  function close(): void {
    useTerminals.setState({ finding: null });
    view.focus();
  }
  return (
    <div data-find className={styles.find}>
      <FindBar
        label="Find in the terminal"
        query={query}
        place={query && found?.resultCount ? placeOf(found) : null}
        onQuery={setQuery}
        onStep={(step) => view.search[step > 0 ? "findNext" : "findPrevious"](query, searchOptions(query, dark))}
        onClose={close}
      />
    </div>
  );
}

function placeOf({ resultIndex, resultCount }: ISearchResultChangeEvent): string {
  const total = `${formatNumber(resultCount)}${resultCount < MOST_MATCHES ? "" : " or more"}`;
  return resultIndex < 0 ? total : `${resultIndex + 1} of ${total}`;
}

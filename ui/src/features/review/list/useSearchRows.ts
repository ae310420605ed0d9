import { useEffect, useMemo, useState } from "react";
import { useEngineQuery } from "../../../data";
import { count } from "../../../shared";
import { showPath } from "../../../shared/text";
import { useSessionReview } from "../state/context";
import type { Row } from "./rows";
import type { SidebarState } from "./sidebarState";

/** A search reads every file, so it waits for a pause in the typing. */
const PAUSE_MS = 150;

/** The lines that hold the text, under their files, and the way to the other kind of search. */
export function useSearchRows(typed: string, within: SidebarState["within"]): Row[] {
  const { session, scope } = useSessionReview().model;
  const [text, setText] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setText(typed), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const asked = text === "" ? null : { session, text, within, scope: within === "changes" ? scope : undefined };
  const { value, error } = useEngineQuery("search_code", asked);

  return useMemo(() => {
    if (typed === "") return [];
    const found = text === typed ? value : undefined;
    const lines = found && `${found.more ? "the first " : ""}${count(found.matches.length, "line")}`;
    const other = within === "changes" ? "Search the whole project" : "Search only the changes";
    return [
      { type: "heading", key: "/found", text: `In the ${within}: ${lines ?? (error ? "failed" : "searching…")}` },
      ...(error ? [{ type: "note", key: "/failure", text: `${error.message} ${error.hint}` } as const] : []),
      ...(found?.matches ?? []).flatMap((match, index, all): Row[] => [
        ...(all[index - 1]?.path === match.path
          ? []
          : [{ type: "note", key: `/in/${index}`, text: showPath(match.path) } as const]),
        { type: "match", key: `/match/${index}`, match },
      ]),
      { type: "within", key: "/within", text: other },
    ];
  }, [typed, text, within, value, error]);
}

import { hashKey, replaceEqualDeep } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { useEngineQuery } from "../../data";
import type { EngineError, PageRequest, ComparisonPage } from "../../host";
import { afterPaint } from "../../shared/afterPaint";
import type { ViewProps } from "../format";

export interface Comparison {
  /** The last answer, which stays while the next is on its way and when that fails. */
  shown?: ComparisonPage;
  error?: EngineError;
}

/** One page of a file's differences, kept current. A file that cannot be compared at all gives way to its lines. */
export function useComparison(props: ViewProps, page: PageRequest): Comparison {
  const { versions, revision, reading, firstPage } = props;
  // A page that was fetched ahead is shown before it is checked.
  const [mayAsk, setMayAsk] = useState(firstPage === undefined);
  useEffect(() => afterPaint(() => setMayAsk(true)), []);

  // One request at a time, so that a fast scroll skips the pages in between.
  const wanted = { versions, options: reading, page, most_bytes: null };
  const [asked, setAsked] = useState(wanted);
  const { value, error, isFetching } = useEngineQuery("show_differences", mayAsk ? asked : null, { version: revision });
  if (!isFetching && hashKey([wanted]) !== hashKey([asked])) setAsked(wanted);

  const [{ answer, shown }, setLast] = useState<{ answer?: ComparisonPage; shown?: ComparisonPage }>({
    shown: firstPage,
  });
  if (value && value !== answer) setLast({ answer: value, shown: replaceEqualDeep(shown, value) });

  const report = useEffectEvent(() => {
    if (shown) props.onShown();
    else if (error) props.onShowText(error.message);
  });
  useEffect(() => report(), [shown, error]);
  return { shown, error };
}

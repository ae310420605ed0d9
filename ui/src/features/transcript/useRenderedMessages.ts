import { useEffect, useRef, useState } from "react";
import { call } from "../../host";

type Rendered = Record<number, string | null>;

/** The HTML of these messages, each asked for once. One that has none is shown as it was written. */
export function useRenderedMessages(wanted: number[]): Rendered {
  const [rendered, setRendered] = useState<Rendered>({});
  const busy = useRef(false);
  useEffect(() => {
    const messages = wanted.filter((id) => !(id in rendered));
    if (busy.current || messages.length === 0) return;
    busy.current = true;
    void call("render_messages", { messages })
      .catch(() => [])
      .then((pages) => {
        busy.current = false;
        const added = Object.fromEntries(messages.map((id, at) => [id, pages[at] ?? null]));
        setRendered((before) => ({ ...before, ...added }));
      });
  });
  return rendered;
}

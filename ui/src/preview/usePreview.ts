import { useEffect, useRef, useState } from "react";
import { call, type Preview, type Versions } from "../engine";

/** Rows or lines. More would make a live update of a busy file stutter. */
export const LIMIT = 50_000;

export interface PreviewState {
  latest?: Preview;
  /** The newest preview that had anything in it. A file being rewritten passes through having nothing. */
  readable?: Preview;
  error?: unknown;
}

/** Fetches again when `version` changes, one request at a time, and keeps the last answer meanwhile. */
export function usePreview({ session, path, scope }: Versions, encoding: string | null, version: string): PreviewState {
  const [state, setState] = useState<PreviewState>({});
  const queue = useRef(Promise.resolve());
  useEffect(() => {
    let superseded = false;
    queue.current = queue.current.then(async () => {
      if (superseded) return;
      try {
        const options = { limit: LIMIT, encoding, for_window: true };
        const latest = await call("preview_file", { session, path, options, scope: scope ?? undefined });
        setState(({ readable }) => ({ latest, readable: hasContent(latest) ? latest : readable }));
      } catch (error) {
        setState((before) => ({ ...before, error }));
      }
    });
    return () => {
      superseded = true;
    };
  }, [session, path, scope, encoding, version]);
  return state;
}

export function hasContent(preview: Preview): boolean {
  switch (preview.kind) {
    case "markdown":
    case "html":
      return preview.html.trim() !== "";
    case "tree":
      return preview.documents.length > 0;
    case "patch":
      return preview.files.length > 0;
    case "image":
    case "binary":
      return preview.size > 0;
    case "table":
    case "log":
    case "text":
      return false;
  }
}

import { useEffect, useRef, useState } from "react";
import { call, toEngineError, type Age, type EngineError, type Media, type Preview, type Versions } from "../engine";

/** One version of a file of the workspace. */
export interface Origin {
  versions: Versions;
  age: Age;
  /** Grows whenever any file may have changed. */
  revision: number;
}

export interface MediaState {
  /** Undefined until it is read, and null where there is no such file. */
  preview?: Preview | null;
  error?: EngineError;
}

/** Each file is read by a process of its own, and a document can name hundreds. */
let queue: Promise<unknown> = Promise.resolve();

/** Gives nothing if `signal` aborts while it waits. */
export function readMedia(
  { versions, age }: Omit<Origin, "revision">,
  { known = null, encoding = null }: { known?: string | null; encoding?: string | null },
  signal: AbortSignal,
): Promise<Media | undefined> {
  const answer = queue.then(() =>
    signal.aborted ? undefined : call("read_media", { versions, age, known, encoding }),
  );
  queue = answer.catch(() => {});
  return answer;
}

/** A version, kept current. One that has not changed is not sent again. */
export function useMedia({ versions, age, revision }: Origin, encoding: string | null = null): MediaState {
  const [state, setState] = useState<MediaState>({});
  const known = useRef<string | null>(null);
  useEffect(() => {
    const job = new AbortController();
    readMedia({ versions, age }, { known: known.current, encoding }, job.signal).then(
      (media) => {
        if (!media || (media.stamp !== null && !media.preview)) return;
        known.current = media.stamp;
        setState({ preview: media.preview });
      },
      (thrown: unknown) => {
        known.current = null;
        setState({ error: toEngineError(thrown) });
      },
    );
    return () => job.abort();
  }, [versions, age, revision, encoding]);
  return state;
}

export function isOutside(address: string): boolean {
  return /^(https?|mailto):/i.test(address);
}

/** The file of the workspace that an address in `from` names, if it names one. A leading slash is the workspace. */
export function resolvePath(from: string, address: string): string | null {
  if (/^([a-z][a-z\d+.-]*:|\/\/)/i.test(address)) return null;
  const path = decode(address.replace(/[?#].*/s, ""));
  if (path === "" || path.includes("\0")) return null;
  const parts = path.startsWith("/") ? [] : from.split("/").slice(0, -1);
  for (const part of path.split("/")) {
    if (part === "..") {
      if (parts.pop() === undefined) return null;
    } else if (part !== "" && part !== ".") {
      parts.push(part);
    }
  }
  return parts.join("/") || null;
}

/** A stray percent sign stands for itself. */
export function decode(address: string): string {
  try {
    return decodeURIComponent(address);
  } catch {
    return address;
  }
}

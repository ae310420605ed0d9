import { useEngineQuery } from "../../data";
import {
  local,
  type WhichVersion,
  type EngineError,
  type Media,
  type Preview,
  type ReadMedia,
  type Versions,
  type WantedPage,
} from "../../host";

/** One version of a file of the workspace. */
export interface FileVersion {
  versions: Versions;
  age: WhichVersion;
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

/** It rejects, and reads nothing, if `signal` aborts while it waits. */
export function readMedia(params: ReadMedia, signal: AbortSignal, call = local.call): Promise<Media> {
  const answer = queue.then(() => (signal.throwIfAborted(), call("read_media", params)));
  queue = answer.catch(() => {});
  return answer;
}

/** A version, kept current. One that has not changed is not sent again. */
export function useMedia(
  { versions, age, revision }: FileVersion,
  encoding: string | null = null,
  page?: WantedPage,
): MediaState {
  const { value, error } = useEngineQuery<"read_media">(
    "read_media",
    { versions, age, known: null, encoding, page },
    {
      version: revision,
      keepPrevious: true,
      async fetch({ call, previous, signal }) {
        const media = await readMedia(
          { versions, age, encoding, page, known: previous?.stamp ?? null },
          signal(),
          call,
        );
        return previous && media.stamp !== null && !media.preview ? previous : media;
      },
    },
  );
  return error ? { error } : { preview: value?.preview };
}

export function isWebAddress(address: string): boolean {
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

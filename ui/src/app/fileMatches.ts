import { File } from "lucide-react";
import { navigation } from "../data";
import { call, type SessionId } from "../host";
import type { Command } from "../shared";
import { baseName, showPath } from "../shared/text";

/** The session's files that a query may mean. It may end in a line, as in `money.rs:42`. */
export async function fileMatches(session: SessionId, query: string): Promise<Command[]> {
  const [, typed = "", number] = /^(.*?)(?::(\d{1,9})(?::\d+)?)?$/s.exec(query.trim()) ?? [];
  if (session === "" || typed === "") return [];
  const line = number === undefined ? undefined : Number(number);
  // The commands are still of use when the folder cannot be listed.
  const paths = await call("complete_path", { session, typed }).catch(() => []);
  return paths
    .filter((path) => !path.endsWith("/"))
    .map((path) => ({
      id: `file.${path}`,
      title: showPath(baseName(path)) + (line === undefined ? "" : `:${line}`),
      detail: showPath(path.slice(0, -baseName(path).length)),
      icon: File,
      run() {
        navigation.showFile(session, path, line);
        navigation.focusReview();
      },
    }));
}

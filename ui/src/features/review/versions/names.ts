import type { OsText } from "../../../host";
import { baseName, parentOf } from "../../../shared/text";

/** A free name for a copy: the file's own if it is gone, else one with the version before its extension. */
export function suggestName(path: OsText, version: number, files: OsText[]): string {
  const folder = parentOf(path);
  const place = typeable(folder) === folder ? folder : "";
  const name = typeable(baseName(path));
  const taken = new Set(files);
  if (!taken.has(path) && !taken.has(place + name)) return place + name;

  const dot = name.lastIndexOf(".") > 0 ? name.lastIndexOf(".") : name.length;
  for (let copy = 1; ; copy++) {
    const candidate = `${place}${name.slice(0, dot)}.v${version}${copy > 1 ? `-${copy}` : ""}${name.slice(dot)}`;
    if (!taken.has(candidate)) return candidate;
  }
}

/** A text field holds neither stray bytes nor line breaks. */
function typeable(path: OsText): string {
  return path.replace(/\0..|\p{Cc}/gu, "_");
}

/** What was typed as a path inside the workspace, if it is one. The engine refuses the rest. */
export function relativeTo(workspace: OsText, home: OsText, typed: string): OsText {
  const path = typed.startsWith("~/") ? home + typed.slice(1) : typed;
  return path.startsWith(`${workspace}/`) ? path.slice(workspace.length + 1) : path.replace(/^(\.\/)+/, "");
}

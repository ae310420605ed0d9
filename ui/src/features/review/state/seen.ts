import { call, type OsText } from "../../../host";
import { toastError } from "../../../shared";
import type { ReviewModel } from "./model";

/** Marks a changed file as seen, or takes the mark away. */
export function toggleSeen(model: ReviewModel, path: OsText): void {
  const { byPath, seen } = model.state;
  const shown = model.fileAt(path)?.diff ?? byPath.get(path);
  const hunks = seen.has(path) ? null : (shown?.hunks.map(({ id }) => id) ?? []);
  call("mark_seen", { session: model.session, path, hunks }).catch(toastError);
}

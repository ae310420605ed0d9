// Generated from the preview crate's table of formats, whose tests keep it current.
import formats from "./formats.json";

const LABELS = new Map<string, string>(Object.entries(formats.labels));
const ROTATED_LOG = /\.log[._-](old|\d[\d._:tz-]*)$/;

/** What a file's own view is called, or null where there is only text. */
export function previewLabel(path: string): string | null {
  const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
  const extension = ROTATED_LOG.test(name) ? "log" : /\.([^.]*)$/.exec(name)?.[1];
  return LABELS.get(extension ?? "") ?? null;
}

import { previewLabel } from ".";
import { isEdit } from "../data";
import type { FileDiff, OsText, PageRequest } from "../host";
import type { Format, ViewOption } from "./format";
import { html } from "./html";
import { image } from "./image";
import { log } from "./log";
import { markdown } from "./markdown";
import { notebook } from "./notebook";
import { PagedView } from "./paged/PagedView";
import { FilePreview } from "./parts/FilePreview";
import { patch } from "./patch";
import { pdf } from "./pdf";
import { table } from "./table";
import { tree } from "./tree";
import { word } from "./word";
import { workbooks } from "./workbook";

export interface ViewOptions {
  /** The file in its own format. */
  natural?: ViewOption;
  /** Its changes in that format's terms. */
  structure?: ViewOption;
}

/** A new format is a folder, and an entry here. */
const FORMATS: Format[] = [html, image, log, markdown, notebook, patch, pdf, table, tree, word, ...workbooks];

/** Names that often hold a program's output. */
const OUTPUT = /\.(txt|out|err)$/i;
const FILES = ["text", "binary", "large"];

function formatOf(path: OsText): Format | undefined {
  const label = previewLabel(path);
  return FORMATS.find((format) => format.label === label);
}

export function viewOptionsOf({ path, old, new: now, hunks }: FileDiff): ViewOptions {
  const shown = now.type === "absent" ? old : now;
  if (path.endsWith("/") || ![...FILES, "uncaptured"].includes(shown.type)) return {};
  const format = formatOf(path);
  if (format) {
    const differs = hunks.some(isEdit) && FILES.includes(old.type) && FILES.includes(now.type);
    return { natural: format, structure: differs ? format.comparison : undefined };
  }
  if (shown.type === "text") return OUTPUT.test(path) ? { natural: { ...log, isGuess: true } } : {};
  return {
    natural: shown.type === "binary" ? { label: "Bytes", View: FilePreview } : { label: "Text", View: PagedView },
  };
}

/** What the comparison of a file with this name asks for as it opens. */
export function firstPageOf(path: OsText): PageRequest | undefined {
  return formatOf(path)?.comparison?.firstPage;
}

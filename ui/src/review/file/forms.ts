import type { ComponentType } from "react";
import { FIRST_PAGES } from "../../compare/firstPages";
import { HtmlChanges } from "../../compare/html/HtmlChanges";
import { ImageChanges } from "../../compare/image/ImageChanges";
import { MarkdownChanges } from "../../compare/markdown/MarkdownChanges";
import { TableChanges } from "../../compare/table/TableChanges";
import { TreeChanges } from "../../compare/tree/TreeChanges";
import type { FileDiff, Showing } from "../../engine";
import { PagedView } from "../../paged/PagedView";
import { FilePreview, previewLabel } from "../../preview";
import type { ViewProps } from "../../preview/props";
import { isEdit } from "../state/order";

export interface Form {
  label: string;
  View: ComponentType<ViewProps>;
  /** Whether changes are decided in it. Other views get the current change above them. */
  decides?: boolean;
  /** What it asks for first, if it shows a comparison. */
  firstPage?: Showing;
  /** The file may well be something else, so it does not open in this form. */
  isGuess?: boolean;
}

export interface Forms {
  /** The file in its own format. */
  natural?: Form;
  /** Its changes in that format's terms. */
  structure?: Form;
}

/** By the label of the format. */
export const COMPARED: Record<string, Form> = {
  Document: { label: "Marked", View: MarkdownChanges, decides: true, firstPage: FIRST_PAGES.document },
  Table: { label: "Cells", View: TableChanges, decides: true, firstPage: FIRST_PAGES.table },
  Tree: { label: "Values", View: TreeChanges, decides: true, firstPage: FIRST_PAGES.tree },
  Image: { label: "Compare", View: ImageChanges },
  Page: { label: "Compare", View: HtmlChanges },
};
const PAGED = ["Table", "Log"];
const OUTPUT = /\.(txt|out|err)$/i;
const FILES = ["text", "binary", "large"];

export function formsOf({ path, old, new: now, hunks }: FileDiff): Forms {
  const shown = now.type === "absent" ? old : now;
  const label = previewLabel(path);
  if (path.endsWith("/") || ![...FILES, "uncaptured"].includes(shown.type)) return {};
  if (label === null) {
    if (shown.type === "text")
      return OUTPUT.test(path) ? { natural: { label: "Log", View: PagedView, isGuess: true } } : {};
    return {
      natural: shown.type === "binary" ? { label: "Bytes", View: FilePreview } : { label: "Text", View: PagedView },
    };
  }
  const differs = hunks.some(isEdit) && FILES.includes(old.type) && FILES.includes(now.type);
  return {
    natural: { label, View: PAGED.includes(label) ? PagedView : FilePreview },
    structure: differs ? COMPARED[label] : undefined,
  };
}

import type { Format } from "../format";
import { FIRST_PAGE } from "../markdown/changes/MarkdownChanges";
import { onDemand } from "../parts/onDemand";

export const notebook: Format = {
  label: "Notebook",
  View: onDemand(async () => (await import("./NotebookView")).NotebookView),
  comparison: {
    label: "Cells",
    View: onDemand(async () => (await import("./NotebookChanges")).NotebookChanges),
    decides: "parts",
    firstPage: FIRST_PAGE,
  },
};

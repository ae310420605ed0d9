import type { Format } from "../format";
import { onDemand } from "../parts/onDemand";

export const pdf: Format = {
  label: "Pages",
  View: onDemand(async () => (await import("./PdfView")).PdfView),
  comparison: {
    label: "Compare",
    View: onDemand(async () => (await import("./PdfChanges")).PdfChanges),
    decides: "file",
  },
};

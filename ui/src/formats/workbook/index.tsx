import type { Format } from "../format";
import { onDemand } from "../parts/onDemand";
import { FIRST_PAGE } from "../table/changes/useGrid";

const View = onDemand(async () => (await import("./WorkbookView")).WorkbookView);
const comparison: Format["comparison"] = {
  label: "Cells",
  View: onDemand(async () => (await import("./WorkbookChanges")).WorkbookChanges),
  decides: "file",
  firstPage: FIRST_PAGE,
};

/** Spreadsheets, databases and Parquet files. */
export const workbooks: Format[] = ["Sheets", "Tables", "Rows"].map((label) => ({ label, View, comparison }));

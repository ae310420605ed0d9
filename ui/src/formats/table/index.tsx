import type { Format } from "../format";
import { PagedView } from "../paged/PagedView";
import { TableChanges } from "./changes/TableChanges";
import { FIRST_PAGE } from "./changes/useGrid";
import { Grid } from "./Grid";

export const table: Format = {
  label: "Table",
  View: (view) => <PagedView {...view} Grid={Grid} />,
  comparison: { label: "Cells", View: TableChanges, decides: "parts", firstPage: FIRST_PAGE },
};

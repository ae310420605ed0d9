import type { Format } from "../format";
import { FilePreview } from "../parts/FilePreview";
import { FIRST_PAGE } from "./changes/ChangeList";
import { TreeChanges } from "./changes/TreeChanges";
import { TreeView } from "./TreeView";

export const tree: Format = {
  label: "Tree",
  View: (view) => (
    <FilePreview
      {...view}
      truncation="Search covers only this part."
      draw={(preview) =>
        preview.kind === "tree" && preview.documents.length > 0 && <TreeView documents={preview.documents} />
      }
    />
  ),
  comparison: { label: "Values", View: TreeChanges, decides: "parts", firstPage: FIRST_PAGE },
};

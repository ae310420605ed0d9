import type { Format } from "../format";
import { FilePreview } from "../parts/FilePreview";
import { FIRST_PAGE, MarkdownChanges } from "./changes/MarkdownChanges";
import { MarkdownView } from "./MarkdownView";

export const markdown: Format = {
  label: "Document",
  View: (view) => (
    <FilePreview
      {...view}
      draw={(preview) =>
        preview.kind === "markdown" && preview.html.trim() !== "" && <MarkdownView page={preview} view={view} />
      }
    />
  ),
  comparison: { label: "Marked", View: MarkdownChanges, decides: "parts", firstPage: FIRST_PAGE },
};

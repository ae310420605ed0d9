import type { Format } from "../format";
import { FIRST_PAGE, MarkdownChanges } from "../markdown/changes/MarkdownChanges";
import { PicturesContext } from "../markdown/linkTargets";
import { MarkdownView } from "../markdown/MarkdownView";
import { FilePreview } from "../parts/FilePreview";

export const word: Format = {
  label: "Word",
  View: (view) => (
    <FilePreview
      {...view}
      draw={(preview) =>
        preview.kind === "document" &&
        preview.prose !== undefined && (
          <PicturesContext value={preview.pictures}>
            <MarkdownView page={preview.prose} view={view} />
          </PicturesContext>
        )
      }
    />
  ),
  comparison: {
    label: "Marked",
    View: (view) => <MarkdownChanges {...view} isContainer />,
    decides: "file",
    firstPage: FIRST_PAGE,
  },
};

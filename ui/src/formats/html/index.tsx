import type { Format } from "../format";
import { FilePreview } from "../parts/FilePreview";
import parts from "../parts/parts.module.css";
import { HtmlChanges } from "./HtmlChanges";
import { PageFrame, SANDBOXED } from "./PageFrame";

export const html: Format = {
  label: "Page",
  View: (view) => (
    <FilePreview
      {...view}
      draw={(preview) =>
        preview.kind === "html" &&
        preview.html.trim() !== "" && (
          <>
            <div className={parts.toolbar}>{SANDBOXED}</div>
            <PageFrame html={preview.html} origin={{ ...view, age: "new" }} title="The page" />
          </>
        )
      }
    />
  ),
  comparison: { label: "Compare", View: HtmlChanges },
};

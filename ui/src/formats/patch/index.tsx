import type { Format } from "../format";
import { FilePreview } from "../parts/FilePreview";
import { PatchView } from "./PatchView";

export const patch: Format = {
  label: "Patch",
  View: (view) => (
    <FilePreview
      {...view}
      draw={(preview) => preview.kind === "patch" && preview.files.length > 0 && <PatchView files={preview.files} />}
    />
  ),
};

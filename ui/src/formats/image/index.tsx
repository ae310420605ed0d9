import type { Format } from "../format";
import { FilePreview } from "../parts/FilePreview";
import { ImageChanges } from "./ImageChanges";
import { ImageView } from "./ImageView";

export const image: Format = {
  label: "Image",
  View: (view) => (
    <FilePreview
      {...view}
      draw={(preview) => preview.kind === "image" && preview.size > 0 && <ImageView image={preview} />}
    />
  ),
  comparison: { label: "Compare", View: ImageChanges },
};

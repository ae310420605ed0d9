import { ImageOff } from "lucide-react";
import { useState, type ReactElement } from "react";
import type { ImagePreview } from "../../host";
import { EmptyState, formatBytes } from "../../shared";
import type { Size } from "./camera";
import styles from "./Image.module.css";
import { Viewer } from "./Viewer";

export function ImageView({ image }: { image: ImagePreview }): ReactElement {
  const caption = describeImage(image);
  if (!image.address) {
    return (
      <EmptyState icon={ImageOff} title="This image is not drawn">
        {caption}
      </EmptyState>
    );
  }
  const layer = <Layer image={image} within={image} label="The image" />;
  return <Viewer size={image} panes={[{ caption, content: layer }]} thumbnail={layer} />;
}

export function describeImage({ width, height, media_type, size }: ImagePreview): string {
  const format = media_type.replace(/^image\/|\+xml$/g, "").toUpperCase();
  return `${width} × ${height} · ${format === "WEBP" ? "WebP" : format} · ${formatBytes(size)}`;
}

/** An image in the top left corner of a sheet that may be larger. */
export function Layer({ image, within, label }: { image: ImagePreview; within: Size; label: string }): ReactElement {
  const [broken, setBroken] = useState<string>();
  if (broken === image.address) return <p className={styles.broken}>This image is damaged, and cannot be drawn.</p>;
  const share = (side: keyof Size): string => `${(100 * image[side]) / within[side]}%`;
  return (
    <img
      className={styles.layer}
      style={{ width: share("width"), height: share("height") }}
      src={image.address}
      alt={label}
      draggable={false}
      data-pixels={image.media_type !== "image/svg+xml"}
      onError={() => setBroken(image.address)}
    />
  );
}

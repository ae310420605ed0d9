import type { Size } from "./camera";

/** Larger images are compared at this many pixels, so that the window does not stall. */
export const MAX_COMPARED = 16_000_000;

export interface Overlay {
  picture: ImageData;
  changed: number;
}

/** Compares two images from their top left corners, on a sheet of `size`. */
export async function overlay(images: (Size & { address?: string })[], size: Size): Promise<Overlay> {
  const scale = Math.min(1, Math.sqrt(MAX_COMPARED / (size.width * size.height)));
  const [width = 1, height = 1] = [size.width, size.height].map((side) => Math.ceil(side * scale));
  const [old, now] = await Promise.all(
    images.map(async (version) => {
      const image = Object.assign(new Image(), { src: version.address });
      await image.decode();
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      const context = canvas.getContext("2d", { willReadFrequently: true });
      context?.drawImage(image, 0, 0, version.width * scale, version.height * scale);
      return context?.getImageData(0, 0, width, height);
    }),
  );
  if (!old || !now) throw new Error("The window has no room to compare these images.");
  return { changed: mark(old.data, now.data), picture: now };
}

/** Fades `now` to grey, paints each pixel that differs the stronger the more it does, and counts those. */
function mark(old: Uint8ClampedArray, now: Uint8ClampedArray): number {
  let changed = 0;
  for (let at = 0; at < now.length; at += 4) {
    let [distance, light] = [0, 0];
    for (let channel = at; channel < at + 4; channel++) {
      distance = Math.max(distance, Math.abs((old[channel] ?? 0) - (now[channel] ?? 0)));
      if (channel < at + 3) light += (now[channel] ?? 0) / 3;
    }
    const grey = 255 - ((255 - light) * (now[at + 3] ?? 0)) / 1024;
    const strength = distance === 0 ? 0 : Math.min(1, 0.3 + distance / 64);
    changed += Math.sign(distance);
    now[at] = grey + (224 - grey) * strength;
    now[at + 1] = grey - grey * strength;
    now[at + 2] = grey + (128 - grey) * strength;
    now[at + 3] = 255;
  }
  return changed;
}

import { clamp } from "../../shared";

export interface Size {
  width: number;
  height: number;
}

/** Screen pixels for each of the image's, and the point of the image that is in the middle of the pane. */
export interface Camera {
  scale: number;
  x: number;
  y: number;
}

const MARGIN = 16;
const MAX_SCALE = 32;

/** The whole image, and no larger than it is. */
export function fitted(image: Size, pane: Size): Camera {
  const room = (side: keyof Size): number => Math.max(1, pane[side] - 2 * MARGIN) / image[side];
  return { scale: Math.min(1, room("width"), room("height")), x: image.width / 2, y: image.height / 2 };
}

/** Keeps the image in the pane, and in its middle where there is room. */
export function confined({ scale, x, y }: Camera, image: Size, pane: Size): Camera {
  const within = (at: number, side: keyof Size): number => {
    const half = (pane[side] / 2 - MARGIN) / scale;
    return 2 * half >= image[side] ? image[side] / 2 : clamp(at, half, image[side] - half);
  };
  return { scale, x: within(x, "width"), y: within(y, "height") };
}

/** Leaves in its place the point that is `offset` from the middle of the pane. */
export function zoomed(camera: Camera, wanted: number, least: number, offset = { x: 0, y: 0 }): Camera {
  const scale = clamp(wanted, least, MAX_SCALE);
  const shift = 1 / camera.scale - 1 / scale;
  return { scale, x: camera.x + offset.x * shift, y: camera.y + offset.y * shift };
}

export function panned({ scale, x, y }: Camera, right: number, down: number): Camera {
  return { scale, x: x + right / scale, y: y + down / scale };
}

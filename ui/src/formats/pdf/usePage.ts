import type { CSSProperties } from "react";
import type { Area, DrawnPage } from "../../host";
import { useMedia, type FileVersion } from "../parts/media";

/** Widths go in steps, so that resizing the window seldom draws a page again. */
const WIDTH_STEP = 400;

/** One page, drawn for this many CSS pixels. `why` says why it cannot be. */
export function usePage(version: FileVersion, number: number, width: number): { page?: DrawnPage; why?: string } {
  const pixels = Math.ceil((width * devicePixelRatio) / WIDTH_STEP) * WIDTH_STEP;
  const { preview, error } = useMedia(version, null, { number, width: pixels });
  return preview?.kind === "page" ? { page: preview } : { why: error?.message ?? preview?.problems[0]?.message };
}

export function placed({ left, top, width, height }: Area): CSSProperties {
  return { left: `${left * 100}%`, top: `${top * 100}%`, width: `${width * 100}%`, height: `${height * 100}%` };
}

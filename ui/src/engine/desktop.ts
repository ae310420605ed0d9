import { invoke } from "@tauri-apps/api/core";
import type { OsText } from "./protocol";

/** What the window was started with. */
export interface Arguments {
  folder: OsText | null;
  demo: boolean;
}

/** Gives the arguments once, so that a reloaded page does not act on them again. */
export function takeArguments(): Promise<Arguments> {
  return invoke("take_arguments");
}

/** Opens an http, https or mailto address outside the window, and rejects any other. */
export function openLink(url: string): Promise<void> {
  return invoke("open_link", { url });
}

/** The system's folder dialog. Null when it is dismissed. */
export function pickFolder(): Promise<OsText | null> {
  return invoke("pick_folder");
}

/** Calls `take` with the paths of files dropped on `element`, until the returned function is called. */
export function onFilesDropped(element: HTMLElement, take: (paths: OsText[]) => void): () => void {
  const listener = (event: Event): void => take((event as CustomEvent<OsText[]>).detail);
  element.addEventListener("filesdropped", listener);
  return () => element.removeEventListener("filesdropped", listener);
}

/** Ends the running engine, whatever its build, and its terminals with it. */
export function stopEngine(): Promise<void> {
  return invoke("stop_engine");
}

/** The text last given to `remember`, in this run of the window or an earlier one. */
export function recall(): Promise<string | null> {
  return invoke("recall");
}

export function remember(text: string): Promise<void> {
  return invoke("remember", { text });
}

import { invoke } from "@tauri-apps/api/core";
import type { OsText } from "./protocol";

/** What the window, or the latest launch since, was started with. */
export interface Arguments {
  folder: OsText | null;
  session: string | null;
  demo: boolean;
}

/** An event from the desktop process. */
export type DesktopEvent =
  { type: "launch" } | { type: "menu"; command: string } | { type: "notification"; session: string } | { type: "quit" };

export function onDesktopEvent(listener: (event: DesktopEvent) => void): void {
  window.addEventListener("desktopevent", (event) => listener((event as CustomEvent<DesktopEvent>).detail));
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

/** The text last given to `writeSavedState`, in this run of the window or an earlier one. */
export function readSavedState(): Promise<string | null> {
  return invoke("read_saved_state");
}

export function writeSavedState(text: string): Promise<void> {
  return invoke("write_saved_state", { text });
}

/** Shows an absolute path in the file manager. */
export function revealPath(path: OsText): Promise<void> {
  return invoke("reveal", { path });
}

/** Takes the place of the session's last notification. */
export function notify(session: string, title: string, body: string): Promise<void> {
  return invoke("notify", { session: Number(session), title, body });
}

export function withdrawNotification(session: string): Promise<void> {
  return invoke("withdraw_notification", { session: Number(session) });
}

/** Null is a separator. */
export type NativeItem = { id: string; title: string; keys?: string; enabled: boolean } | null;

export function fillMenu(title: string, items: NativeItem[]): Promise<void> {
  return invoke("fill_menu", { title, items });
}

export function colourMenuBar(background: string, text: string, line: string): Promise<void> {
  return invoke("colour_menu_bar", { background, text, line });
}

/** Without this answer to a request to quit, the window closes in a few seconds. */
export function postponeQuit(): Promise<void> {
  return invoke("postpone_quit");
}

export function quit(): Promise<void> {
  return invoke("quit");
}

import { onEvent, onReconnect } from "./connection";
import type { Event } from "./protocol";

/**
 * Runs `load` now, after each such event and after a reconnection, never twice at once. Returns a function that runs
 * it again and resolves when a load that began after the call has ended.
 */
export function follow(type: Event["type"], load: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> = Promise.resolve();
  let queued: Promise<void> | undefined;
  function refresh(): Promise<void> {
    queued ??= running.then(() => {
      queued = undefined;
      const loading = load();
      running = loading.catch(() => {});
      return running;
    });
    return queued;
  }
  onEvent((event) => event.type === type && void refresh());
  onReconnect(() => void refresh());
  void refresh();
  return refresh;
}

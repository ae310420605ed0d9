import type { ReactElement } from "react";
import { create } from "zustand";
import { loadTerminalFonts } from "../features/terminals/fonts";
import type { Session } from "../host";
import { toastError } from "../shared";

type LazyParts = typeof import("./lazyParts");

const useLoaded = create<{ parts?: LazyParts; failure?: unknown }>(() => ({}));

/** The terminals and the review are most of the code, and the first screen needs neither. */
export async function loadWorkbench(): Promise<void> {
  try {
    const [parts] = await Promise.all([import("./lazyParts"), loadTerminalFonts()]);
    useLoaded.setState({ parts });
  } catch (failure) {
    useLoaded.setState({ failure });
  }
}

/** Runs `action` at once if the workbench has loaded, and otherwise when it has. */
export function withLazyParts(action: (parts: LazyParts) => void): void {
  const { parts, failure } = useLoaded.getState();
  if (parts) action(parts);
  else if (failure) toastError(failure);
  else void loadWorkbench().then(() => withLazyParts(action));
}

export function openRemoved(): void {
  withLazyParts((parts) => parts.openRemoved());
}

/** Nothing until it has loaded. With `lazy`, React would hold it back for 300 ms. */
export function LazyWorkbench({ session }: { session: Session }): ReactElement | null {
  const { parts, failure } = useLoaded();
  if (failure) throw failure;
  return parts ? <parts.Workbench session={session} /> : null;
}

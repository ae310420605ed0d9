import { useEffect, useRef, useState, type RefObject } from "react";
import { toastError } from "./toast";

interface Action {
  /** Starts `work`, unless the last is still going. If the component has gone by the time it fails, a toast says so. */
  run: (work: () => Promise<unknown>) => void;
  busy: boolean;
  /** Why the last run failed. */
  error: unknown;
  setError: (error: unknown) => void;
}

/** The state of what a form or a button sets off. */
export function useAction(): Action {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();
  // A second click can come before `busy` has disabled anything.
  const isRunning = useRef(false);
  const isMounted = useIsMounted();

  function run(work: () => Promise<unknown>): void {
    if (isRunning.current) return;
    isRunning.current = true;
    setBusy(true);
    setError(undefined);
    work()
      .catch((thrown: unknown) => (isMounted.current ? setError(thrown) : toastError(thrown)))
      .finally(() => setBusy((isRunning.current = false)));
  }
  return { run, busy, error, setError };
}

export function useIsMounted(): RefObject<boolean> {
  const isMounted = useRef(true);
  useEffect(() => {
    isMounted.current = true;
    return () => void (isMounted.current = false);
  }, []);
  return isMounted;
}

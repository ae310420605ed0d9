import { useEffect, useState } from "react";

/** The outcome of a promise, which must be memoised. The last value stays until the next promise has ended. */
export function usePromise<Value>(promise: Promise<Value>): { value?: Value; error?: unknown; isPending: boolean } {
  const [last, setLast] = useState<{ promise: unknown; value?: Value; error?: unknown }>();
  useEffect(() => {
    let isWanted = true;
    promise.then(
      (value) => isWanted && setLast({ promise, value }),
      (error: unknown) => isWanted && setLast({ promise, error }),
    );
    return () => void (isWanted = false);
  }, [promise]);
  const isPending = last?.promise !== promise;
  return { value: last?.value, error: isPending ? undefined : last.error, isPending };
}

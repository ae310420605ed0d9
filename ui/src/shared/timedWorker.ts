/**
 * Runs jobs one at a time in a worker that starts on demand, and is replaced when it fails or overruns. Such a job
 * gives null, and so does one whose `signal` aborts while it waits.
 */
export function timedWorker<Job, Answer>(
  start: () => Worker,
  limitMs: number,
): (job: Job, signal?: AbortSignal) => Promise<Answer | null> {
  let worker: Worker | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  const run = (job: Job): Promise<Answer | null> => {
    const running = (worker ??= start());
    return new Promise((resolve) => {
      const giveUp = (): void => {
        clearTimeout(timer);
        running.terminate();
        worker = undefined;
        resolve(null);
      };
      const timer = setTimeout(giveUp, limitMs);
      running.onerror = giveUp;
      running.onmessage = ({ data }: MessageEvent<Answer>) => {
        clearTimeout(timer);
        resolve(data);
      };
      running.postMessage(job);
    });
  };

  return (job, signal) => {
    const answer = queue.then(() => (signal?.aborted ? null : run(job))).catch(() => null);
    queue = answer;
    return answer;
  };
}

import { agentInFront, bringToFront } from "../../data";
import { call, type CheckRun, type Session } from "../../host";
import { toast, toastError } from "../../shared";

export function runCheck({ id }: Session): void {
  call("run_check", { session: id, command: null, env: null }).catch(toastError);
}

export function stopCheck({ id }: Session): void {
  call("stop_check", { session: id }).catch(toastError);
}

const sending = new Set<CheckRun["id"]>();

/** It joins the queue of messages, so it waits for an agent that is busy. Resolves to whether it was queued. */
export async function sendFailure(session: Session, run: CheckRun): Promise<boolean> {
  const agent = agentInFront(session);
  if (!agent) toast("No agent is running in this session. Start or resume one first.");
  if (!agent || sending.has(run.id)) return false;
  sending.add(run.id);
  try {
    await call("send_check_failure", { session: session.id, run: run.id, terminal: agent.id });
    bringToFront(agent);
    toast("The failure is on its way to the agent.");
    return true;
  } catch (thrown) {
    toastError(thrown);
    return false;
  } finally {
    sending.delete(run.id);
  }
}

import { beforeEach, expect, test, vi } from "vitest";
import { call } from "../engine/connection";
import { useSessions } from "../sessions/store";
import { cancelSending, sendDraft, setDraft, useMessages } from "./messages";

vi.mock("../engine/connection");

function agentIs(activity) {
  const terminal = { id: "t", session: "s", activity };
  useSessions.setState({ overview: { sessions: [{ terminals: [terminal] }] } });
  return terminal;
}

beforeEach(() => {
  vi.mocked(call).mockReset().mockResolvedValue(null);
  setDraft("s", "hello");
});

test.each([
  ["idle", true],
  ["unknown", false],
])("a message waits out the turn; if the agent is then %s, submit is %s", async (activity, submit) => {
  const sending = sendDraft(agentIs("working"));
  agentIs("needs-you");
  await Promise.resolve();
  expect(call).not.toHaveBeenCalled();
  agentIs(activity);
  await sending;
  expect(call).toHaveBeenCalledExactlyOnceWith("send_message", { terminal: "t", text: "hello", submit });
  expect(useMessages.getState().drafts.s).toBe("");
});

test("a message that is cancelled or refused stays in the box", async () => {
  const sending = sendDraft(agentIs("working"));
  cancelSending("t");
  expect(await sending).toBe("cancelled");
  expect(call).not.toHaveBeenCalled();

  vi.mocked(call).mockRejectedValue(new Error("It has exited."));
  await expect(sendDraft(agentIs("exited"))).rejects.toThrow("It has exited.");
  expect(useMessages.getState()).toEqual({ drafts: { s: "hello" }, waiting: { t: false } });
});

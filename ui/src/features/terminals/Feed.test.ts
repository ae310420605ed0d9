import { Terminal } from "@xterm/xterm";
import { expect, test, vi } from "vitest";
import { openEngineLink } from "../../host/link";
import { Feed } from "./Feed";

vi.mock("../../host/link");
vi.mock("../../host/connection");

test("what is typed and pasted before the first replay arrives after it, in order and in the program's modes", async () => {
  const replay = new TextEncoder().encode("\x1b[?2004h$ ");
  const written = [];
  let open, send;
  const link = {
    attached: { size: { cols: 10, rows: 4 }, replay_bytes: replay.length },
    write: (bytes) => written.push(new TextDecoder().decode(bytes)),
    read: (onData) => (send = (bytes) => onData(bytes, () => {})),
    setWatched() {},
  };
  vi.mocked(openEngineLink).mockReturnValue(new Promise((resolve) => (open = resolve)));
  const xterm = new Terminal();
  const feed = new Feed("1", xterm, "whole", { onReplayed() {}, onFailure() {} });

  xterm.input("a");
  feed.whenLive(() => xterm.input(xterm.modes.bracketedPasteMode ? "<pasted>" : "pasted"));
  open(link);
  await vi.waitFor(() => expect(send).toBeDefined());
  xterm.input("b");
  send(replay);
  await vi.waitFor(() => expect(written).toHaveLength(3));
  xterm.input("c");
  await vi.waitFor(() => expect(written).toEqual(["a", "<pasted>", "b", "c"]));
});

import { Terminal } from "@xterm/xterm";
import { expect, test, vi } from "vitest";
import { call } from "../../host/connection";
import { openEngineLink } from "../../host/link";
import { attach } from "./attachment";

vi.mock("../../host/link");
vi.mock("../../host/connection");

const bytes = (text) => new TextEncoder().encode(text);
const rows = ({ buffer: { active } }) =>
  Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString(true)).filter(Boolean);

async function attached(xterm, replay, onReplayed = () => {}, before = undefined) {
  const link = {
    written: [],
    isOpen: () => true,
    attached: { size: { cols: 10, rows: 4 }, replay_bytes: replay.length },
  };
  link.write = (input) => link.written.push(new TextDecoder().decode(input));
  link.close = () => new Promise((sent) => (link.finishSending = sent));
  link.read = (onData) => (link.send = (text) => new Promise((done) => onData(bytes(text), done)));
  vi.mocked(openEngineLink).mockResolvedValue(link);
  vi.mocked(call).mockReset().mockResolvedValue(null);
  const attachment = await attach({ terminal: "1" }, xterm, { before, onReplaying() {}, onReplayed, onEnd() {} });
  xterm.onData((text) => attachment.input(bytes(text)));
  return { link, attachment };
}

test("the replay replaces the old screen at the engine's size, and ends in the middle of a message", async () => {
  const xterm = new Terminal();
  xterm.write("stale");
  let atReplay;
  const { link } = await attached(xterm, "0123456789ab", () => (atReplay = rows(xterm)));
  await link.send("01234");
  await link.send("56789ablive");
  expect(atReplay).toEqual(["0123456789", "ab"]);
  expect(rows(xterm)).toEqual(["0123456789", "ablive"]);
});

test("nothing goes back to the program until the replay is drawn", async () => {
  const query = "\x1b[6n";
  const { link, attachment } = await attached(new Terminal(), `${query}x`);
  await link.send(query);
  attachment.resize({ cols: 90, rows: 30 });
  await link.send("x");
  attachment.input(bytes("typed"));
  attachment.resize({ cols: 10, rows: 4 });
  await vi.waitFor(() => expect(link.written).toEqual(["typed"]));
  expect(call).not.toHaveBeenCalled();
});

test("an attachment draws until the next has its whole replay, and its keys go before that one's", async () => {
  const xterm = new Terminal();
  const first = await attached(xterm, "old");
  await first.link.send("old");
  const second = await attached(xterm, "all anew", undefined, first.attachment);
  await second.link.send("all ");
  await first.link.send("er");
  expect(rows(xterm)).toEqual(["older"]);

  first.attachment.input(bytes("a"));
  await second.link.send("anew");
  second.attachment.input(bytes("b"));
  await first.link.send("late");
  expect(rows(xterm)).toEqual(["all anew"]);
  expect([first.link.written, second.link.written]).toEqual([["a"], []]);
  first.link.finishSending();
  await vi.waitFor(() => expect(second.link.written).toEqual(["b"]));
});

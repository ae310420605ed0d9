import { expect, test } from "vitest";
import type { Message, MessageKind, RecordedTurn } from "../../host";
import { hasOnlyPrompts, rowsOf } from "./rows";

function turn(number: number, started_at: number, ended_at: number | null = started_at + 5): RecordedTurn {
  return { number, started_at, ended_at, changed: 0, paths: [], reverted: false };
}

function message(at: number, turn: number | null, kind: MessageKind = "reply"): Message {
  return { id: at, turn, kind, tool: null, text: "", at };
}

test("the messages of two agents at work together stay with their own turns", () => {
  const messages = [message(1, null), message(11, 1), message(21, 2), message(22, 1), message(30, null)];
  expect(rowsOf({ turns: [turn(1, 10), turn(2, 20)], messages }).map(({ key }) => key)).toEqual(
    "message-1 turn-1 message-11 message-22 changes-1 turn-2 message-21 message-30 changes-2".split(" "),
  );
});

test("a message of a forgotten turn does not pass to the turn that took its number", () => {
  expect(rowsOf({ turns: [turn(1, 10)], messages: [message(5, 1)] })[0]?.key).toBe("message-5");
});

test("a corrected prompt takes the place of the first", () => {
  const messages = [message(10, 1, "prompt"), message(11, 1), message(12, 1, "prompt")];
  expect(rowsOf({ turns: [turn(1, 10)], messages }).map(({ key }) => key)).toEqual(
    "turn-1 message-12 message-11 changes-1".split(" "),
  );
});

test("an agent gives only prompts once a turn has ended without a word from it", () => {
  const messages = [message(10, 1, "prompt")];
  expect(hasOnlyPrompts({ turns: [turn(1, 10, null)], messages })).toBe(false);
  expect(hasOnlyPrompts({ turns: [turn(1, 10)], messages })).toBe(true);
  messages.push(message(21, 2, "tool"));
  expect(hasOnlyPrompts({ turns: [turn(1, 10), turn(2, 20, null)], messages })).toBe(false);
  expect(hasOnlyPrompts({ turns: [turn(1, 10), turn(2, 20), turn(3, 30)], messages })).toBe(true);
});

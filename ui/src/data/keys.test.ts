import { renderHook } from "@testing-library/react";
import { afterEach, expect, test, vi } from "vitest";
import { commandForKey, useCommands } from "../shared/commands";
import { boundKeys, pressedKeys, showKeys } from "../shared/keys";
import { useAppearance } from "./appearance";

const onMac = () => vi.spyOn(navigator, "platform", "get").mockReturnValue("MacIntel");
const press = (init: KeyboardEventInit) => new KeyboardEvent("keydown", init);
const ctrlShift = { ctrlKey: true, shiftKey: true };

afterEach(() => {
  vi.restoreAllMocks();
  useAppearance.setState({ keys: {} });
});

/** Offers a few commands, and gives a function that names the one for a key press. */
function offer(): (init: KeyboardEventInit) => string | undefined {
  const commands = { new: "Ctrl+Shift+N", palette: "Ctrl+Shift+P", send: "Ctrl+Enter", larger: "Ctrl+=" };
  renderHook(() =>
    useCommands(
      "Test",
      Object.entries(commands).map(([id, keys]) => ({ id, keys, title: id, run() {} })),
    ),
  );
  return (init) => commandForKey(press(init))?.id;
}

test("the user's keys take the place of the usual ones", () => {
  const commandFor = offer();
  expect(commandFor({ ...ctrlShift, key: "N" })).toBe("new");
  expect(commandFor({ ctrlKey: true, key: "Enter" })).toBeUndefined();

  useAppearance.setState({ keys: { "keys.new_session": "Ctrl+Shift+P", "keys.palette": "none" } });
  expect(commandFor({ ...ctrlShift, key: "N" })).toBeUndefined();
  expect(commandFor({ ...ctrlShift, key: "P" })).toBe("new");
  expect(["Ctrl+Shift+N", "Ctrl+Shift+P"].map(showKeys)).toEqual(["Ctrl Shift P", ""]);
});

test("on a Mac the app's keys are on Cmd, and every Ctrl key is the terminal's", () => {
  onMac();
  const commandFor = offer();
  expect(commandFor({ metaKey: true, key: "n" })).toBe("new");
  expect(commandFor({ metaKey: true, shiftKey: true, key: "p" })).toBe("palette");
  expect(commandFor({ ...ctrlShift, key: "P" })).toBeUndefined();
  expect(["Ctrl+Shift+C", "Ctrl+Shift+V"].map(boundKeys)).toEqual(["Cmd+C", "Cmd+V"]);
  expect(["Ctrl+Shift+P", "Ctrl+Enter", "Shift+A", "+"].map(showKeys)).toEqual(["⇧⌘P", "⌘↵", "⇧A", "+"]);
});

test.each([
  ["US", { ...ctrlShift, key: "?", code: "Slash" }, "Ctrl+Shift+/"],
  ["US", { ...ctrlShift, key: "+", code: "Equal" }, "Ctrl+="],
  ["US", { ...ctrlShift, key: "!", code: "Digit1" }, "Ctrl+Shift+1"],
  ["German", { ...ctrlShift, key: "/", code: "Digit7" }, "Ctrl+Shift+/"],
  ["German", { ...ctrlShift, key: "_", code: "Slash" }, "Ctrl+Shift+-"],
  ["German", { ctrlKey: true, key: "+", code: "BracketRight" }, "Ctrl+="],
  ["Russian", { ...ctrlShift, key: "Т", code: "KeyN" }, "Ctrl+Shift+N"],
  ["Dvorak", { ...ctrlShift, key: "Z", code: "Slash" }, "Ctrl+Shift+Z"],
])("on a %s keyboard %j is %s", (_, init, keys) => {
  expect(pressedKeys(press(init))).toBe(keys);
});

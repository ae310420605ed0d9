import { render, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { useAppearance } from "../../data/appearance";
import { WaitingDialog } from "./WaitingDialog";

vi.mock("../../data/outbox", () => ({
  useOutbox: () => ({ comments: [], notes: [{ id: 1, summary: "Reverted a.txt" }] }),
}));

test("it names the keys that the user has chosen for pasting", () => {
  useAppearance.setState({ keys: { "keys.paste_waiting": "Ctrl+Shift+Z" } });
  render(<WaitingDialog session="1" isHooked={false} />);
  expect(screen.getByRole("dialog")).toHaveTextContent("Ctrl Shift Z pastes them");
});

import { useCommands, type Command } from "../../shared";

/** Offers a view's commands, except while it waits behind another session's review. */
export function useViewCommands(element: () => Element | null, commands: Command[]): void {
  useCommands(
    commands.map((command) => ({
      ...command,
      group: "Review",
      get disabled() {
        return command.disabled || Boolean(element()?.closest("[data-behind]"));
      },
    })),
  );
}

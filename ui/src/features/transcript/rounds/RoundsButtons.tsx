import { ListOrdered } from "lucide-react";
import type { ReactElement } from "react";
import type { SessionId } from "../../../host";
import { Button, IconButton, useCommands } from "../../../shared";
import { openModal } from "../../../shared/modal";
import { RoundsDialog } from "./RoundsDialog";
import { useBuiltinTurns } from "./useBuiltinTurns";

const TITLE = "Show the built-in agent’s rounds";

/** Opens the newest turn that the built-in agent took, if there is one. */
export function SessionRounds({ session }: { session: SessionId }): ReactElement | null {
  const newest = useBuiltinTurns(session).at(-1);
  const open = (): void => openModal(<RoundsDialog session={session} first={newest ?? 0} />);
  useCommands("Terminal", [{ id: "builtin.rounds", title: TITLE, icon: ListOrdered, disabled: !newest, run: open }]);
  return newest ? <IconButton icon={ListOrdered} label={TITLE} onClick={open} /> : null;
}

export function TurnRounds({ session, turn }: { session: SessionId; turn: number }): ReactElement | null {
  if (!useBuiltinTurns(session).includes(turn)) return null;
  return (
    <Button
      variant="quiet"
      icon={ListOrdered}
      onClick={() => openModal(<RoundsDialog session={session} first={turn} />)}
    >
      Rounds
    </Button>
  );
}

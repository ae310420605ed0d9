import { ShieldQuestionMark } from "lucide-react";
import { useRef, useState, type ReactElement } from "react";
import { flushSync } from "react-dom";
import { useEngineQuery } from "../../data";
import type { Session } from "../../host";
import { useCommands } from "../../shared";
import { Card } from "./Card";

/** No event tells that the shell has started or finished a program, so a card that is on show asks again. */
const LOOK_AGAIN_MS = 1000;

interface Props {
  session: Session;
  /** Brings the column back if it is hidden. */
  onReveal: () => void;
}

/** What agents ask of the user through the host tools. One suggestion shows at a time, and a new one waits behind it. */
export function Suggestions({ session, onReveal }: Props): ReactElement | undefined {
  const wanted = session.suggestions > 0 ? { session: session.id, only_pending: true } : null;
  const { value: pending = [], refresh } = useEngineQuery("list_suggestions", wanted, {
    refetchInterval: LOOK_AGAIN_MS,
  });
  const [chosen, setChosen] = useState<string>();
  const card = useRef<HTMLElement>(null);
  const shown = pending.find(({ id }) => id === chosen) ?? pending[0];

  useCommands("Terminal", [
    {
      id: "suggestion",
      title: "Go to the suggestion for your shell",
      icon: ShieldQuestionMark,
      keys: "Ctrl+Shift+A",
      disabled: !shown,
      run: () => {
        flushSync(onReveal);
        card.current?.focus();
      },
    },
  ]);
  if (!shown) return;
  const index = pending.indexOf(shown);
  return (
    <Card
      ref={card}
      suggestion={shown}
      index={index}
      total={pending.length}
      onStep={(by) => setChosen(pending.at((index + by) % pending.length)?.id)}
      refresh={refresh}
    />
  );
}

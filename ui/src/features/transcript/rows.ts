import type { TranscriptTarget } from "../../data";
import type { Message, RecordedTurn, Transcript } from "../../host";

export type Row = { key: string } & (
  { type: "turn" | "changes"; turn: RecordedTurn } | { type: "message"; message: Message }
);

/** Each turn's heading, messages and changes. What was said in no turn follows the turn that began before it. */
export function rowsOf({ turns, messages }: Transcript): Row[] {
  const byNumber = new Map(turns.map((turn) => [turn.number, turn]));
  const said = new Map<RecordedTurn | undefined, Row[]>();
  for (const message of messages) {
    const own = byNumber.get(message.turn ?? 0);
    // An older message was of a forgotten turn with the same number.
    const turn = own && own.started_at <= message.at ? own : turns.findLast((each) => each.started_at <= message.at);
    const rows = said.get(turn) ?? [];
    said.set(turn, rows);
    const row: Row = { key: `message-${message.id}`, type: "message", message };
    // A turn has one prompt, so a second is a correction.
    if (message.kind === "prompt") rows.splice(0, isPrompt(rows[0]) ? 1 : 0, row);
    else rows.push(row);
  }
  return (said.get(undefined) ?? []).concat(
    turns.flatMap((turn): Row[] => [
      { key: `turn-${turn.number}`, type: "turn", turn },
      ...(said.get(turn) ?? []),
      { key: `changes-${turn.number}`, type: "changes", turn },
    ]),
  );
}

function isPrompt(row: Row | undefined): boolean {
  return row?.type === "message" && row.message.kind === "prompt";
}

export function keyOf(target: TranscriptTarget): string {
  return "message" in target ? `message-${target.message}` : `changes-${target.turn}`;
}

/** Whether the newest turn that has ended, and any since, passed with nothing heard from the agent. */
export function hasOnlyPrompts({ turns, messages }: Transcript): boolean {
  const ended = turns.findLast((turn) => turn.ended_at !== null);
  const heard = messages.findLast(({ kind }) => kind !== "prompt");
  return ended !== undefined && (heard === undefined || heard.at < ended.started_at);
}

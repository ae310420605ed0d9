import type { EngineError as WireError, ErrorCode, OsText } from "./protocol";

/** What every call rejects with: `message` names the cause and `hint` the way forward. */
export class EngineError extends Error implements WireError {
  readonly code: ErrorCode;
  readonly hint: string;
  readonly paths: OsText[];

  constructor({ code, message, hint, paths }: WireError) {
    super(message);
    this.code = code;
    this.hint = hint;
    this.paths = paths;
  }
}

/** Gives anything that was thrown the shape that the error views take. */
export function toEngineError(thrown: unknown): EngineError {
  if (thrown instanceof EngineError) return thrown;
  if (typeof thrown === "object" && thrown !== null && "code" in thrown && "hint" in thrown) {
    return new EngineError(thrown as WireError);
  }
  const message = thrown instanceof Error ? thrown.message : String(thrown);
  return new EngineError({ code: "failed", message, hint: "", paths: [] });
}

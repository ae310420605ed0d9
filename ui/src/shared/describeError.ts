/** The cause of anything that was thrown and, if it has a `hint`, the way forward. */
export function describeError(thrown: unknown): { message: string; hint: string } {
  if (typeof thrown !== "object" || thrown === null || !("message" in thrown))
    return { message: String(thrown), hint: "" };
  return { message: String(thrown.message), hint: "hint" in thrown ? String(thrown.hint) : "" };
}

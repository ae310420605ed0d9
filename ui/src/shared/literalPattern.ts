/** A pattern that finds a query as plain text, in any letter case. Its one group is the match. */
export function literalPattern(query: string, flags = ""): RegExp {
  return new RegExp(`(${query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, `iu${flags}`);
}

/** Paths as a shell or an agent reads them. The text holds no control character, so it can never submit anything. */
export function quotePaths(paths: string[]): string {
  return paths.map((path) => `${quote(path)} `).join("");
}

function quote(path: string): string {
  const escaped = path.replaceAll("'", "'\\''").replace(/\0(..)|\p{Cc}/gu, (character, strayByte?: string) => {
    const bytes = strayByte ? `\\x${strayByte}` : encodeURIComponent(character).replaceAll("%", "\\x");
    return `'$'${bytes}''`;
  });
  return `'${escaped}'`;
}

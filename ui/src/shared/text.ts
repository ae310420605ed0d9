const UNSEEN = /[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\u2060\ufeff]/gu;

/** One line of text, with the characters that could hide or reorder it spelt out. */
export function showText(text: string): string {
  return text.replace(UNSEEN, (character) => {
    const code = character.charCodeAt(0);
    // Unicode has a picture for each C0 control.
    if (code < 0x20) return String.fromCharCode(0x2400 + code);
    return `‹U+${code.toString(16).toUpperCase().padStart(4, "0")}›`;
  });
}

/** As `showText`, but lines and tabs stay. */
export function showLines(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(/[^\n\t]+/g, showText);
}

/** A path for display only. A byte that is not UTF-8 comes as a NUL and two hex digits, and shows as `\xe9`. */
export function showPath(path: string): string {
  return showText(path.replaceAll("\0", "\\x"));
}

/** An absolute path, with the home folder as `~`. */
export function showFolder(folder: string, home: string): string {
  const inHome = home.length > 1 && (folder === home || folder.startsWith(`${home}/`));
  return showPath(inHome ? `~${folder.slice(home.length)}` : folder);
}

export function baseName(path: string): string {
  return path.split("/").findLast((part) => part !== "") ?? path;
}

/** The folder that holds a path, with its final slash, or "" at the top. */
export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

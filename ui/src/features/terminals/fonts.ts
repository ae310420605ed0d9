export const BUNDLED_FONTS = ['"JetBrains Mono"', '"Terminal Symbols"'];

/** xterm.js measures its cells once, so no screen may be made before this has ended. */
export function loadTerminalFonts(): Promise<unknown> {
  return Promise.allSettled(
    BUNDLED_FONTS.flatMap((font) => [400, 700].map((weight) => document.fonts.load(`${weight} 13px ${font}`))),
  );
}

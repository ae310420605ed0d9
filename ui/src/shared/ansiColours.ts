/** Theme colours for the eight ANSI ones, which the bright eight share. */
export const ANSI_COLOURS = ["dim", "del", "add", "accent", "info", "kw", "info", "text"];

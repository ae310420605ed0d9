import table from "../../../assets/shortcuts.json";

/** The shortcuts that act throughout the window, and that the settings can change. */
export const SHORTCUTS = table;

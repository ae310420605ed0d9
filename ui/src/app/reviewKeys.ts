/** The keys that act in one place only. A space parts those that share a line. */
// prettier-ignore
export const REVIEW_KEYS: { title: string; keys: [keys: string, meaning: string][] }[] = [
  { title: "In the review", keys: [
    ["J K", "Next or previous change"], ["N P", "Next or previous file"],
    ["A R", "Accept or revert the change"], ["Shift+A Shift+R", "Accept or revert the file"],
    ["U Shift+U", "Undo or redo"], ["L", "Choose lines of the change"],
    ["C", "Comment"], ["S", "Mark the file as seen, or not"],
    ["V Shift+V", "Next or previous view"], ["Ctrl+F", "Find in the file"],
    ["F Shift+F", "Next or previous flag"], ["G Shift+G", "Next or previous group, for A or R"],
    ["/", "Filter files, or search the changes"], ["Shift+P", "Search the whole project"],
    ["D", "Definition and uses"], ["B", "Who wrote this line"], ["Shift+S", "Since I last looked"],
    ["W", "Wrap long lines, or stop"], ["I", "Ignore white space, or stop"],
    ["E", "Edit the change in place"], ["Enter", "Open or close the fold"], ["X", "Close the file to its heading, or open it"],
    ["H", "History of the file"],
    ["M", "This file’s changes are mine"],
    ["T", "Timeline"], ["[ ]", "Earlier or later in the timeline"], ["Escape", "Back from the timeline"],
    ["O", "Open in your editor"], ["Shift+O", "Show in the file manager"], ["Y Shift+Y", "Copy the path, or the full path"],
    ["Space Shift+Space", "Scroll by a page"], ["Home End", "Start or end of the file"],
  ] },
  { title: "While choosing lines", keys: [
    ["↑ ↓", "Move"], ["Space", "Choose the line, or not"], ["Shift+↑ Shift+↓", "Choose more"], ["Escape", "Choose none"],
  ] },
  { title: "In tables, logs, trees and images", keys: [
    ["G", "Go to a row, line or path"], ["F3 Shift+F3", "Next or previous match"], ["E Shift+E", "Next or previous error in a log"],
    ["Ctrl+C", "Copy the selection"], ["+ -", "Zoom in or out"], ["0 1", "Fit the image, or show its actual size"],
  ] },
  { title: "In the message box", keys: [
    ["Ctrl+Enter", "Send"], ["↑ ↓", "Earlier or later message"], ["@", "Name a file"],
  ] },
];

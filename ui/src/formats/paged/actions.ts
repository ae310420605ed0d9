import {
  ArrowDownToLine,
  ArrowUpDown,
  CircleAlert,
  Copy,
  Diff,
  Hash,
  ListFilter,
  Search,
  Square,
  Table,
} from "lucide-react";
import type { CompareOptions, Page } from "../../host";
import { toast, type Command, type MenuItem } from "../../shared";
import type { Reader } from "./Reader";
import { copySelection } from "./selection";

const DELIMITERS: [delimiter: string, label: string][] = [
  [",", "Commas"],
  [";", "Semicolons"],
  ["\t", "Tabs"],
  ["|", "Pipes"],
  [" ", "Spaces"],
];

/** A sheet has no `current` delimiter. */
export function layoutMenuItems(current: string | null, hasHeader: boolean, onReading: Handlers["read"]): MenuItem[] {
  const delimiters = DELIMITERS.map(([delimiter, label]) => ({
    label,
    checked: delimiter === current,
    onSelect: () => onReading({ delimiter }),
  }));
  return [
    ...(current === null ? [] : [{ heading: "Cells are separated by" }, ...delimiters]),
    { heading: "The first row is" },
    { label: "A header", checked: hasHeader, onSelect: () => onReading({ header: true }) },
    { label: "Data", checked: !hasHeader, onSelect: () => onReading({ header: false }) },
    "separator",
    {
      label: current === null ? "Detect it" : "Detect both",
      onSelect: () => onReading({ delimiter: null, header: null }),
    },
  ];
}

export function hasErrors({ form }: Page): boolean {
  return form.kind === "lines" && form.levels.some(({ level }) => level === "error");
}

/** Goes to the next or the previous of these, or says why it cannot. */
export function step(reader: Reader, type: "match" | "error", by: 1 | -1): void {
  const { page, query } = reader.state;
  if (type === "error" && page && !hasErrors(page)) {
    toast(page.work ? "No errors so far." : "No line of this file is an error.");
  } else if (type === "match" && query.text === "") {
    toast("Nothing is being searched for. Press / to search.");
  } else {
    reader.step(type, by);
  }
}

interface Handlers {
  search: () => void;
  goTo: () => void;
  sort: (column: number) => void;
  read: (change: Partial<CompareOptions>) => void;
}

export function actionsOf(reader: Reader, page: Page, means: Handlers): Command[] {
  const { query, cursor, following, halted } = reader.state;
  const { form, change, work } = page;
  const noun = reader.isTable ? "row" : "line";
  const unsearched = query.text === "";
  // prettier-ignore
  const actions: Command[] = [
    { id: "search", title: "Search this file", keys: "/", icon: Search, run: means.search },
    { id: "next-match", title: "Next match", keys: "F3", icon: Search, disabled: unsearched, run: () => step(reader, "match", 1) },
    { id: "previous-match", title: "Previous match", keys: "Shift+F3", icon: Search, disabled: unsearched, run: () => step(reader, "match", -1) },
    { id: "only-matches", title: query.only_matches ? `Show ${noun}s that do not match too` : `Show only matching ${noun}s`, icon: ListFilter, run: () => reader.setQuery({ only_matches: !query.only_matches }) },
    { id: "stop", title: "Stop searching or sorting", icon: Square, disabled: halted || (work?.task !== "searching" && work?.task !== "sorting"), run: () => reader.halt(true) },
    { id: "go-to", title: `Go to ${noun}…`, keys: "G", icon: Hash, run: means.goTo },
    { id: "change", title: change?.appended ? "Go to what was appended" : "Go to the first change", icon: Diff, disabled: !change, run: () => reader.seek({ type: "row", index: change?.index ?? 0 }, "start") },
    { id: "copy", title: "Copy the selection", keys: "Ctrl+C", icon: Copy, disabled: !cursor, run: () => copySelection(reader) },
  ];
  if (form.kind === "lines") {
    // prettier-ignore
    actions.push(
      { id: "next-error", title: "Next error", keys: "E", icon: CircleAlert, disabled: !hasErrors(page), run: () => step(reader, "error", 1) },
      { id: "previous-error", title: "Previous error", keys: "Shift+E", icon: CircleAlert, disabled: !hasErrors(page), run: () => step(reader, "error", -1) },
      { id: "levels", title: query.levels.length > 0 ? "Show every level" : "Show only errors and warnings", icon: ListFilter, run: () => reader.setQuery({ levels: query.levels.length > 0 ? [] : ["error", "warn"] }) },
      { id: "follow", title: following ? "Stop following this file" : "Follow the end of this file", icon: ArrowDownToLine, run: () => reader.follow(!following) },
    );
  }
  if (form.kind === "table") {
    // prettier-ignore
    actions.push(
      { id: "sort", title: "Sort by this column", icon: ArrowUpDown, disabled: !cursor, run: () => means.sort(cursor?.column ?? 0) },
      { id: "header", title: `Read the first row as ${form.has_header ? "data" : "a header"}`, icon: Table, disabled: form.book?.has_schema_names, run: () => means.read({ header: !form.has_header }) },
      ...(form.book ? [] : DELIMITERS).map(([delimiter, label]) => ({ id: label, title: `Separate cells by ${label.toLowerCase()}`, icon: Table, disabled: delimiter === form.delimiter, run: () => means.read({ delimiter }) })),
    );
  }
  return actions.map((action) => ({ ...action, id: `paged.${action.id}` }));
}

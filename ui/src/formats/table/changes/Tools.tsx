import { ChevronDown, KeyRound, ListFilter, Square, SquareCheck, Table } from "lucide-react";
import { useRef, type ReactElement } from "react";
import type { TableChanges } from "../../../host";
import { Button, Menu, useCommands, type MenuItem } from "../../../shared";
import { showText } from "../../../shared/text";
import type { ViewProps } from "../../format";
import { layoutMenuItems } from "../../paged/actions";
import { tally } from "../../parts/changeNavigation";
import parts from "../../parts/parts.module.css";
import styles from "./TableChanges.module.css";
import { changedRows } from "./useGrid";

interface Props extends Pick<ViewProps, "reading" | "onReading"> {
  table: TableChanges;
  unchanged: boolean;
  onUnchanged: (unchanged: boolean) => void;
  /** How much of it there is to choose. */
  layout?: "all" | "header" | "none";
}

const MAX_LISTED = 64;
const NO_KEY = "likeness and order";

export function Tools({ table, reading, onReading, unchanged, onUnchanged, layout = "all" }: Props): ReactElement {
  const bar = useRef<HTMLDivElement>(null);
  const { key } = table;
  const shared = table.columns.filter(({ kind }) => kind === null || kind === "renamed");
  const names = shared.slice(0, MAX_LISTED).map(({ name }) => name);
  const choice = (label: string, chosen: string[]): MenuItem => ({
    label: showText(label),
    checked: JSON.stringify(chosen) === JSON.stringify(key),
    onSelect: () => onReading({ key: chosen }),
  });
  const [first] = key;
  const seconds = first === undefined ? [] : names.filter((name) => name !== first);
  const keys: MenuItem[] = [
    { label: "Whatever matches the most", disabled: !reading.key, onSelect: () => onReading({ key: null }) },
    choice("Likeness and order", []),
    { heading: "One column" },
    ...names.map((name) => choice(name, [name])),
    ...(seconds.length > 0 ? [{ heading: "Two columns" }] : []),
    ...seconds.map((name) => choice(`${first} + ${name}`, [first ?? "", name])),
  ];
  const layoutItems = layoutMenuItems(layout === "all" ? table.delimiter : null, table.has_header, (change) =>
    onReading({ ...change, key: null }),
  );

  const hasRows = changedRows(table) > 0;
  useCommands("Review", [
    {
      id: "cells.unchanged",
      title: unchanged ? "Show changed rows only" : "Show unchanged rows too",
      icon: ListFilter,
      disabled: !hasRows,
      run: () => onUnchanged(!unchanged),
    },
    { id: "cells.key", title: "Match rows by…", icon: KeyRound, run: () => open(bar.current, "key") },
    {
      id: "cells.layout",
      title: "Choose the delimiter or header…",
      icon: Table,
      disabled: layout === "none",
      run: () => open(bar.current, "layout"),
    },
  ]);

  return (
    <div ref={bar} className={parts.toolbar}>
      Rows matched by
      <Menu
        items={keys}
        trigger={
          <Button data-menu="key" className={styles.key}>
            <span>{key.length > 0 ? showText(key.join(" + ")) : NO_KEY}</span>
            <ChevronDown size={12} />
          </Button>
        }
      />
      <span role="status">{tally(table)}</span>
      <span className={parts.end}>
        {hasRows && (
          <Button
            variant="quiet"
            icon={unchanged ? Square : SquareCheck}
            aria-pressed={!unchanged}

            onClick={() => onUnchanged(!unchanged)}
          >
            Changed rows only
          </Button>
        )}
        {layout !== "none" && (
          <Menu
            align="end"
            items={layoutItems}
            trigger={
              <Button data-menu="layout" variant="quiet">
                Layout…
              </Button>
            }
          />
        )}
      </span>
    </div>
  );
}

/** Opens a menu as the keyboard would, so that the arrows work in it. */
function open(bar: HTMLElement | null, menu: string): void {
  const trigger = bar?.querySelector<HTMLElement>(`[data-menu=${menu}]`);
  trigger?.focus();
  trigger?.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowDown", bubbles: true }));
}

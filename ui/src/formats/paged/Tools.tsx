import { ChevronDown, ChevronUp, CircleAlert, Hash, ListFilter } from "lucide-react";
import { useState, type KeyboardEvent, type ReactElement } from "react";
import { useStore } from "zustand";
import type { CompareOptions, Page } from "../../host";
import { Button, count, formatNumber, IconButton, Menu, TextField } from "../../shared";
import parts from "../parts/parts.module.css";
import { ViewEncodingMenu } from "../parts/Problems";
import { hasErrors, layoutMenuItems } from "./actions";
import { Levels } from "./Levels";
import styles from "./Paged.module.css";
import type { Reader } from "./Reader";

interface Props {
  reader: Reader;
  page: Page;
  reading: CompareOptions;
  onReading: (change: Partial<CompareOptions>) => void;
  goingTo: boolean;
  onGoingTo: (goingTo: boolean) => void;
}

export function Tools({ reader, page, reading, onReading, goingTo, onGoingTo }: Props): ReactElement {
  const { query, ordinal } = useStore(reader.store);
  const { form, matches } = page;
  const noun = reader.isTable ? "row" : "line";
  const more = page.work?.task === "searching" ? "+" : "";
  const tally =
    ordinal === null
      ? count(matches, "match", "matches")
      : `${formatNumber(ordinal)} of ${formatNumber(matches)}${more}`;
  return (
    <>
      <span className={styles.group}>
        <IconButton
          icon={ListFilter}
          label={`Only matching ${noun}s`}
          pressed={query.only_matches}
          onClick={() => reader.setQuery({ only_matches: !query.only_matches })}
        />
        {query.text !== "" && (
          <>
            <IconButton
              icon={ChevronUp}
              label="Previous match"
              keys="Shift+Enter"
              onClick={() => reader.step("match", -1)}
            />
            <IconButton icon={ChevronDown} label="Next match" keys="Enter" onClick={() => reader.step("match", 1)} />
            <span role="status">{matches === 0 && !more ? "No matches" : tally}</span>
          </>
        )}
      </span>
      <span className={parts.end}>
        {form.kind === "lines" && (
          <Levels counts={form.levels} chosen={query.levels} onChoose={(levels) => reader.setQuery({ levels })} />
        )}
        {hasErrors(page) && (
          <IconButton icon={CircleAlert} label="Next error" keys="E" onClick={() => reader.step("error", 1)} />
        )}
        {goingTo ? (
          <GoTo reader={reader} label={`Go to ${noun}`} onDone={() => onGoingTo(false)} />
        ) : (
          <IconButton icon={Hash} label={`Go to ${noun}`} keys="G" onClick={() => onGoingTo(true)} />
        )}
        {form.kind === "table" && !form.book?.has_schema_names && (
          <>
            <Menu
              align="end"
              trigger={<Button>Layout…</Button>}
              items={layoutMenuItems(form.book ? null : form.delimiter, form.has_header, onReading)}
            />
            {!form.book && <ViewEncodingMenu view={{ reading, onReading }} />}
          </>
        )}
      </span>
    </>
  );
}

function GoTo({ reader, label, onDone }: { reader: Reader; label: string; onDone: () => void }): ReactElement {
  const [digits, setDigits] = useState("");
  const onKeyDown = (event: KeyboardEvent): void => {
    event.stopPropagation();
    if (event.key !== "Enter" && event.key !== "Escape") return;
    // A sheet's numbers count its title rows and header too.
    const top = reader.isTable ? reader.state.page?.rows[0] : undefined;
    const index = Math.max(0, Number(digits) - (top?.number ? top.number - top.index : 1));
    if (event.key === "Enter" && digits) reader.seek({ type: "row", index });
    reader.viewport.element?.focus();
  };
  return (
    <TextField
      autoFocus
      aria-label={label}
      placeholder={label}
      className={styles.goTo}
      value={digits}
      onChange={(typed) => setDigits(typed.replace(/\D/g, "").slice(0, 12))}
      onKeyDown={onKeyDown}
      onBlur={onDone}
    />
  );
}

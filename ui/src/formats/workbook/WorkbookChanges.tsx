import { useCallback, useContext, useState, type ReactElement } from "react";
import type { ComparedSheet } from "../../host";
import { Loading } from "../../shared";
import { showLines } from "../../shared/text";
import { ChangeNavigatorContext, useChangeNavigator, type ChangeNavigator, type ViewProps } from "../format";
import { FromEndContext } from "../parts/changeNavigation";
import parts from "../parts/parts.module.css";
import { OnlyUnshown, Remarks } from "../parts/Unshown";
import { Changes } from "../table/changes/TableChanges";
import { Tools } from "../table/changes/Tools";
import { useGrid } from "../table/changes/useGrid";
import { SheetTabs } from "./SheetTabs";
import styles from "./Workbook.module.css";

const KINDS = { added: "added", deleted: "removed" };

export function WorkbookChanges(view: ViewProps): ReactElement {
  const fromEnd = useContext(FromEndContext);
  const [{ sheet, isBack }, choose] = useState({ sheet: 0, isBack: fromEnd });
  const [unchanged, setUnchanged] = useState(false);
  const { grid, shown, error } = useGrid(view, unchanged, { sheet, fromEnd: isBack });
  const book = shown?.changes.kind === "workbook" ? shown.changes : undefined;

  // J and K go on from a sheet's last change to the next sheet.
  const register = useContext(ChangeNavigatorContext);
  const [current, count] = [book?.sheet ?? 0, book?.sheets.length ?? 0];
  const acrossSheets = useCallback(
    (inner: ChangeNavigator | null) => {
      const onward = (by: 1 | -1): boolean => {
        const isThere = current + by >= 0 && current + by < count;
        if (isThere) choose({ sheet: current + by, isBack: by < 0 });
        return isThere;
      };
      register(inner && { ...inner, step: (by) => inner.step(by) || onward(by) });
    },
    [register, current, count],
  );

  if (!book) return <Loading label="Comparing rows" />;
  const { versions, reading, onReading } = view;
  const about = book.sheets[current];
  return (
    <div className={parts.frame} data-compare="workbook">
      {about ? (
        <ChangeNavigatorContext value={acrossSheets}>
          <SheetTabs
            tabs={book.sheets.map((each) => ({ ...each, detail: describe(each) }))}
            current={current}
            onChoose={(sheet) => choose({ sheet, isBack: false })}
          />
          {about.schema && <Schemas both={about.schema} />}
          {grid && book.table ? (
            <>
              <Tools
                {...{ table: grid.table, reading, onReading, unchanged }}
                layout={about.has_schema_names ? "none" : "header"}
                onUnchanged={setUnchanged}
              />
              <Changes key={current} grid={grid} versions={versions} sheet={about.name} />
            </>
          ) : (
            <NoRows />
          )}
        </ChangeNavigatorContext>
      ) : (
        <OnlyUnshown title="No cell has changed" versions={versions} />
      )}
      <div className={parts.notices}>
        <Remarks {...{ shown, error, versions }} />
      </div>
    </div>
  );
}

function describe({ kind, old_name, summary }: ComparedSheet): string {
  if (kind === "added" || kind === "deleted") return KINDS[kind];
  return [old_name !== null && `was ${old_name}`, summary].filter(Boolean).join(", ");
}

function Schemas({ both: [old, now] }: { both: [string, string] }): ReactElement {
  const [was, is] = [old, now].map((schema) => (schema === "" ? [] : schema.split("\n"))) as [string[], string[]];
  const marked = (lines: string[], others: string[], kind: string): ReactElement | false =>
    lines.length > 0 && (
      <pre tabIndex={0} aria-label={kind === "added" ? "The new schema" : "The old schema"} className={styles.schema}>
        {lines.map((line, index) => (
          <div key={index} data-kind={others.includes(line) ? undefined : kind}>
            {showLines(line)}
          </div>
        ))}
      </pre>
    );
  return (
    <div className={styles.schemas}>
      {marked(was, is, "deleted")}
      {marked(is, was, "added")}
    </div>
  );
}

function NoRows(): ReactElement {
  useChangeNavigator({ step: () => false, decide: () => {}, anchor: () => null });
  return <p className={styles.none}>No row has changed.</p>;
}

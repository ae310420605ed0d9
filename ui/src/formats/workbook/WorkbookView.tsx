import { SquareFunction, TableProperties } from "lucide-react";
import { useState, type ReactElement } from "react";
import { useStore } from "zustand";
import { Button, Notice } from "../../shared";
import { showLines } from "../../shared/text";
import type { ViewProps } from "../format";
import { PagedView, type GridProps } from "../paged/PagedView";
import { Grid } from "../table/Grid";
import { SheetTabs } from "./SheetTabs";
import styles from "./Workbook.module.css";

export function WorkbookView(view: ViewProps): ReactElement {
  return <PagedView {...view} Grid={Sheets} isContainer />;
}

function Sheets(props: GridProps): ReactElement | null {
  const { reader, table } = props;
  const formulas = useStore(reader.store, ({ query }) => query.formulas ?? false);
  const [showsSchema, setShowsSchema] = useState(false);
  const { book } = table;
  if (!book) return null;
  const hasOnlySchema = table.columns.length === 0;
  return (
    <>
      <SheetTabs
        tabs={book.sheets.map((name) => ({ name }))}
        current={book.sheet}
        onChoose={(sheet) => reader.setQuery({ sheet, sort: null })}
      >
        {book.has_formulas && (
          <Button
            variant="quiet"
            icon={SquareFunction}
            aria-pressed={formulas}
            onClick={() => reader.setQuery({ formulas: !formulas })}
          >
            Formulas
          </Button>
        )}
        {book.schema !== null && !hasOnlySchema && (
          <Button
            variant="quiet"
            icon={TableProperties}
            aria-pressed={showsSchema}
            onClick={() => setShowsSchema(!showsSchema)}
          >
            Schema
          </Button>
        )}
      </SheetTabs>
      {book.note && <Notice>{book.note}</Notice>}
      {book.schema !== null && (showsSchema || hasOnlySchema) && (
        <pre tabIndex={0} aria-label="Schema" className={styles.schema}>
          {showLines(book.schema)}
        </pre>
      )}
      <Grid key={book.sheet} {...props} />
    </>
  );
}

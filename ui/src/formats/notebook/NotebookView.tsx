import { useMemo, type ReactElement } from "react";
import type { NotebookPreview } from "../../host";
import type { ViewProps } from "../format";
import { Page } from "../markdown/Page";
import prose from "../markdown/Prose.module.css";
import { FilePreview } from "../parts/FilePreview";
import { slots } from "../slots";
import { Outputs, Part, promptOf, Source } from "./Cell";
import styles from "./Notebook.module.css";
import { outlineOf } from "./outline";

export function NotebookView(view: ViewProps): ReactElement {
  return (
    <FilePreview
      {...view}
      draw={(preview) => preview.kind === "notebook" && preview.cells.length > 0 && <Cells {...preview} view={view} />}
    />
  );
}

function Cells({ cells, language, view }: NotebookPreview & { view: ViewProps }): ReactElement {
  const blocks = useMemo(() => cells.map((cell, index) => ({ key: String(index + 1), cell })), [cells]);
  const outline = useMemo(() => outlineOf(cells), [cells]);
  const { session, path } = view.versions;
  return (
    <Page
      {...{ view, blocks, ...outline }}
      className={`${prose.withAside} ${styles.notebook}`}
      drawBlock={({ key, cell }) => (
        <>
          <Part margin={promptOf(cell)}>
            <Source cell={cell} language={language} />
            <Outputs outputs={cell.outputs} />
          </Part>
          <span className={prose.aside}>
            <slots.CommentButton
              anchor={{ session, path, line: null, lines: 0, place: `cell ${key}`, quote: cell.source }}
            />
          </span>
        </>
      )}
    />
  );
}

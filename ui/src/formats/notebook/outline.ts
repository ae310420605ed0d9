import type { NotebookCell, TocEntry } from "../../host";
import { parseHtml } from "../markdown/blocks";

/** The headings of the Markdown cells, and the block that each is in. */
export function outlineOf(cells: (NotebookCell | undefined)[]): { toc: TocEntry[]; anchors: Map<string, number> } {
  const [toc, anchors] = [new Array<TocEntry>(), new Map<string, number>()];
  cells.forEach((cell, index) => {
    if (!cell?.html?.includes("<h")) return;
    for (const { id, localName, textContent } of parseHtml(cell.html).querySelectorAll("h1, h2, h3")) {
      const unique = anchors.has(id) ? `${id} ${toc.length}` : id;
      anchors.set(unique, index);
      toc.push({ id: unique, level: Number(localName[1]), text: textContent });
    }
  });
  return { toc, anchors };
}

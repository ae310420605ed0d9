import { keyMaker } from "../parts/keyMaker";

/** A top-level piece of the page. */
export interface Block {
  /** Its HTML, numbered where that repeats, so that it keeps its place on screen when others change. */
  key: string;
  node: Node;
  /** Its first line in the file, and how many it has. */
  lines?: [number, number];
}

/** The parsed document is inert: it loads and runs nothing, and is never attached to the window. */
export function parseHtml(html: string): HTMLElement {
  return new DOMParser().parseFromString(`<!doctype html><body>${html}`, "text/html").body;
}

export function blocksOf(html: string): Block[] {
  const blocks: Block[] = [];
  const unique = keyMaker();
  let lines: Block["lines"];
  for (const node of parseHtml(html).childNodes) {
    const source = node instanceof Element ? node.outerHTML : (node.textContent ?? "");
    if (node instanceof HTMLElement && node.dataset.lines && !node.hasChildNodes()) {
      const [first = 1, count = 1] = node.dataset.lines.split(" ").map((number) => parseInt(number) || 1);
      lines = [first, count];
    } else if (source.trim() !== "") {
      blocks.push({ key: unique(source), node, lines });
    }
  }
  return blocks;
}

/** Which of these holds each anchor. */
export function anchorsIn(nodes: (Node | undefined)[]): Map<string, number> {
  const anchors = new Map<string, number>();
  nodes.forEach((node, index) => {
    if (!(node instanceof Element)) return;
    for (const anchor of [node, ...node.querySelectorAll("[id], a[name]")].map(anchorOf)) {
      if (anchor !== undefined && !anchors.has(anchor)) anchors.set(anchor, index);
    }
  });
  return anchors;
}

export function anchorOf(element: Element): string | undefined {
  return element.getAttribute("id") ?? element.getAttribute("name") ?? undefined;
}

export function quoteOf(node: Node): string {
  return (node.textContent ?? "").trim().replace(/\n{2,}/g, "\n");
}

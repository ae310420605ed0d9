/** A top-level piece of the page. */
export interface Block {
  /** Its HTML, numbered where that repeats, so that it keeps its place on screen when others change. */
  key: string;
  node: Node;
}

export interface Page {
  blocks: Block[];
  /** The block that holds each anchor. */
  anchors: Map<string, number>;
}

/** The parsed document is inert: it loads and runs nothing, and is never attached to the window. */
export function parsePage(html: string): Page {
  const { body } = new DOMParser().parseFromString(`<!doctype html><body>${html}`, "text/html");
  const page: Page = { blocks: [], anchors: new Map() };
  const repeats = new Map<string, number>();
  for (const node of body.childNodes) {
    const source = node instanceof Element ? node.outerHTML : (node.textContent ?? "");
    if (source.trim() === "") continue;
    const repeat = repeats.get(source) ?? 0;
    repeats.set(source, repeat + 1);
    if (node instanceof Element) {
      for (const anchor of [node, ...node.querySelectorAll("[id], a[name]")].map(anchorOf)) {
        if (anchor !== undefined && !page.anchors.has(anchor)) page.anchors.set(anchor, page.blocks.length);
      }
    }
    page.blocks.push({ key: `${repeat}:${source}`, node });
  }
  return page;
}

export function anchorOf(element: Element): string | undefined {
  return element.getAttribute("id") ?? element.getAttribute("name") ?? undefined;
}

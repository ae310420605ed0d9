import { WebLinksAddon } from "@xterm/addon-web-links";
import type { IBuffer, IBufferCellPosition, IBufferRange, ILink, Terminal as Xterm } from "@xterm/xterm";
import { navigation } from "../../data";
import { call, openLink, type Terminal } from "../../host";
import { showKeys, toastError } from "../../shared";
import { mentionsIn } from "../../shared/fileMentions";
import { showPath } from "../../shared/text";

/** How many rows of one wrapped line are read, each way from the pointer. */
const REACH = 8;

export interface Link {
  /** Where it leads, which need not be its text. */
  target: string;
  open: () => void;
}

function webLink(url: string): Link {
  return { target: url, open: () => void openLink(url).catch(toastError) };
}

/** Makes web addresses, and the names of the workspace's files, open with Ctrl+click. */
export function addLinks(xterm: Xterm, terminal: Terminal, element: HTMLElement): void {
  let pointed: Link | undefined;
  const point = (link: Link): void => {
    pointed = link;
    element.title = `${showKeys("Ctrl+click")} to open ${link.target}`;
  };
  // Ahead of xterm.js, which would also report the click to a program that has the mouse, and that opens links too.
  const follow = (event: MouseEvent): void => {
    if (!pointed || event.button !== 0 || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.detail <= 1) pointed.open();
  };
  element.addEventListener("mousedown", follow, { capture: true });
  const web = {
    activate: () => {},
    hover: (_: MouseEvent, url: string) => point(webLink(url)),
    leave() {
      pointed = undefined;
      element.removeAttribute("title");
    },
  };
  xterm.options.linkHandler = web;
  xterm.loadAddon(new WebLinksAddon(web.activate, web));
  xterm.registerLinkProvider({
    provideLinks(row, provide) {
      const toXterm = (link: Link & { range: IBufferRange }): ILink => ({
        text: link.target,
        range: link.range,
        activate: web.activate,
        hover: () => point(link),
        leave: web.leave,
      });
      fileLinks(terminal, lineAt(xterm.buffer.active, row - 1)).then(
        (links) => provide(links.map(toXterm)),
        () => provide(undefined),
      );
    },
  });
}

/** Each link in the rows on show, the lowest first. */
export async function linksOnScreen(xterm: Xterm, terminal: Terminal): Promise<Link[]> {
  const buffer = xterm.buffer.active;
  const rows = Array.from({ length: xterm.rows }, (_, at) => buffer.viewportY + at);
  const starts = rows.filter((row, at) => at === 0 || !buffer.getLine(row)?.isWrapped);
  const found = starts.toReversed().map(async (row) => {
    const line = lineAt(buffer, row);
    const urls = line.text.match(/https?:\/\/[^\s"'<>`]*[^\s"'<>`.,:;!?)\]]/g) ?? [];
    return [...(await fileLinks(terminal, line)), ...urls.map(webLink)];
  });
  return [...new Map((await Promise.all(found)).flat().map((link) => [link.target, link])).values()];
}

interface Line {
  text: string;
  /** The cell of each of the text's code units. */
  cells: IBufferCellPosition[];
}

function lineAt(buffer: IBuffer, row: number): Line {
  let [first, last] = [row, row];
  while (row - first < REACH && first > 0 && buffer.getLine(first)?.isWrapped) first--;
  while (last - row < REACH && buffer.getLine(last + 1)?.isWrapped) last++;
  const line: Line = { text: "", cells: [] };
  for (let y = first; y <= last; y++) {
    const cells = buffer.getLine(y);
    for (let x = 0; cells && x < cells.length; x++) {
      const cell = cells.getCell(x);
      if (!cell?.getWidth()) continue;
      // A wide character that does not fit leaves the last cell of its row unwritten.
      line.text += cell.getChars() || (x === cells.length - 1 ? "" : " ");
      while (line.cells.length < line.text.length) line.cells.push({ x: x + 1, y: y + 1 });
    }
  }
  return line;
}

async function fileLinks(
  { id, session }: Terminal,
  { text, cells }: Line,
): Promise<(Link & { range: IBufferRange })[]> {
  const mentions = mentionsIn(text);
  if (mentions.length === 0) return [];
  const paths = await call("locate_files", { terminal: id, paths: mentions.map(({ path }) => path) });
  return mentions.flatMap((mention, at) => {
    const [path, start, end] = [paths[at], cells[mention.start], cells[mention.end - 1]];
    if (!path || !start || !end) return [];
    const target = showPath(path) + (mention.line ? `:${mention.line}` : "");
    return [{ target, range: { start, end }, open: () => navigation.showFile(session, path, mention.line) }];
  });
}

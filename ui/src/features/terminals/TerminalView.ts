import { FitAddon } from "@xterm/addon-fit";
import { SearchAddon } from "@xterm/addon-search";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { Terminal as Xterm, type IDisposable } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { bringToFront, copyText, findTerminal, readClipboard, startFinding, useTerminals } from "../../data";
import type { Terminal } from "../../host";
import { onFilesDropped } from "../../host/desktop";
import { isMac, isPressed, pressedKeys, showKeys, toastError } from "../../shared";
import { quotePaths } from "../../shared/quotePaths";
import { showText } from "../../shared/text";
import { isForInputMethod, takeOverComposition } from "./composition";
import { Feed } from "./Feed";
import { watchForFlood } from "./flood";
import { drawNow, skipEmptySelections } from "./internals";
import { addLinks, linksOnScreen, type Link } from "./links";
import { appearanceOptions, MOST_MATCHES } from "./options";
import { keepPlaceThroughRepaints } from "./repaint";
import { openWithSharedSheet } from "./sheets";
import styles from "./Terminals.module.css";

const LINE_HEIGHT = 1.1;

export const KEYS = { copy: "Ctrl+Shift+C", paste: "Ctrl+Shift+V", find: "Ctrl+Shift+/" };

export type Pane = "whole" | "main" | "side";

/** The top line of each screen that was scrolled back when it made room for others, by `run`. */
const scrolledTo = new Map<string, number>();

/** A terminal's screen in the window. It stays attached while it is hidden, so that showing it again is instant. */
export class TerminalView {
  readonly element = document.createElement("div");
  readonly search = new SearchAddon({ highlightLimit: MOST_MATCHES });
  readonly feed: Feed;
  private readonly xterm: Xterm;
  private readonly fitter = new FitAddon();
  private readonly observer = new ResizeObserver(() => this.fit());
  private readonly releaseSheet: () => void;
  /** A resumed program has the terminal of the last, and starts at its end wherever that one was being read. */
  private readonly run: string;
  private floodWatch: IDisposable | undefined;
  private disposed = false;

  constructor(
    readonly terminal: Terminal,
    parent: HTMLElement,
    isAhead: boolean,
    onFailure: (error: unknown) => void,
  ) {
    this.xterm = new Xterm({
      ...appearanceOptions(),
      // A right guess saves building its rows twice.
      ...useTerminals.getState().size,
      allowProposedApi: true,
      drawBoldTextInBrightColors: false,
      overviewRuler: { width: 10 },
      macOptionClickForcesSelection: true,
    });
    this.run = `${terminal.id} ${terminal.resumes}`;
    const depth = scrolledTo.has(this.run) ? "whole" : isAhead ? "short" : "recent";
    // First, so that the engine prepares the replay while the screen is built.
    this.feed = new Feed(terminal.id, this.xterm, depth, { onReplayed: (back) => this.takeReplay(back), onFailure });
    this.xterm.loadAddon(this.fitter);
    this.xterm.loadAddon(new Unicode11Addon());
    this.xterm.loadAddon(this.search);
    this.xterm.unicode.activeVersion = "11";
    this.xterm.attachCustomKeyEventHandler((event) => this.passKey(event));
    keepPlaceThroughRepaints(this.xterm);
    takeOverComposition(this.xterm, this.element);
    addLinks(this.xterm, terminal, this.element);

    this.element.className = styles.screen ?? "";
    this.element.dataset.terminal = terminal.id;
    // Window tests read the buffer, since the page holds only the visible rows.
    Object.assign(this.element, { xterm: this.xterm });
    this.element.addEventListener(
      "paste",
      (event) => {
        event.preventDefault();
        event.stopPropagation();
        const text = event.clipboardData?.getData("text/plain");
        if (text) this.pasteText(text);
        else this.paste();
      },
      { capture: true },
    );
    this.element.addEventListener("focusin", () => {
      if (!this.element.hidden && this.element.dataset.pane !== "whole") bringToFront(terminal);
    });
    onFilesDropped(this.element, (paths) => this.pasteText(quotePaths(paths)));
    this.releaseSheet = openWithSharedSheet(this.xterm, this.element);
    skipEmptySelections(this.xterm);
    // Out of sight, xterm.js would keep its old height for a while, and take the next output for a scroll upwards.
    this.xterm.onResize(() => drawNow(this.xterm, !this.element.hidden));
    parent.append(this.element);
    // A change of any option has xterm.js measure its characters again, which it could not do outside the page.
    this.xterm.options.lineHeight = LINE_HEIGHT;
    this.describe();
  }

  /** The room may have changed while it was hidden, and observing afresh reports it before the next paint. */
  show(pane: Pane): void {
    this.floodWatch?.dispose();
    this.element.dataset.pane = pane;
    this.setHidden(false);
    drawNow(this.xterm, true);
    this.observer.observe(this.element);
  }

  hide(onFlood: () => void): void {
    this.floodWatch = watchForFlood(
      this.xterm,
      () => this.feed.isReplaying,
      () => this.disposed || onFlood(),
    );
    this.setHidden(true);
    this.observer.disconnect();
  }

  focus(): void {
    this.xterm.focus();
  }

  copy(): void {
    if (this.xterm.hasSelection()) copyText(this.xterm.getSelection());
  }

  paste(): void {
    readClipboard(this.terminal.session).then((text) => this.pasteText(text), toastError);
  }

  links(): Promise<Link[]> {
    return linksOnScreen(this.xterm, this.terminal);
  }

  applyAppearance(): void {
    this.xterm.options = appearanceOptions();
    this.feed.limitHistory();
    this.describe();
    this.fit();
  }

  dispose(): void {
    this.disposed = true;
    const { viewportY, baseY } = this.xterm.buffer.active;
    if (viewportY < baseY && this.feed.depth === "whole") scrolledTo.set(this.run, viewportY);
    this.feed.close();
    this.observer.disconnect();
    this.releaseSheet();
    this.xterm.dispose();
    this.element.remove();
  }

  private takeReplay(scrolledBack: number): void {
    // Laid out now, its rows need not be when it is shown.
    if (this.element.hidden && "drawn" in this.element.dataset) drawNow(this.xterm, false);
    this.element.dataset.drawn = "";
    this.element.toggleAttribute("data-ready", this.feed.depth === "whole");
    if (scrolledBack > 0) scrolledTo.set(this.run, this.xterm.buffer.active.baseY - scrolledBack);
    this.fit();
  }

  /** Tab goes to the program, so a screen reader says how to leave. */
  private describe(): void {
    const way = `${showKeys("Ctrl+Shift+P")} opens the commands, which lead out of it`;
    this.xterm.textarea?.setAttribute("aria-label", `Terminal: ${showText(this.terminal.title)}. ${way}`);
  }

  private setHidden(hidden: boolean): void {
    this.feed.setShown(!hidden);
    this.element.hidden = hidden;
    this.element.ariaHidden = String(hidden);
    if (this.xterm.textarea) this.xterm.textarea.tabIndex = hidden ? -1 : 0;
  }

  private pasteText(text: string): void {
    // An escape in the text could end the brackets around it, and the rest would count as typed.
    if (text) this.feed.whenLive(() => this.xterm.paste(text.replaceAll("\x1b", "␛")));
    this.focus();
  }

  private fit(): void {
    if (this.feed.isReplaying || this.element.hidden || this.element.clientWidth === 0) return;
    this.fitter.fit();
    const size = { cols: this.xterm.cols, rows: this.xterm.rows };
    if (this.element.dataset.pane !== "side") useTerminals.setState({ size });
    this.feed.resize(size);
    this.restoreScroll();
  }

  private restoreScroll(): void {
    const line = scrolledTo.get(this.run);
    if (line === undefined) return;
    scrolledTo.delete(this.run);
    // xterm.js learns how far it can scroll when it next draws.
    const drawing = this.xterm.onRender(() => {
      drawing.dispose();
      requestAnimationFrame(() => this.xterm.scrollToLine(line));
    });
    this.xterm.refresh(0, 0);
  }

  /** Whether xterm.js should have the key. */
  private passKey(event: KeyboardEvent): boolean {
    // It has the focus for a moment after another has come to the front.
    if (this.element.hidden) {
      event.preventDefault();
      return false;
    }
    if (isForInputMethod(event)) return false;
    const action = this.actionFor(event);
    if (!action) return true;
    event.preventDefault();
    if (event.type === "keydown") action();
    return false;
  }

  private actionFor(event: KeyboardEvent): (() => void) | undefined {
    const keys = pressedKeys(event);
    // The Edit menu has these. A Mac asks for leave each time that a page reads the clipboard by itself.
    if (isMac() && (keys === "Cmd+C" || keys === "Cmd+V")) return undefined;
    if (isPressed(KEYS.copy, event) || keys === "Ctrl+Insert") return () => this.copy();
    if (isPressed(KEYS.paste, event)) return () => this.paste();
    if (isPressed(KEYS.find, event)) return () => startFinding(this.terminal.id);
    // Agents read Alt+Enter as a new line, whereas Shift+Enter would reach them as a plain Enter.
    const isAgent = findTerminal(this.terminal.id)?.has_agent;
    return keys === "Shift+Enter" && isAgent ? () => this.xterm.input("\x1b\r") : undefined;
  }
}

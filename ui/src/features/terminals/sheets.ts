import type { Terminal as Xterm } from "@xterm/xterm";

/** The names that hold the number of their screen. */
const NUMBERED = /(renderer-owner-|blink_[a-z]+_)\d+/g;

interface Sheet {
  className: string;
  element: HTMLStyleElement;
  users: number;
}

/** By their rules. A program can change its own screen's colours, so there may be more than one. */
const sheets = new Map<string, Sheet>();
let made = 0;

/**
 * Opens a screen in `element`, which must not be in the page yet, and gives a function for when it is disposed of.
 *
 * xterm.js gives each screen three style sheets, and writes one again at every resize. Each time, WebKit styles and
 * lays out the whole page anew. So they are kept out of the page, and screens that look alike share one copy.
 */
export function openWithSharedSheet(xterm: Xterm, element: HTMLElement): () => void {
  xterm.open(element);
  const own = document.createElement("div");
  own.append(...element.querySelectorAll("style"));

  let rules = "";
  const follow = (): void => {
    const before = rules;
    rules = own.textContent.replace(NUMBERED, "$1");
    if (rules === before) return;
    xterm.element?.classList.add(take(rules));
    xterm.element?.classList.remove(...release(before));
  };
  const observer = new MutationObserver(follow);
  observer.observe(own, { subtree: true, childList: true, characterData: true });
  follow();
  return () => {
    observer.disconnect();
    release(rules);
  };
}

function take(rules: string): string {
  let sheet = sheets.get(rules);
  if (!sheet) {
    sheet = {
      className: `xterm-dom-renderer-owner-shared-${++made}`,
      element: document.createElement("style"),
      users: 0,
    };
    sheet.element.textContent = rules.replace(/renderer-owner-|blink_[a-z]+_/g, `$&shared-${made}`);
    document.body.append(sheet.element);
    sheets.set(rules, sheet);
  }
  sheet.users++;
  return sheet.className;
}

function release(rules: string): string[] {
  const sheet = sheets.get(rules);
  if (sheet && --sheet.users === 0) {
    sheet.element.remove();
    sheets.delete(rules);
  }
  return sheet ? [sheet.className] : [];
}

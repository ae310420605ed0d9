// An editor must outlive the row that it stands in, which goes when it is scrolled away or its file changes. Otherwise
// the keyboard would fall back to the review in mid-word, where letters decide. So it is drawn once, into an element of
// its own, and that element moves between its row and a dock at the foot of the review.

import { useCallback, type ReactElement } from "react";

export class Home {
  readonly element = document.createElement("div");
  private dock: HTMLElement | null = null;
  private slots: HTMLElement[] = [];

  constructor() {
    this.element.dataset.typing = "";
  }

  readonly attachDock = (dock: HTMLElement | null): (() => void) => {
    this.dock = dock;
    this.move();
    return () => void (this.dock = this.dock === dock ? null : this.dock);
  };

  attachSlot(slot: HTMLElement): () => void {
    this.slots.push(slot);
    this.move();
    return () => {
      this.slots = this.slots.filter((other) => other !== slot);
      this.move();
    };
  }

  private move(): void {
    const [parent, focused] = [this.slots.at(-1) ?? this.dock, document.activeElement];
    if (!parent || parent === this.element.parentElement) return;
    const selection = getSelection();
    const { anchorNode, anchorOffset = 0, focusNode, focusOffset = 0 } = selection ?? {};
    const hadFocus = focused instanceof HTMLElement && this.element.contains(focused);
    parent.append(this.element);
    if (!hadFocus) return;
    focused.focus({ preventScroll: true });
    // A field keeps its caret, but editable text does not.
    if (focused.isContentEditable && anchorNode && focusNode) {
      selection?.setBaseAndExtent(anchorNode, anchorOffset, focusNode, focusOffset);
    }
  }
}

/** One home for each session. */
export function homes(): (session: string) => Home {
  const made = new Map<string, Home>();
  return (session) => {
    const home = made.get(session) ?? new Home();
    made.set(session, home);
    return home;
  };
}

/** Where an editor stands for as long as this is drawn. */
export function Slot({ home }: { home: Home }): ReactElement {
  return <div ref={useCallback((slot: HTMLDivElement) => home.attachSlot(slot), [home])} />;
}

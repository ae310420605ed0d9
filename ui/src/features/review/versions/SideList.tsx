import { useEffect, useId, type KeyboardEvent, type ReactElement, type ReactNode } from "react";
import { clamp, keyName } from "../../../shared";
import { useFixedHeightRows } from "../../../shared/useFixedHeightRows";
import styles from "./Versions.module.css";

const ROW_HEIGHT = 52;
const STEPS: Record<string, number> = { ArrowDown: 1, J: 1, ArrowUp: -1, K: -1, End: Infinity, Home: -Infinity };

interface Props<Item> {
  label: string;
  items: Item[];
  shown: Item;
  /** One more that is marked. */
  other?: Item;
  onShow: (item: Item) => void;
  children: (item: Item) => ReactNode;
}

/** The column from which one thing is shown. It takes the focus, unless the user is typing. */
export function SideList<Item>({ label, items, shown, other, onShow, children }: Props<Item>): ReactElement {
  const id = useId();
  const [virtualizer, scroller] = useFixedHeightRows(items.length, ROW_HEIGHT, {
    overscan: 6,
    paddingStart: 4,
    paddingEnd: 4,
  });
  useEffect(
    () => void (document.activeElement?.matches("[data-typed] input") || scroller.current?.focus()),
    [scroller],
  );
  const row = items.indexOf(shown);
  useEffect(() => virtualizer.scrollToIndex(row), [virtualizer, row]);

  function onKeyDown(event: KeyboardEvent): void {
    const step = STEPS[keyName(event.nativeEvent)];
    if (step === undefined) return;
    event.preventDefault();
    onShow(items[clamp(row + step, 0, items.length - 1)] ?? shown);
  }

  return (
    <div
      ref={scroller}
      role="listbox"
      aria-label={label}
      aria-activedescendant={`${id}${row}`}
      tabIndex={0}
      className={styles.list}
      onKeyDown={onKeyDown}
    >
      <div role="none" style={{ position: "relative", height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const item = items[index];
          return (
            item && (
              <div
                key={index}
                id={`${id}${index}`}
                role="option"
                aria-selected={item === shown}
                aria-setsize={items.length}
                aria-posinset={index + 1}
                data-other={item === other || undefined}
                className={styles.version}
                style={{ top: start, height: ROW_HEIGHT - 2 }}
                onClick={() => onShow(item)}
              >
                {children(item)}
              </div>
            )
          );
        })}
      </div>
    </div>
  );
}

import { useEffect, useId, useState, type ComponentProps, type KeyboardEvent } from "react";

interface Listbox<Item> {
  marked: Item | undefined;
  input: ComponentProps<"input">;
  list: ComponentProps<"div">;
  option: (index: number) => ComponentProps<"div">;
}

/** The props for a text field whose arrow keys and Enter choose from the list below it. */
export function useListbox<Item>(
  items: Item[],
  onChoose: (item: Item) => void,
  onType: (text: string) => void,
): Listbox<Item> {
  const id = useId();
  const [index, setIndex] = useState(0);
  useEffect(() => {
    document.getElementById(`${id}-${index}`)?.scrollIntoView({ block: "nearest" });
  }, [id, index]);

  function choose(at: number): void {
    const item = items[at];
    if (item !== undefined) onChoose(item);
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (items.length === 0 || event.nativeEvent.isComposing) return;
    if (event.key === "Enter") choose(index);
    else if (event.key === "ArrowDown") setIndex((index + 1) % items.length);
    else if (event.key === "ArrowUp") setIndex((index + items.length - 1) % items.length);
    else return;
    event.preventDefault();
  }

  return {
    marked: items[index],
    input: {
      autoFocus: true,
      role: "combobox",
      "aria-expanded": true,
      "aria-controls": id,
      "aria-activedescendant": `${id}-${index}`,
      spellCheck: false,
      onKeyDown,
      onChange(event) {
        onType(event.target.value);
        setIndex(0);
        document.getElementById(id)?.scrollTo({ top: 0 });
      },
    },
    list: { id, role: "listbox", "aria-label": "Matches" },
    option: (at) => ({
      id: `${id}-${at}`,
      role: "option",
      "aria-selected": at === index,
      onPointerMove: () => setIndex(at),
      onClick: () => choose(at),
    }),
  };
}

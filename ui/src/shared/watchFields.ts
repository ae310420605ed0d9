type Field = HTMLInputElement | HTMLTextAreaElement;

/** A query is not worth keeping, and a password is not kept. */
const FIELDS = "textarea, input:is(:not([type]), [type=text]):not([role=searchbox], [role=combobox])";

/** What was typed in the dialogs that were dismissed: by dialog, and then by field and the text that it began with. */
const kept = new Map<string, Map<string, string>>();

export interface FieldWatcher {
  /** Whether the user has typed or chosen anything. */
  isTouched: () => boolean;
  /** Keeps the text for the next dialog of this name, unless the user goes on to use this one. */
  keep: () => void;
  stop: () => void;
}

/** Follows what is typed in a dialog's fields, and gives them back what they held when it was last dismissed. */
export function watchFields(dialog: HTMLElement, name: string): FieldWatcher {
  const texts = kept.get(name) ?? new Map<string, string>();
  const toRestore = new Set(texts.keys());
  const keys = new WeakMap<Field, string>();
  let isTouched = false;
  kept.delete(name);

  function keyOf(field: Field): string {
    const key = keys.get(field) ?? initialKeyOf(field);
    keys.set(field, key);
    return key;
  }
  function restore(): void {
    for (const field of toRestore.size > 0 ? dialog.querySelectorAll<Field>(FIELDS) : []) {
      if (field.readOnly || !toRestore.delete(initialKeyOf(field))) continue;
      // React takes no notice of a `value` that a script sets.
      field.setRangeText(texts.get(keyOf(field)) ?? "", 0, field.value.length, "end");
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
  }
  function note({ target, type }: Event): void {
    if (!(target instanceof Element)) return;
    isTouched ||= target.matches(":not([role=searchbox], [role=combobox])");
    if (!target.matches(FIELDS)) return;
    const key = keyOf(target as Field);
    if (type === "input") texts.set(key, (target as Field).value);
  }

  const listening = new AbortController();
  const { signal } = listening;
  for (const type of ["beforeinput", "input"]) dialog.addEventListener(type, note, { signal });
  for (const type of ["click", "submit"]) dialog.addEventListener(type, () => kept.delete(name), { signal });
  // A field may come with a choice, or with the engine's answer.
  const observer = new MutationObserver(restore);
  observer.observe(dialog, { childList: true, subtree: true });
  queueMicrotask(restore);
  return {
    isTouched: () => isTouched,
    keep: () => void (texts.size > 0 && kept.set(name, texts)),
    stop() {
      listening.abort();
      observer.disconnect();
    },
  };
}

function initialKeyOf(field: Field): string {
  const label = field.getAttribute("aria-label") ?? (field.name || field.labels?.[0]?.textContent);
  return JSON.stringify([label, field.value]);
}

import { RotateCcw } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState, type ReactElement } from "react";
import { Button, formatKeys, IconButton, pressedKeys } from "../../shared";
import { Row } from "./rows";
import styles from "./Settings.module.css";
import { useSetting } from "./useSetting";

const MODIFIERS = ["Control", "Shift", "Alt", "AltGraph", "Meta", "Super", "CapsLock"];

export function KeyRow({ name, label }: { name: string; label: string }): ReactElement {
  const { value, usual, locked, error, save, forgetError } = useSetting(name);
  const [listening, setListening] = useState(false);
  const button = useRef<HTMLButtonElement>(null);

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (MODIFIERS.includes(event.key) || event.code === "Tab") return;
    event.preventDefault();
    event.stopPropagation();
    setListening(false);
    if (event.key !== "Escape") save(event.key === "Backspace" ? "none" : pressedKeys(event));
  });
  useEffect(() => {
    if (!listening) return;
    // Ahead of the dialog, which Escape would close.
    const listener = (event: KeyboardEvent): void => onKey(event);
    window.addEventListener("keydown", listener, { capture: true });
    return () => window.removeEventListener("keydown", listener, { capture: true });
  }, [listening]);

  function listen(): void {
    forgetError();
    setListening(true);
    button.current?.focus();
  }
  function putBack(): void {
    button.current?.focus();
    save("");
  }
  const keys = listening ? "Press the keys…" : value === "none" ? "None" : formatKeys(value);
  return (
    <Row name={name} label={label} error={error}>
      {value !== usual && <IconButton icon={RotateCcw} label={`Go back to ${formatKeys(usual)}`} onClick={putBack} />}
      <Button
        ref={button}
        id={name}
        aria-label={`${label}: ${keys}`}
        className={styles.keys}
        variant={listening ? "primary" : "default"}
        disabled={locked}
        onClick={listen}
        onBlur={() => setListening(false)}
      >
        {keys}
      </Button>
    </Row>
  );
}

import { useRef, type KeyboardEvent, type PointerEvent, type ReactElement } from "react";
import { clamp } from "../shared";
import styles from "./App.module.css";

interface Props {
  label: string;
  /** The width of the column to its left. */
  value: number;
  min: number;
  max: number;
  onChange: (width: number) => void;
}

const STEPS: Record<string, number> = { ArrowLeft: -24, ArrowRight: 24 };

export function Splitter({ label, value, min, max, onChange }: Props): ReactElement {
  const columnLeft = useRef(0);
  function grab(event: PointerEvent): void {
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
    columnLeft.current = event.clientX - value;
  }
  function drag(event: PointerEvent): void {
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    onChange(clamp(Math.round(event.clientX - columnLeft.current), min, max));
  }
  function nudge(event: KeyboardEvent): void {
    const step = STEPS[event.key];
    if (step) onChange(clamp(value + step, min, max));
  }
  return (
    <div
      role="separator"
      tabIndex={0}
      aria-orientation="vertical"
      aria-label={label}
      aria-valuenow={value}
      aria-valuemin={min}
      aria-valuemax={max}
      className={styles.splitter}
      onPointerDown={grab}
      onPointerMove={drag}
      onKeyDown={nudge}
    />
  );
}

import { useState, type ReactElement, type SyntheticEvent } from "react";
import { call, type Storage } from "../../../host";
import { Button, ErrorNotice, TextField, WarningCard } from "../../../shared";
import styles from "./Storage.module.css";

interface Limit {
  key: string;
  label: string;
  unit: string;
  saved: number;
}

/** How long and how much is kept. */
export function Retention({ storage, onSaved }: { storage: Storage; onSaved: () => void }): ReactElement {
  const limits: Limit[] = [
    { key: "history.days", label: "Keep turns for", unit: "days", saved: storage.keep_days },
    { key: "history.max_mb", label: "and at most", unit: "MiB per folder", saved: storage.max_bytes / 2 ** 20 },
  ];
  const [typed, setTyped] = useState<Record<string, string>>({});
  const [error, setError] = useState<unknown>();
  const [wasSaved, setWasSaved] = useState(false);
  const textOf = ({ key, saved }: Limit): string => typed[key] ?? String(saved);
  const numberOf = (limit: Limit): number => wholeNumber(textOf(limit));
  const changed = limits.filter((limit) => numberOf(limit) !== limit.saved);
  const mistyped = changed.some((limit) => Number.isNaN(numberOf(limit)));
  const lowered = !mistyped && changed.some((limit) => numberOf(limit) < limit.saved);

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (mistyped || changed.length === 0) return;
    setError(undefined);
    call("set_limits", { limits: changed.map((limit) => ({ key: limit.key, value: String(numberOf(limit)) })) })
      .then(() => {
        setWasSaved(true);
        setTyped({});
      }, setError)
      .finally(onSaved);
  }

  return (
    <form aria-label="History" onSubmit={submit}>
      <h3>History</h3>
      <div className={styles.heading}>
        {limits.map((limit) => (
          <label key={limit.key} className={styles.limit}>
            {limit.label}
            <TextField
              name={limit.key}
              inputMode="numeric"
              aria-invalid={Number.isNaN(numberOf(limit))}
              value={textOf(limit)}
              onChange={(text) => {
                setTyped({ ...typed, [limit.key]: text });
                setError(undefined);
              }}
            />
            {limit.unit}
          </label>
        ))}
        <span className={styles.grow} />
        <Button type="submit" variant={lowered ? "danger" : "default"} disabled={changed.length === 0 || mistyped}>
          Save
        </Button>
      </div>
      {error !== undefined ? (
        <ErrorNotice error={error} />
      ) : lowered ? (
        <WarningCard>
          Turns past a lower limit expire for good: they can no longer be shown, reverted or restored.
        </WarningCard>
      ) : (
        <p className={styles.note}>
          {mistyped
            ? "Give whole numbers, such as 30 and 5120."
            : `${wasSaved && changed.length === 0 ? "Saved. " : ""}Past either limit the oldest turns expire. Changes still to review never do.`}
        </p>
      )}
    </form>
  );
}

/** NaN unless it is digits, with or without commas between the thousands. */
function wholeNumber(text: string): number {
  return /^(\d+|\d{1,3}(,\d{3})+)$/.test(text.trim()) ? Number(text.replaceAll(",", "")) : NaN;
}

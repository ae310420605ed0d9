import { File, Folder, ShieldCheck } from "lucide-react";
import { useState, type ReactElement } from "react";
import { Button, ErrorNotice, formatBytes, formatNumber, Spinner } from "../../shared";
import { showPath } from "../../shared/text";
import styles from "./Protection.module.css";
import type { Item } from "./useUnprotected";

const MORE = 50;

export const WARNING = "Belay keeps no copy of these, so if an agent changes or deletes them they cannot be restored.";

interface Props {
  items: Item[];
  /** How many show at first. */
  cap: number;
  onProtect: (item: Item) => Promise<void>;
}

export function ItemList({ items, cap, onProtect }: Props): ReactElement {
  const [limit, setLimit] = useState(cap);
  const rest = items.length - limit;
  return (
    <ul className={styles.items} aria-label="Not protected">
      {items.slice(0, limit).map((item) => (
        <Row key={item.path} item={item} onProtect={() => void onProtect(item)} />
      ))}
      {rest > 0 && (
        <li className={styles.more}>
          <Button variant="quiet" onClick={() => setLimit(limit + MORE)}>
            Show {rest > MORE ? `${MORE} more of ${formatNumber(rest)}` : `${rest} more`}
          </Button>
        </li>
      )}
    </ul>
  );
}

const LABELS = { open: "Protect", busy: "Protecting…", protected: "Protected" };

const REASONS = { budget: "Over the budget", unreadable: "Unreadable", rebuildable: "Can be made again" };

function Row({ item, onProtect }: { item: Item; onProtect: () => void }): ReactElement {
  const { state, error } = item;
  const path = showPath(item.path);
  const Icon = item.path.endsWith("/") ? Folder : File;
  return (
    <li className={styles.item} data-state={state}>
      <div className={styles.row}>
        <Icon size={14} />
        <span className={styles.path} title={path}>
          {path}
        </span>
        <span className={styles.reason}>{state !== "protected" && REASONS[item.reason]}</span>
        <span className={styles.size}>
          {item.more && "over "}
          {formatBytes(item.bytes)}
        </span>
        {/* One button in every state, so that it keeps the focus. */}
        <Button
          className={styles.protect}
          aria-label={`${LABELS[state]} ${path}`}
          aria-disabled={state !== "open"}
          icon={state === "protected" ? ShieldCheck : undefined}
          onClick={state === "open" ? onProtect : undefined}
        >
          {state === "busy" && <Spinner size={11} />}
          {LABELS[state]}
        </Button>
      </div>
      {error && <ErrorNotice error={error} />}
    </li>
  );
}

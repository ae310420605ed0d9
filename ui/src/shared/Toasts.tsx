import { CircleAlert, TriangleAlert, X } from "lucide-react";
import { useEffect, useState, type ReactElement } from "react";
import { Button } from "./Button";
import { TextWithCode } from "./States";
import { dismissToast, useToasts, type Toast } from "./toast";
import styles from "./Toasts.module.css";

export function Toasts(): ReactElement {
  const toasts = useToasts((state) => state.toasts);
  return (
    <div role="region" className={styles.toasts} aria-live="polite" aria-label="Notifications">
      {toasts.map((toast) => (
        <Message key={toast.id} {...toast} />
      ))}
    </div>
  );
}

function Message({ id, text, action, failure, warning }: Toast): ReactElement {
  const [held, setHeld] = useState(false);
  useEffect(() => {
    if (held) return;
    const timer = setTimeout(() => dismissToast(id), failure || warning ? 15_000 : 7_000);
    return () => clearTimeout(timer);
  }, [id, held, failure, warning]);
  return (
    <div
      role={failure ? "alert" : "status"}
      className={styles.toast}
      onPointerEnter={() => setHeld(true)}
      onPointerLeave={() => setHeld(false)}
      onFocus={() => setHeld(true)}
      onBlur={() => setHeld(false)}
      // A click leaves the focus where the user is working.
      onMouseDown={(event) => event.preventDefault()}
    >
      {failure && <CircleAlert size={15} color="var(--del)" />}
      {warning && <TriangleAlert size={15} color="var(--accent)" role="img" aria-label="Warning" />}
      <span>
        <TextWithCode text={text} />
      </span>
      {action && (
        <Button
          keys={action.keys}
          onClick={() => {
            dismissToast(id);
            action.run();
          }}
        >
          {action.label}
        </Button>
      )}
      <Button variant="quiet" icon={X} aria-label="Dismiss" onClick={() => dismissToast(id)} />
    </div>
  );
}

import { CircleAlert, CircleCheck, Stethoscope, TriangleAlert } from "lucide-react";
import { useEffect, useRef, useState, type ReactElement } from "react";
import { call, type DoctorCheck } from "../../../host";
import { Button, ErrorNotice, Spinner, TextWithCode, useAction } from "../../../shared";
import { showText } from "../../../shared/text";
import styles from "./Storage.module.css";

const MARKS = {
  ok: <CircleCheck size={14} color="var(--add)" role="img" aria-label="Fine" />,
  warning: <TriangleAlert size={14} color="var(--accent)" role="img" aria-label="Warning" />,
  failed: <CircleAlert size={14} color="var(--del)" role="img" aria-label="Failed" />,
};

/** Only on request, since they read the whole store. */
export function HealthChecks(): ReactElement {
  const { run, busy, error } = useAction();
  const [checks, setChecks] = useState<DoctorCheck[]>();
  const section = useRef<HTMLElement>(null);
  useEffect(() => void (checks && section.current?.scrollIntoView({ block: "nearest" })), [checks]);

  function check(): void {
    setChecks(undefined);
    run(() => call("doctor", {}).then(setChecks));
  }

  return (
    <section ref={section} aria-label="Health">
      <div className={styles.heading}>
        <div className={styles.grow}>
          <h3>Health</h3>
          <p className={styles.note}>Checks that the store is whole, and says where its key is kept.</p>
        </div>
        {busy && <Spinner label="Checking" />}
        <Button icon={Stethoscope} onClick={check}>
          Run the checks
        </Button>
      </div>
      {error !== undefined && <ErrorNotice error={error} />}
      {checks && (
        <ul className={styles.box} aria-label="Checks">
          {checks.map(({ name, status, detail }, index) => (
            <li key={index} className={styles.check}>
              {MARKS[status]}
              <b>{name}</b>
              <span>
                <TextWithCode text={showText(detail)} />
              </span>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}

import type { ReactElement } from "react";
import type { Origin, OsText } from "../../../host";
import { Pill } from "../../../shared";
import { showText } from "../../../shared/text";
import { useSessionReview } from "../state/context";
import { isOutsideSession, labelOrigins } from "../wording";
import styles from "./Diff.module.css";

/** Who made a change. A click on a turn opens it at this file. */
export function Origins({ origins, path }: { origins: Origin[]; path: OsText }): ReactElement[] {
  const { model, timeline } = useSessionReview();
  const isOrigin = (number: number): boolean => origins.some((it) => it.type === "turn" && it.number === number);
  const prompts = (model.state.review?.turns ?? [])
    .filter(({ number, prompt }) => prompt && isOrigin(number))
    .map(({ number, prompt }) => `Turn ${number}: ${showText(prompt?.slice(0, 300) ?? "")}`);
  return labelOrigins(origins).map(({ label, origin }) =>
    origin.type === "turn" && !model.scope ? (
      <button
        key={label}
        className={styles.origin}
        title={[...prompts, `Click to open turn ${origin.number}`].join("\n")}
        onClick={() => timeline.open(origin, path)}
      >
        <Pill>{label}</Pill>
      </button>
    ) : (
      <Pill key={label} tone={isOutsideSession(origin) ? "accent" : "dim"}>
        {label}
      </Pill>
    ),
  );
}

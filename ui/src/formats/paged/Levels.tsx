import type { ReactElement } from "react";
import type { LevelCount, LogLevel } from "../../host";
import { formatNumber } from "../../shared";
import styles from "./Lines.module.css";

type Level = LogLevel | null;

const LEVELS: Level[] = ["error", "warn", "info", "debug", "trace", null];
const brief = new Intl.NumberFormat("en", { notation: "compact" });

interface Props {
  counts: LevelCount[];
  chosen: Level[];
  onChoose: (levels: Level[]) => void;
}

export function Levels({ counts, chosen, onChoose }: Props): ReactElement | null {
  const countOf = (level: Level): number => counts.find((each) => each.level === level)?.count ?? 0;
  const offered = LEVELS.filter((level) => countOf(level) > 0 || chosen.includes(level));
  if (chosen.length === 0 && offered.every((level) => level === null)) return null;
  return (
    <span className={styles.levels} role="group" aria-label="Show only these levels">
      {offered.map((level) => (
        <button
          key={level ?? "other"}
          type="button"
          className={styles.level}
          data-level={level}
          aria-pressed={chosen.includes(level)}
          title={formatNumber(countOf(level))}
          onClick={() =>
            onChoose(chosen.includes(level) ? chosen.filter((other) => other !== level) : [...chosen, level])
          }
        >
          {level ?? "other"} <b>{brief.format(countOf(level))}</b>
        </button>
      ))}
    </span>
  );
}

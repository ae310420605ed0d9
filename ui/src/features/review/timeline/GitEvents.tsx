import { GitBranch, GitCommitHorizontal, TriangleAlert } from "lucide-react";
import type { ReactElement } from "react";
import type { GitEvent } from "../../../host";
import { describeEvent } from "../wording";
import styles from "./Timeline.module.css";

/** Given fewer `lines` than there are events, it shows the losses first. */
export function GitEvents({ events, lines }: { events: GitEvent[]; lines?: number }): ReactElement | false {
  const shown =
    lines === undefined || events.length <= lines
      ? events
      : events.toSorted((a, b) => Number(b.is_loss) - Number(a.is_loss)).slice(0, lines - 1);
  return (
    events.length > 0 && (
      <div className={styles.events} tabIndex={shown.length > 6 ? 0 : undefined}>
        {shown.map((event, index) => {
          const Icon = event.is_loss ? TriangleAlert : event.kind === "commit" ? GitCommitHorizontal : GitBranch;
          return (
            <div key={index} className={styles.event} data-loss={event.is_loss || undefined}>
              <Icon size={12} />
              <span title={describeEvent(event)}>{describeEvent(event)}</span>
            </div>
          );
        })}
        {shown.length < events.length && <div>and {events.length - shown.length} more</div>}
      </div>
    )
  );
}

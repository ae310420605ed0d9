import { TriangleAlert } from "lucide-react";
import { useState, type ReactElement } from "react";
import type { Conflict } from "../../../host";
import { Button, count, Dialog, formatNumber, Notice, PathLabel } from "../../../shared";
import type { Asked } from "../state/questions";
import { ConflictRegionView } from "./ConflictRegionView";
import styles from "./Questions.module.css";

/** How many files are drawn at a time. */
const PAGE = 20;

export function ConflictDialog(question: Asked<"conflict">): ReactElement {
  const { verb, onAccepted, conflicts, canSkip, further, answer } = question;
  const [taken, setTaken] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [shown, setShown] = useState(PAGE);
  const regions = conflicts.flatMap((conflict) => conflict.regions);
  const isAnswered = ({ regions }: Conflict): boolean => regions.length > 0 && regions.every(({ id }) => taken.has(id));
  const open = conflicts.filter((conflict) => !isAnswered(conflict));
  const choices = conflicts
    .filter(isAnswered)
    .flatMap(({ regions }) => regions.map(({ id }) => ({ region: id, take: taken.get(id) === true })));
  const takeAll = (take: boolean): void => setTaken(new Map(regions.map(({ id }) => [id, take])));
  const headings = [onAccepted ? "Accepted so far" : "Now in your folder", `After the ${verb}`] as const;
  const these = open.length === 1 ? "this file" : "these files";
  const undecided = choices.length > 0 ? count(open.length, "undecided file") : these;
  const lead = further ? "Your choices led to more conflicts. " : "";
  const way = regions.length > 0 ? " Choose the side that should stay in each place." : "";

  return (
    <Dialog
      title={regions.length > 0 ? `This ${verb} meets other work` : `Something is in the way of this ${verb}`}
      description={`${lead}Nothing has been written yet.${way}`}
      width={regions.length > 0 ? 980 : 620}
      onClose={() => answer(null)}
      actions={[
        regions.length > 1 && (
          <span className={styles.bulk}>
            <Button onClick={() => takeAll(false)}>Keep all as now</Button>
            <Button onClick={() => takeAll(true)}>Replace all</Button>
            {taken.size} of {formatNumber(regions.length)} chosen
          </span>
        ),
        { label: "Cancel", autoFocus: true, onClick: () => answer(null) },
        conflicts.some(({ others, regions }) => others && regions.length === 0) &&
          taken.size === 0 && {
            label: "Include others’ edits",
            onClick: () => answer({ choices: [], without: [], others: true }),
          },
        open.length > 0 &&
          (canSkip || choices.length > 0) && {
            label: open.every(({ keep_commits }) => keep_commits) ? "Leave git as it is" : `Go on without ${undecided}`,
            onClick: () => answer({ choices, without: open.map(({ path }) => path), others: false }),
          },
        conflicts.some(({ keep_commits }) => keep_commits) && {
          label: "Keep the lost commits on a new branch",
          variant: regions.length > 0 ? "default" : "primary",
          onClick: () => answer({ choices, without: [], others: false, keepCommits: true }),
        },
        regions.length > 0 && {
          label: "Apply choices",
          variant: "primary",
          disabled: open.length > 0,
          onClick: () => answer({ choices, without: [], others: false }),
        },
      ]}
    >
      {conflicts.slice(0, shown).map(({ path, message, others, regions }) => (
        <section key={path} className={styles.conflict}>
          <h3>
            <PathLabel path={path} />
            {regions.length > 0 && (
              <span className={styles.why}>{others ? "Also changed outside this session" : "Edited again since"}</span>
            )}
          </h3>
          {regions.length === 0 && (
            <Notice tone="warning" icon={TriangleAlert} boxed>
              <span>{message}</span>
            </Notice>
          )}
          {regions.map((region) => (
            <ConflictRegionView
              key={region.id}
              path={path}
              region={region}
              headings={headings}
              take={taken.get(region.id)}
              onChoose={(take) => setTaken(new Map(taken).set(region.id, take))}
            />
          ))}
        </section>
      ))}
      {conflicts.length > shown && (
        <Button className={styles.more} onClick={() => setShown(shown + PAGE)}>
          Show more of the other {count(conflicts.length - shown, "file")}
        </Button>
      )}
    </Dialog>
  );
}

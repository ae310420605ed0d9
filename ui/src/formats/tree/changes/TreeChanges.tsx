import { Equal } from "lucide-react";
import { useState, type ReactElement } from "react";
import { Button, Loading, Notice, Segmented, useCommands } from "../../../shared";
import { showText } from "../../../shared/text";
import type { ViewProps } from "../../format";
import { tally } from "../../parts/changeNavigation";
import { NothingDiffers } from "../../parts/NothingDiffers";
import parts from "../../parts/parts.module.css";
import { ViewEncodingMenu } from "../../parts/Problems";
import { useComparison } from "../../parts/useComparison";
import { ChangeList, FIRST_PAGE } from "./ChangeList";

const SCOPES = [
  { value: "changed", label: "Changed only" },
  { value: "all", label: "All values" },
] as const;

/** What changed in a JSON or YAML file, in its place in the tree. */
export function TreeChanges(props: ViewProps): ReactElement {
  const [asked, setAsked] = useState(FIRST_PAGE);
  const { shown, error } = useComparison(props, asked);
  const page = shown?.changes.kind === "tree" ? shown.changes : undefined;
  const showAll = (unchanged: boolean): void => setAsked({ ...FIRST_PAGE, unchanged });
  useCommands("Review", [
    {
      id: "tree-scope",
      title: asked.unchanged ? "Show changed values only" : "Show all values",
      run: () => showAll(!asked.unchanged),
    },
  ]);
  const showLines = <Button onClick={() => props.onShowText()}>Show the lines</Button>;
  const encodings = <ViewEncodingMenu view={props} />;

  return (
    <div className={parts.frame} data-compare="tree">
      {!page ? (
        <Loading label="Reading the file" />
      ) : page.added + page.deleted + page.modified === 0 ? (
        <NothingDiffers icon={Equal} title="The values are the same" onShowText={props.onShowText}>
          Only formatting, comments or the order of keys changed.
        </NothingDiffers>
      ) : (
        <>
          <div className={parts.toolbar}>
            <span role="status">{tally(page)}</span>
            <span className={parts.end}>
              <Segmented
                label="Values shown"
                options={SCOPES}
                value={asked.unchanged ? "all" : "changed"}
                onChange={(scope) => showAll(scope === "all")}
              />
            </span>
          </div>
          <ChangeList
            key={String(page.unchanged)}
            page={page}
            versions={props.versions}
            onDecide={error ? null : props.onDecide}
            onNeed={(first) =>
              page.unchanged === asked.unchanged && first !== asked.first && setAsked({ ...asked, first })
            }
          />
        </>
      )}
      {page && error && error.code !== "not-found" && (
        <Notice tone="warning" actions={showLines}>{`This view is out of date. ${error.message}`}</Notice>
      )}
      {shown?.problems.map((problem) => (
        <Notice key={problem} tone="warning" actions={problem.includes("Choose the encoding") && encodings}>
          <span>{showText(problem)}</span>
        </Notice>
      ))}
    </div>
  );
}

import { Equal } from "lucide-react";
import type { ReactElement } from "react";
import { Button, EmptyState, Notice, toastError } from "../../shared";
import { call, type Versions, type WhichVersion } from "../../host";
import { showText } from "../../shared/text";
import { useChangeNavigator } from "../format";
import type { Comparison } from "./useComparison";

export function openInApplication(versions: Versions, age: WhichVersion): void {
  call("open_in_application", { versions, age }).catch(toastError);
}

function OpenButtons({ versions }: { versions: Versions }): ReactElement {
  return (
    <>
      <Button onClick={() => openInApplication(versions, "old")}>Open the old version</Button>
      <Button onClick={() => openInApplication(versions, "new")}>Open the new version</Button>
    </>
  );
}

/** What a comparison has to say besides its changes. */
export function Remarks({ shown, error, versions }: Comparison & { versions: Versions }): ReactElement {
  return (
    <>
      {shown?.problems.map((problem) => (
        <Notice key={problem} tone="warning">
          {showText(problem)}
        </Notice>
      ))}
      {shown && shown.unshown.length > 0 && (
        <Notice
          actions={<OpenButtons versions={versions} />}
        >{`Changed, and not shown here: ${shown.unshown.join(", ")}.`}</Notice>
      )}
      {shown && error && error.code !== "not-found" && (
        <Notice tone="error">{`This view may be out of date. ${error.message}`}</Notice>
      )}
    </>
  );
}

/** For a file that is decided whole, and whose bytes differ where the comparison does not look. */
export function OnlyUnshown({ title, versions }: { title: string; versions: Versions }): ReactElement {
  useChangeNavigator({ step: () => false, decide: () => {}, anchor: () => null });
  return (
    <EmptyState icon={Equal} title={title} actions={<OpenButtons versions={versions} />}>
      The file has changed in something that is not shown here, such as its formatting or how it is stored.
    </EmptyState>
  );
}

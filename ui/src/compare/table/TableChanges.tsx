import type { ReactElement } from "react";
import type { ViewProps } from "../../preview/props";

export function TableChanges({ versions }: ViewProps): ReactElement {
  return <p>{versions.path}</p>;
}

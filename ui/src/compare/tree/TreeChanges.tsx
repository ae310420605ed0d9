import type { ReactElement } from "react";
import type { ViewProps } from "../../preview/props";

export function TreeChanges({ versions }: ViewProps): ReactElement {
  return <p>{versions.path}</p>;
}

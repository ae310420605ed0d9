import { lazy, Suspense, type ComponentType } from "react";
import { Loading } from "../../shared";
import type { ViewProps } from "../format";

/** A view whose code is loaded when a file first needs it. */
export function onDemand(load: () => Promise<ComponentType<ViewProps>>): ComponentType<ViewProps> {
  const View = lazy(async () => ({ default: await load() }));
  return function OnDemand(props) {
    return (
      <Suspense fallback={<Loading label="Reading the file" />}>
        <View {...props} />
      </Suspense>
    );
  };
}

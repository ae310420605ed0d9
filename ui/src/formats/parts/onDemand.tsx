import { useState, type ComponentType } from "react";
import { ErrorState, Loading } from "../../shared";
import { usePromise } from "../../shared/usePromise";
import type { ViewProps } from "../format";

type View = ComponentType<ViewProps>;

/** A view whose code is loaded when a file first needs it. Suspense would hold it back for 300 ms. */
export function onDemand(load: () => Promise<View>): View {
  let loaded: { View: View } | undefined;
  return function OnDemand(props) {
    const [loading] = useState(() => load().then((View) => (loaded = { View })));
    const { value = loaded, error } = usePromise(loading);
    if (value) return <value.View {...props} />;
    return error ? (
      <ErrorState error={error} title="This view cannot be loaded" />
    ) : (
      <Loading label="Reading the file" />
    );
  };
}

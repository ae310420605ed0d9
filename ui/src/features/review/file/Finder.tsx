import type { ReactElement } from "react";
import { count } from "../../../shared";
import { FindBar } from "../../../shared/FindBar";
import { focusReview } from "../focus";
import { useSessionReview } from "../state/context";
import type { Found } from "./useSearchMatches";

export function Finder({ query, found, onClose }: { query: string; found: Found; onClose?: () => void }): ReactElement {
  const { model } = useSessionReview();
  const close = (): void => {
    onClose?.();
    model.find(null);
    focusReview();
  };
  return (
    <FindBar
      label="Find in this file"
      place={found.total > 0 ? `${found.at + 1} of ${count(found.total, "line")}` : null}
      onStep={found.onStep}
      query={query}
      onQuery={(text) => model.find(text)}
      onClose={close}
    />
  );
}

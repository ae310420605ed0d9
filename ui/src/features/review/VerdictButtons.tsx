import type { MouseEvent, ReactElement } from "react";
import type { Verdict } from "../../host";
import { Button } from "../../shared";

interface Props {
  /** Follows each verb, as in "Revert these". */
  what: string;
  variant?: "quiet";
  onDecide: (verdict: Verdict, event: MouseEvent) => void;
}

export function VerdictButtons({ what, variant, onDecide }: Props): ReactElement[] {
  return (["revert", "accept"] as const).map((verdict) => (
    <Button
      key={verdict}
      variant={variant}
      onClick={(event) => onDecide(verdict, event)}
    >{`${verdict === "revert" ? "Revert" : "Accept"} ${what}`}</Button>
  ));
}

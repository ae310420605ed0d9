import type { MouseEvent, ReactElement } from "react";
import type { Verdict } from "../../host";
import { Button, type ButtonProps } from "../../shared";

interface Props extends Pick<ButtonProps, "variant" | "tabIndex"> {
  /** Follows each verb, as in "Revert these". */
  what?: string;
  /** Whether R and A would decide the same, and so are shown. */
  isCurrent?: boolean;
  onDecide: (verdict: Verdict, event: MouseEvent) => void;
}

export function VerdictButtons({ what, isCurrent, onDecide, ...button }: Props): ReactElement {
  const suffix = what ? ` ${what}` : "";
  return (
    <>
      <Button
        {...button}
        keys={isCurrent ? "R" : undefined}
        onClick={(event) => onDecide("revert", event)}
      >{`Revert${suffix}`}</Button>
      <Button
        {...button}
        keys={isCurrent ? "A" : undefined}
        onClick={(event) => onDecide("accept", event)}
      >{`Accept${suffix}`}</Button>
    </>
  );
}

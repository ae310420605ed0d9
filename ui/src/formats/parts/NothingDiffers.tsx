import type { ComponentProps, ReactElement } from "react";
import { Button, EmptyState } from "../../shared";
import { useChangeNavigator, type ViewProps } from "../format";
import { sayLinesDecide } from "./changeNavigation";

type Props = Omit<ComponentProps<typeof EmptyState>, "actions"> & Pick<ViewProps, "onShowText">;

/** For a file whose bytes differ while its cells or values do not. Its changes are decided as lines. */
export function NothingDiffers({ onShowText, ...state }: Props): ReactElement {
  useChangeNavigator({
    step: () => false,
    decide() {
      onShowText();
      sayLinesDecide();
    },
    anchor: () => null,
  });
  return <EmptyState {...state} actions={<Button onClick={() => onShowText()}>Show the lines</Button>} />;
}

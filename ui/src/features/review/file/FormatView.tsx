import { useCallback, useMemo, type ReactElement } from "react";
import { ChangeNavigatorContext, FromEndContext, type ChangeNavigator, type ViewOption } from "../../../formats";
import type { FileDiff } from "../../../host";
import { useReview, useSessionReview } from "../state/context";
import styles from "./FileView.module.css";
import { useFormatScroll } from "./useFormatScroll";

interface Props {
  diff: FileDiff;
  form: ViewOption;
  onShown: () => void;
}

/** Joins a format's own view to the review. */
export function FormatView({ diff, form: { View }, onShown }: Props): ReactElement {
  const { model, decisions } = useSessionReview();
  const { path } = diff;
  const revision = useReview((state) => state.revision);
  const fromEnd = useReview(({ file }) => file?.fromEnd === true);
  const versions = useMemo(() => ({ session: model.session, path, scope: model.scope ?? null }), [model, path]);
  const register = useCallback((navigator: ChangeNavigator | null) => void (model.navigator = navigator), [model]);
  const reading = model.diffs.reading(path);
  return (
    <div className={styles.natural} data-natural {...useFormatScroll(model)}>
      <ChangeNavigatorContext value={register}>
        <FromEndContext value={fromEnd}>
          <View
            versions={versions}
            revision={revision}
            reading={reading}
            firstPage={model.diffs.firstPage(diff)}
            onReading={(change) => model.setReading(path, change)}
            onDecide={model.scope ? null : (verdict, ids) => decisions.onDifferences(verdict, path, ids, reading)}
            onShowText={(reason) => model.showAsText(reason)}
            onOpen={(other) => model.visit(other)}
            onShown={onShown}
          />
        </FromEndContext>
      </ChangeNavigatorContext>
    </div>
  );
}

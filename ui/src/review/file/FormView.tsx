import { useCallback, useMemo, type ReactElement } from "react";
import { FromEndContext } from "../../compare/walking";
import type { FileDiff } from "../../engine";
import { WalkerContext, type Walker } from "../../preview/props";
import { useReview, useSessionReview } from "../state/context";
import styles from "./FileView.module.css";
import type { Form } from "./forms";
import { useFormOffset } from "./useFormOffset";

interface Props {
  diff: FileDiff;
  form: Form;
  onShown: () => void;
}

/** Joins a format's own view to the review. */
export function FormView({ diff, form: { View }, onShown }: Props): ReactElement {
  const { model, decisions } = useSessionReview();
  const { path } = diff;
  const revision = useReview((state) => state.revision);
  const fromEnd = useReview(({ file }) => file?.fromEnd === true);
  const versions = useMemo(() => ({ session: model.session, path, scope: model.scope ?? null }), [model, path]);
  const register = useCallback((walker: Walker | null) => model.setWalker(walker), [model]);
  const reading = model.diffs.reading(path);
  return (
    <div className={styles.natural} data-natural {...useFormOffset(model)}>
      <WalkerContext value={register}>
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
      </WalkerContext>
    </div>
  );
}

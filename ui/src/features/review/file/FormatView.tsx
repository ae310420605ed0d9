import { useCallback, useMemo, type ReactElement } from "react";
import { ChangeNavigatorContext, FromEndContext, type ChangeNavigator, type ViewOption } from "../../../formats";
import type { FileDiff } from "../../../host";
import { toast } from "../../../shared";
import { useSessionReview } from "../state/context";
import type { OpenFile } from "../state/state";
import styles from "./Reading.module.css";
import { useFormatScroll } from "./useFormatScroll";

interface Props {
  file: OpenFile;
  diff: FileDiff;
  isCurrent: boolean;
  form: ViewOption;
  onShown: () => void;
}

/** Joins a format's own view to the review. */
export function FormatView({ file, diff, isCurrent, form: { View, decides }, onShown }: Props): ReactElement {
  const { model, decisions } = useSessionReview();
  const { path } = diff;
  const { revision, fromEnd = false } = file;
  const versions = useMemo(() => ({ session: model.session, path, scope: model.scope ?? null }), [model, path]);
  const register = useCallback(
    (navigator: ChangeNavigator | null) => {
      if (isCurrent)
        model.navigator = navigator && decides === "file" ? { ...navigator, decide: sayWholeFile } : navigator;
    },
    [model, isCurrent, decides],
  );
  const reading = model.diffs.reading(path);
  return (
    <div className={styles.natural} data-natural {...useFormatScroll(model, isCurrent)}>
      <ChangeNavigatorContext value={register}>
        <FromEndContext value={fromEnd}>
          <View
            versions={versions}
            revision={revision}
            reading={reading}
            firstPage={model.diffs.firstPage(diff)}
            onReading={(change) => model.setReading(path, change)}
            onDecide={
              model.scope || decides === "file"
                ? null
                : (verdict, ids) => decisions.onDifferences(verdict, path, ids, reading)
            }
            onShowText={(reason) => model.showAsText(path, reason)}
            onOpen={(other) => model.visit(other)}
            onShown={onShown}
          />
        </FromEndContext>
      </ChangeNavigatorContext>
    </div>
  );
}

function sayWholeFile(): void {
  toast("This kind of file is decided whole. Shift+A accepts it, and Shift+R reverts it.");
}

import { lazy, Suspense, useLayoutEffect, useRef, useState, type ReactElement } from "react";
import { copyText } from "../../../data";
import { toEngineError, type EngineError } from "../../../host";
import { Button, ErrorNotice, Loading, Notice, toast, useAction } from "../../../shared";
import { showPath } from "../../../shared/text";
import { Lines } from "../diff/lines";
import { focusReview } from "../focus";
import { useFile, useSessionReview } from "../state/context";
import { findAgain, isChanged, useEdits, type Edit } from "./drafts";
import styles from "./Edit.module.css";

const CodeEditor = lazy(() => import("./CodeEditor"));

/** The editor and its buttons. What was typed stays here until it is saved or given up, whatever becomes of the file. */
export function EditBox({ edit }: { edit: Edit }): ReactElement {
  const { model, decisions } = useSessionReview();
  const { session } = model;
  const { path, version, span, original } = edit;
  const box = useRef<HTMLDivElement>(null);
  const { run, busy, error, setError } = useAction();
  const diff = useFile(path)?.diff;
  const [refused, setRefused] = useState<string>();
  const isStale = refused === version || (!busy && diff ? diff.version !== version : false);

  // Letters that are typed while the editor loads must not reach the review.
  useLayoutEffect(() => {
    if (edit.caret !== null) box.current?.focus({ preventScroll: true });
  }, [edit]);

  const close = (): void => {
    if (box.current?.contains(document.activeElement)) focusReview();
    useEdits.setState({ [session]: undefined });
  };
  const cancel = (): void => {
    close();
    const bringBack = (): void => {
      const open = useEdits.getState()[session];
      if (open && isChanged(open)) copyText(edit.text, "Another edit is open, so this one was copied.");
      else useEdits.setState({ [session]: { ...edit, caret: 0 } });
    };
    if (isChanged(edit)) toast("Gave up the edit", { label: "Bring it back", run: bringBack });
  };
  const save = (): void => {
    if (!isChanged(edit)) return close();
    const { text } = edit;
    const lines = { index: span[0], lines: original.length, text: text === "" ? "" : `${text}\n` };
    const onRefusal = (thrown: unknown): void => {
      const failure: EngineError = toEngineError(thrown);
      if (failure.code !== "stale") throw failure;
      setRefused(version);
    };
    const onSaved = (): void => {
      if (edit.text === text) close();
      else toast("Saved, but for what you have typed since.");
    };
    run(() =>
      decisions
        .edit({ path, version, ...lines, encoding: model.diffs.reading(path).encoding })
        .then(onSaved, onRefusal),
    );
  };
  const moveOn = async (): Promise<void> => {
    const now = await model.diffs.fetch(path);
    const found = findAgain(edit, Lines.of(now.new));
    if (!found || !now.version) {
      return setError(
        new Error("These lines have changed too. Copy your text, cancel, and edit them as they are now."),
      );
    }
    useEdits.setState({ [session]: { ...edit, version: now.version, span: found, caret: -1 } });
  };
  const onEscape = (): void => {
    if (!isChanged(edit)) return close();
    focusReview();
    toast("Your edit is not saved yet. E goes back to it.");
  };

  const remedies = (
    <>
      <Button onClick={() => copyText(edit.text, "Copied your text")}>Copy your text</Button>
      <Button onClick={() => run(moveOn)}>Go on in the new version</Button>
    </>
  );
  return (
    <div ref={box} role="group" aria-label="Edit in place" tabIndex={-1} className={styles.box}>
      <Suspense fallback={<Loading label="Opening the editor" />}>
        <CodeEditor edit={edit} onSave={save} onEscape={onEscape} />
      </Suspense>
      <div className={styles.foot}>
        {isStale && (
          <Notice tone="warning" actions={remedies}>
            The file has changed since you began, so this is not saved. Your text is kept here.
          </Notice>
        )}
        {error !== undefined && <ErrorNotice error={error} />}
        <div className={styles.actions}>
          <span>Editing {showPath(path)}</span>
          <Button onClick={cancel}>Cancel</Button>
          <Button variant="primary" keys="Ctrl+Enter" disabled={busy || isStale} onClick={save}>
            Save
          </Button>
        </div>
      </div>
    </div>
  );
}

import { File, FileQuestion } from "lucide-react";
import { useEffect, useEffectEvent, useState, type ReactElement, type ReactNode } from "react";
import { toEngineError, type Preview } from "../engine";
import { Button, EmptyState, ErrorState, Notice } from "../shared";
import { BinaryView } from "./binary/BinaryView";
import styles from "./FilePreview.module.css";
import { PageFrame, SANDBOXED } from "./html/PageFrame";
import { ImageView } from "./image/ImageView";
import { MarkdownView } from "./markdown/MarkdownView";
import parts from "./parts/parts.module.css";
import { Reading } from "./parts/Reading";
import { PatchView } from "./patch/PatchView";
import { Problems } from "./Problems";
import type { ViewProps } from "./props";
import { TreeView } from "./tree/TreeView";
import { hasContent, usePreview } from "./usePreview";

/** A file in its own format. */
export function FilePreview(view: ViewProps): ReactElement {
  const { versions, revision, reading, onReading, onShowText, onShown } = view;
  const encoding = reading.encoding ?? undefined;
  const onEncoding = (encoding: string): void => onReading({ encoding });
  const [attempt, setAttempt] = useState(0);
  const { latest, readable, error } = usePreview(versions, reading.encoding, `${revision}/${attempt}`);
  const retry = (): void => setAttempt(attempt + 1);
  const showText = <Button onClick={() => onShowText()}>Show as text</Button>;

  // With bytes that do not decode the text is no better, and the menu of encodings is here.
  const undecoded = latest?.problems.some(({ code }) => code === "encoding");
  const unparsed = !readable && !undecoded ? latest?.problems[0]?.message : undefined;
  const fallBack = useEffectEvent(onShowText);
  useEffect(() => {
    if (unparsed) fallBack(unparsed);
  }, [unparsed]);
  const shown = Boolean(latest);
  useEffect(() => {
    if (shown) onShown();
  }, [shown, onShown]);

  if (!latest) {
    return (
      <div className={styles.preview}>
        {error ? (
          <ErrorState error={error} title="This file cannot be previewed" onRetry={retry} actions={showText} />
        ) : (
          <Reading />
        )}
      </div>
    );
  }

  const blank = !hasContent(latest);
  // Notices go below, so that one which comes and goes during a write moves nothing that is being read.
  return (
    <div className={styles.preview} data-preview={latest.kind}>
      <div className={styles.stage}>
        <div className={styles.view} inert={blank}>
          {readable && <View preview={readable} view={view} />}
        </div>
        {blank && (
          <div className={styles.cover}>
            <Nothing preview={latest} actions={showText} />
          </div>
        )}
      </div>
      <div className={styles.notices}>
        {error !== undefined && (
          <Notice tone="error" actions={<Button onClick={retry}>Try again</Button>}>
            {`This view may be out of date. ${toEngineError(error).message}`}
          </Notice>
        )}
        <Problems problems={latest.problems} encoding={encoding} onEncoding={onEncoding} showText={showText} />
        {latest.truncated && <Notice>{truncation(latest)}</Notice>}
      </div>
    </div>
  );
}

function View({ preview, view }: { preview: Preview; view: ViewProps }): ReactNode {
  switch (preview.kind) {
    case "markdown":
      return <MarkdownView page={preview} view={view} />;
    case "tree":
      return <TreeView documents={preview.documents} />;
    case "patch":
      return <PatchView files={preview.files} />;
    case "image":
      return <ImageView image={preview} />;
    case "html":
      return (
        <>
          <div className={parts.toolbar}>{SANDBOXED}</div>
          <PageFrame html={preview.html} origin={{ ...view, age: "new" }} title="The page" />
        </>
      );
    case "binary":
      return <BinaryView file={preview} />;
    // These are paged.
    case "table":
    case "log":
    case "text":
      return null;
  }
}

function Nothing({ preview, actions }: { preview: Preview; actions: ReactNode }): ReactElement {
  const failed = preview.problems.length > 0;
  return (
    <EmptyState
      icon={failed ? FileQuestion : File}
      title={failed ? "Nothing can be read yet" : "Nothing to show yet"}
      actions={!failed && actions}
    >
      This view follows the file as it is written.
    </EmptyState>
  );
}

function truncation(preview: Preview): string {
  switch (preview.kind) {
    case "tree":
      return "Showing the start of a long file. Search covers only this part.";
    default:
      return "Showing the start of a long file.";
  }
}

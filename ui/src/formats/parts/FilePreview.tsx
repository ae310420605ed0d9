import { File, FileQuestion } from "lucide-react";
import { useEffect, useEffectEvent, useState, type ReactElement, type ReactNode } from "react";
import { useEngineQuery } from "../../data";
import type { Preview } from "../../host";
import { Button, EmptyState, ErrorState, Loading, Notice } from "../../shared";
import { BinaryView } from "../binary/BinaryView";
import type { ViewProps } from "../format";
import styles from "./FilePreview.module.css";
import parts from "./parts.module.css";
import { Problems } from "./Problems";

/** Rows or lines. More would make a live update of a busy file stutter. */
const MAX_ROWS = 50_000;

interface Props extends ViewProps {
  /** Draws the engine's preview, or gives false if that holds nothing. Without it, only a binary file is drawn. */
  draw?: (preview: Preview) => ReactElement | false;
  /** More to say when only the start of the file is shown. */
  truncation?: string;
}

/** A file that the engine reads whole, with the states and notices that such views share. */
export function FilePreview({ draw, truncation = "", ...view }: Props): ReactElement {
  const { versions, revision, reading, onShowText, onShown } = view;
  const content = (preview: Preview): ReactNode =>
    preview.kind === "binary" ? preview.size > 0 && <BinaryView file={preview} /> : draw?.(preview);
  const { session, path, scope } = versions;
  const options = { limit: MAX_ROWS, encoding: reading.encoding, for_window: true };
  const wanted = { session, path, options, scope: scope ?? undefined };
  const settings = { version: revision, keepPrevious: true };
  const { value: latest, error, refresh } = useEngineQuery("preview_file", wanted, settings);
  // The newest preview that had anything in it. A file that is being rewritten is empty for a moment.
  const [readable, setReadable] = useState<Preview>();
  if (latest && latest !== readable && content(latest)) setReadable(latest);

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
          <ErrorState error={error} title="This file cannot be previewed" onRetry={refresh} actions={showText} />
        ) : (
          <Loading label="Reading the file" />
        )}
      </div>
    );
  }

  const blank = !content(latest);
  // Notices go below, so that one which comes and goes during a write moves nothing that is being read.
  return (
    <div className={styles.preview} data-preview={latest.kind}>
      <div className={styles.stage}>
        <div className={styles.view} inert={blank}>
          {readable && content(readable)}
        </div>
        {blank && (
          <div className={styles.cover}>
            <Nothing preview={latest} actions={showText} />
          </div>
        )}
      </div>
      <div className={parts.notices}>
        {error !== undefined && (
          <Notice tone="error" actions={<Button onClick={refresh}>Try again</Button>}>
            {`This view may be out of date. ${error.message}`}
          </Notice>
        )}
        <Problems problems={latest.problems} view={view} showText={showText} />
        {latest.truncated && <Notice>{`Showing the start of a long file. ${truncation}`.trim()}</Notice>}
      </div>
    </div>
  );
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

import { ChevronDown, ChevronRight, CircleAlert, Copy, ListChecks, ShieldOff } from "lucide-react";
import { memo, useState, type ReactElement } from "react";
import { copyText } from "../../data";
import { RenderedMessage } from "../../formats";
import type { Message, SessionId } from "../../host";
import { Button, IconButton, Notice } from "../../shared";
import { showLines, showText } from "../../shared/text";
import { slots } from "./slots";
import styles from "./Transcript.module.css";

/** Plain text is folded beyond either of these. */
const FOLD = { characters: 1500, lines: 12 };

interface Props {
  session: SessionId;
  message: Message;
  /** A reply's or a plan's, once it has come. Null if it cannot be rendered. */
  html: string | null | undefined;
  /** Unfolded from the start, since something was found in it. */
  whole: boolean;
}

export const MessageRow = memo(function MessageRow(props: Props): ReactElement {
  const { message, whole } = props;
  switch (message.kind) {
    case "prompt":
      return (
        <div data-kind="prompt" className={styles.prompt}>
          <Plain text={message.text} whole={whole} />
        </div>
      );
    case "reply":
    case "plan":
      return <Answer {...props} />;
    case "tool":
      return <Tool message={message} whole={whole} />;
    case "unprotected-edit":
      return (
        <div data-kind={message.kind} className={styles.remark}>
          <Notice boxed tone="warning" icon={ShieldOff}>
            <b>Not protected:</b> <code>{showText(message.text)}</code> is outside the workspace, so Belay cannot show
            or revert this edit.
          </Notice>
        </div>
      );
    case "notice":
      return (
        <div data-kind="notice" className={styles.notice}>
          <CircleAlert size={13} />
          <Plain text={message.text} whole={whole} />
        </div>
      );
  }
});

function Answer({ session, message: { kind, turn, text }, html, whole }: Props): ReactElement {
  const place = turn === null ? kind : `${kind} in turn ${turn}`;
  const comment = (quote: string): ReactElement => (
    <slots.CommentButton anchor={{ session, path: null, line: null, lines: 0, place, quote }} />
  );

  return (
    <article data-kind={kind} className={styles[kind]} aria-busy={html === undefined}>
      {kind === "plan" && (
        <header>
          <ListChecks size={13} /> <b>Plan</b>
          <IconButton icon={Copy} label="Copy the plan" onClick={() => copyText(text, "Copied as Markdown")} />
        </header>
      )}
      {html ? (
        <RenderedMessage html={html} aside={comment} />
      ) : (
        <div className={styles.unrendered}>
          <Plain text={text} whole={whole} />
          {html === null && comment(text)}
        </div>
      )}
    </article>
  );
}

function Tool({ message: { tool, text }, whole }: Pick<Props, "message" | "whole">): ReactElement {
  const [chosen, setOpen] = useState<boolean>();
  const open = text !== "" && (chosen ?? whole);
  const Mark = open ? ChevronDown : ChevronRight;
  return (
    <div data-kind="tool" className={styles.tool}>
      <button aria-expanded={open} onClick={() => setOpen(!open)}>
        <Mark size={13} />
        <b>{showText(tool ?? "")}</b>
        {!open && <code>{showText(text.slice(0, 300).replace(/\s+/g, " "))}</code>}
      </button>
      {open && <pre>{showLines(text)}</pre>}
    </div>
  );
}

function Plain({ text, whole }: { text: string; whole: boolean }): ReactElement {
  const [unfolded, setUnfolded] = useState(false);
  const start = text.slice(0, FOLD.characters).split("\n", FOLD.lines).join("\n");
  const folded = !whole && !unfolded && start.length < text.trimEnd().length;
  return (
    <div className={styles.plain}>
      <p>{folded ? `${showLines(start.trimEnd())}…` : showLines(text.trimEnd())}</p>
      {folded && (
        <Button variant="quiet" icon={ChevronDown} onClick={() => setUnfolded(true)}>
          Show all
        </Button>
      )}
    </div>
  );
}

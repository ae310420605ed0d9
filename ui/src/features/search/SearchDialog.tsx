import {
  Bot,
  CircleAlert,
  FileDiff,
  ListChecks,
  MessageSquare,
  ShieldOff,
  TextSearch,
  User,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import { useState, type ReactElement } from "react";
import { flushSync } from "react-dom";
import { selectSession, showTranscript, useEngineQuery } from "../../data";
import type { SearchHit, SearchLocation, MessageKind } from "../../host";
import { count, Dialog, ErrorNotice, Spinner, timeAgo } from "../../shared";
import { closeModal, openModal } from "../../shared/modal";
import palette from "../../shared/Palette.module.css";
import { showText } from "../../shared/text";
import { useListbox } from "../../shared/useListbox";
import styles from "./Search.module.css";

const LIMIT = 100;

const KINDS: Record<Exclude<SearchLocation["type"], "message"> | MessageKind, [string, LucideIcon]> = {
  title: ["Title", MessageSquare],
  description: ["Description", MessageSquare],
  path: ["Changed file", FileDiff],
  prompt: ["Prompt", User],
  reply: ["Reply", Bot],
  plan: ["Plan", ListChecks],
  tool: ["Tool call", Wrench],
  "unprotected-edit": ["Unprotected edit", ShieldOff],
  notice: ["Notice", CircleAlert],
};

/** So that the next match is one key away. */
let lastText = "";

export function openSearch(text: string = lastText): void {
  openModal(<SearchDialog initial={text} />);
}

function SearchDialog({ initial }: { initial: string }): ReactElement {
  const [text, setText] = useState(initial);
  const { value, error, isFetching } = useEngineQuery("search", { text, limit: LIMIT }, { keepPrevious: true });
  const found = value?.found ?? [];

  function jump({ session, turn, place }: SearchHit): void {
    // The list may still be that of fewer letters.
    if (isFetching) return;
    lastText = text;
    flushSync(closeModal);
    if (place.type === "message") showTranscript(session, { message: place.id });
    else if (place.type === "path" && turn !== null) showTranscript(session, { turn, path: place.path });
    else selectSession(session);
  }
  const choice = useListbox(found, jump, setText);

  return (
    <Dialog bare title="Search all sessions" width={680}>
      <label className={palette.query}>
        <TextSearch size={16} />
        <input
          {...choice.input}
          placeholder="Search all sessions"
          value={text}
          onFocus={(event) => event.target.select()}
        />
        {isFetching && !value && <Spinner />}
      </label>
      <div {...choice.list} aria-busy={isFetching} className={palette.list}>
        {found.map((match, at) => {
          const [kind, Icon] = KINDS[match.place.type === "message" ? match.place.kind : match.place.type];
          return (
            <div key={at} {...choice.option(at)} className={palette.option}>
              <Icon size={14} />
              <div className={styles.match}>
                <div className={styles.excerpt}>
                  {showText(match.before)}
                  <mark>{showText(match.matched)}</mark>
                  {showText(match.after)}
                </div>
                <div className={styles.place}>
                  <span>{showText(match.title)}</span>
                  {[match.turn && `Turn ${match.turn}`, kind, timeAgo(match.at)].map((part) => part && ` · ${part}`)}
                </div>
              </div>
            </div>
          );
        })}
        {error && <ErrorNotice error={error} />}
        {!error && found.length === 0 && (
          <p className={palette.none}>
            {text.trim() === "" || !value
              ? "Finds text in titles, prompts, replies, tool calls and changed paths."
              : "No title, message or changed path holds that."}
          </p>
        )}
      </div>
      {found.length > 0 && (
        <p role="status" className={styles.foot}>
          {value?.more
            ? `The newest ${LIMIT} matches. Type more to narrow them.`
            : count(found.length, "match", "matches")}
        </p>
      )}
    </Dialog>
  );
}

import { memo, type ReactNode } from "react";
import { literalPattern } from "../../shared/literalPattern";
import { showText } from "../../shared/text";

/** Drawing more of one line than this would stall the window. */
export const MAX_SHOWN = 2_000;

/** Null for an empty query. */
export function patternOf(query: string): RegExp | null {
  return query === "" ? null : literalPattern(query);
}

/** Spells out the characters that could hide or reorder text, except for tabs. */
export function showWithTabs(text: string): string {
  return text.replace(/[^\t]+/g, showText);
}

export function clip(text: string): string {
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
}

interface Props {
  text: string;
  pattern: RegExp | null;
}

/** One line of a file's text, with the search's matches marked. */
export const SearchedText = memo(function SearchedText({ text, pattern }: Props): ReactNode {
  const parts = pattern ? clip(text).split(pattern) : [clip(text)];
  return parts.map((part, index) =>
    index % 2 === 1 ? <mark key={index}>{showWithTabs(part)}</mark> : showWithTabs(part),
  );
});

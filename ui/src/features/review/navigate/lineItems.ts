import { Braces, UserSearch } from "lucide-react";
import type { OsText } from "../../../host";
import type { MenuItem } from "../../../shared";
import type { SessionReview } from "../state/context";
import { showBlame } from "./Blame";
import { namesIn, showDefinitions } from "./Definitions";

interface Line {
  path: OsText;
  /** On the new side, from 1. */
  line: number | null;
  text: string;
  /** The one under the pointer. */
  word?: string;
  /** That of the diff which the line is from. */
  version?: string;
}

/** For a line's menu. */
export function lineItems(review: SessionReview, { word, ...line }: Line): MenuItem[] {
  const [name] = namesIn(word ?? "");
  return [
    {
      label: "Who wrote this line",
      icon: UserSearch,
      keys: "B",
      disabled: line.line === null,
      onSelect: () => showBlame({ session: review.model.session, ...line }),
    },
    {
      label: name ? `Definition and uses of ${name}` : "Definition and uses…",
      icon: Braces,
      keys: "D",
      onSelect: () => showDefinitions(review, name ? [name] : namesIn(line.text)),
    },
  ];
}

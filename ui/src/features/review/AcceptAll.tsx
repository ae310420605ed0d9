import type { ReactElement } from "react";
import { describeConcerns, filesInAll, flagLabel, openComments } from "../../data";
import { call, type Flag, type ReviewComment } from "../../host";
import { Dialog, TextWithCode } from "../../shared";
import { closeModal, openModal } from "../../shared/modal";
import { showPath, showText } from "../../shared/text";
import { focusReview } from "./focus";
import styles from "./navigate/Navigate.module.css";
import { flagsOf, goToToday } from "./navigate/places";
import type { SessionReview } from "./state/context";
import { overviewOf } from "./state/overview";

/** How long an overview that is behind the list is waited for. */
const PATIENCE_MS = 3000;
const LISTED = 8;

/** Accepts the files as they are listed now. If flags or comments are still open, it names them first. */
export async function acceptAll(review: SessionReview): Promise<void> {
  const { model, decisions } = review;
  const [files, overview] = [filesInAll(model.state.groups), overviewOf(model)];
  const [comments] = await Promise.all([
    call("list_comments", { session: model.session }).then(openComments, () => []),
    overview.covers(files) || Promise.race([overview.reload(), new Promise((done) => setTimeout(done, PATIENCE_MS))]),
  ]);
  const flags = flagsOf(model);
  const accept = (): void => decisions.onFiles("accept", files);
  if (flags.length + comments.length === 0) accept();
  else openModal(<StillOpen {...{ review, flags, comments, accept }} />);
}

interface Props {
  review: SessionReview;
  flags: Flag[];
  comments: ReviewComment[];
  accept: () => void;
}

function StillOpen({ review, flags, comments, accept }: Props): ReactElement {
  const items = [
    ...flags.map((flag) => ({ label: <TextWithCode text={flagLabel(flag)} />, spot: flag })),
    ...comments.map(({ text, agent, anchor: { path, line } }) => ({
      label: showText(`${agent ?? "You"}: ${text.replace(/\s+/g, " ")}`),
      spot: { path: path ?? "", side: "new" as const, line: line ?? 1 },
    })),
  ];
  const leave = (then: () => void) => (): void => {
    closeModal();
    then();
    setTimeout(focusReview);
  };
  const look = leave(() => items[0] && goToToday(review, items[0].spot));
  return (
    <Dialog
      title={describeConcerns(flags.length, comments.length)}
      description="Accepting takes the flags off the list. Comments stay on their lines."
      width={560}
      actions={[
        { label: "Show me", autoFocus: true, onClick: look },
        { label: "Accept all", variant: "primary", onClick: leave(accept) },
      ]}
    >
      <ul className={styles.items}>
        {items.slice(0, LISTED).map(({ label, spot }, index) => (
          <li key={index}>
            <button onClick={leave(() => goToToday(review, spot))}>
              <span>{label}</span>
              <small>{`${showPath(spot.path)}:${spot.line}`}</small>
            </button>
          </li>
        ))}
        {items.length > LISTED && <li>and {items.length - LISTED} more</li>}
      </ul>
    </Dialog>
  );
}

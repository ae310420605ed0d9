import {
  Binary,
  FileInput,
  FileMinus,
  FilePlus,
  FileText,
  Folder,
  FolderGit2,
  KeyRound,
  Link2,
  ShieldOff,
  Weight,
  type LucideIcon,
} from "lucide-react";
import type { ReactElement } from "react";
import type { FileDiff, Hunk } from "../../../host";
import { useReview } from "../state/context";
import { describeChange, type Subject } from "./describe";
import styles from "./Diff.module.css";
import type { Sides } from "./lines";

export const SUBJECT_ICONS: Record<Subject, LucideIcon> = {
  added: FilePlus,
  deleted: FileMinus,
  renamed: FileInput,
  mode: KeyRound,
  binary: Binary,
  large: Weight,
  link: Link2,
  folder: Folder,
  repository: FolderGit2,
  uncaptured: ShieldOff,
  text: FileText,
};

export function ChangeCard({ diff, change, sides }: { diff: FileDiff; change: Hunk; sides: Sides }): ReactElement {
  const listed = useReview(({ byPath }) => byPath.get(diff.path));
  const { subject, title, detail } = describeChange(diff, change, sides, listed);
  const Icon = SUBJECT_ICONS[subject];
  return (
    <div className={styles.card} data-card={subject} data-loss={listed?.is_loss || undefined}>
      <Icon size={14} />
      <p>
        <b>{title}</b> {detail}
      </p>
    </div>
  );
}

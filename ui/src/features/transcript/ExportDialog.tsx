import { Copy } from "lucide-react";
import { useId, useState, type ReactElement } from "react";
import { useEngineQuery, useHome } from "../../data";
import { call, type ExportFormat, type Session } from "../../host";
import { Dialog, ErrorNotice, Form, formatBytes, Segmented, Spinner, TextField, toast } from "../../shared";
import { closeModal, openModal } from "../../shared/modal";
import { showFolder } from "../../shared/text";
import styles from "../../shared/TextDialog.module.css";

const FORMATS = [
  { value: "markdown", label: "Markdown" },
  { value: "jsonl", label: "JSON Lines" },
] as const;
const EXTENSIONS: Record<ExportFormat, string> = { markdown: ".md", jsonl: ".jsonl" };
const SHOWN_CHARACTERS = 50_000;

export function openExport(session: Session): void {
  openModal(<ExportDialog session={session} />);
}

function ExportDialog({ session: { id: session, title } }: { session: Session }): ReactElement {
  const [format, setFormat] = useState<ExportFormat>("markdown");
  const [to, setTo] = useState(`~/${fileName(title) || "session"}${EXTENSIONS[format]}`);
  const [failure, setFailure] = useState<unknown>();
  const { value: text, error, isFetching } = useEngineQuery("export", { session, format }, { keepPrevious: true });
  const home = useHome();
  const id = useId();

  function choose(next: ExportFormat): void {
    if (to.endsWith(EXTENSIONS[format])) setTo(to.slice(0, -EXTENSIONS[format].length) + EXTENSIONS[next]);
    setFormat(next);
  }
  function finish(work: Promise<string>): void {
    work.then((message) => {
      closeModal();
      toast(message);
    }, setFailure);
  }
  function save(): void {
    const saving = call("save_export", { export: { session, format }, to: to.trim() });
    finish(saving.then((path) => `Exported to ${showFolder(path, home)}`));
  }
  const copy = (): void => finish(navigator.clipboard.writeText(text ?? "").then(() => "Copied the export"));

  return (
    <Dialog
      title="Export the session"
      description="Its messages, turns and decisions. Keys and passwords of the usual shapes are redacted, but read it before you share it."
      width={680}
      actions={[
        isFetching && <Spinner />,
        { label: "Copy", icon: Copy, disabled: isFetching || text === undefined, onClick: copy },
        { label: "Save", variant: "primary", form: id, disabled: to.trim() === "" },
      ]}
    >
      <Form id={id} onSubmit={save}>
        <div className={styles.line}>
          <Segmented label="Format" value={format} options={FORMATS} onChange={choose} />
          {text !== undefined && text.length > SHOWN_CHARACTERS && (
            <span>The start of {formatBytes(new Blob([text]).size)}</span>
          )}
        </div>
        <textarea
          readOnly
          aria-label="The export"
          className={styles.text}
          value={text?.slice(0, SHOWN_CHARACTERS) ?? ""}
        />
        <label className={styles.line}>
          <span>Save as</span>
          <TextField autoFocus mono value={to} onChange={setTo} />
        </label>
        {(failure ?? error) !== undefined && <ErrorNotice error={failure ?? error} />}
      </Form>
    </Dialog>
  );
}

function fileName(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return [...words.join("-")].slice(0, 50).join("");
}

import { useState, type ReactElement } from "react";
import { call, type ChangeCapabilities, type NamedProgram } from "../../../host";
import { Dialog, ErrorNotice, TextField, useAction } from "../../../shared";
import { closeModal, openModal } from "../../../shared/modal";
import { showPath, showText } from "../../../shared/text";
import styles from "./Dialogs.module.css";

/** Without a program, it asks for a name. */
export function askToProbe(program?: NamedProgram, onDone: () => void = closeModal): void {
  openModal(<ProbeDialog program={program} onDone={onDone} />);
}

function ProbeDialog({ program, onDone }: { program?: NamedProgram; onDone: () => void }): ReactElement {
  const [typed, setTyped] = useState("");
  const { run, busy, error, setError } = useAction();
  const name = program?.name ?? typed.trim();

  function send(change: ChangeCapabilities): void {
    if (name === "") setError(new Error("Type the name of a program first."));
    else run(() => call("change_capabilities", change).then(onDone));
  }
  // Its own folder is searched first, so that what runs is what was shown.
  const probe = (): void => send({ type: "probe", name, path: program?.path.replace(/[^/]*$/, "") ?? null });
  const command = program ? showPath(program.path) : showText(name) || "PROGRAM";
  return (
    <Dialog
      title={program ? `Probe ${program.name}?` : "Probe a program"}
      description={`${showText(program?.reason ?? "")} Once a program is probed, a message that names it takes along its version and a summary of its help.`}
      width={520}
      onClose={onDone}
      actions={[
        program && { label: "Don’t ask again", variant: "quiet", onClick: () => send({ type: "dismiss", name }) },
        { label: "Cancel", autoFocus: program !== undefined, onClick: onDone },
        { label: busy ? "Probing…" : "Run and add", variant: "primary", disabled: name === "", onClick: probe },
      ]}
    >
      <div className={styles.stack}>
        {!program && (
          <TextField
            autoFocus
            mono
            aria-label="Program"
            placeholder="Its name on your PATH, such as jq"
            value={typed}
            onChange={setTyped}
            onKeyDown={(event) => event.key === "Enter" && probe()}
          />
        )}
        <p>Belay will run these once, as you, in an empty folder and outside any sandbox:</p>
        <pre className={styles.exact}>{`${command} --version\n${command} --help`}</pre>
        {error !== undefined && <ErrorNotice error={error} />}
      </div>
    </Dialog>
  );
}

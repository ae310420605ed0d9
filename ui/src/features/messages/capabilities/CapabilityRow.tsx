import { ChevronDown, ChevronRight } from "lucide-react";
import { Fragment, useState, type ReactElement } from "react";
import { useHome } from "../../../data";
import { call, type Capability } from "../../../host";
import { Button, IconButton, Pill, toastError } from "../../../shared";
import { showFolder, showText } from "../../../shared/text";
import { iconOf } from "./describe";
import styles from "./Dialogs.module.css";
import { askToProbe } from "./ProbeDialog";

const PERMISSIONS = { instructions: "Instructions only", commands: "Runs commands", unattended: "Can skip approvals" };

interface Props {
  capability: Capability;
  /** Absent when there is no message to add it to. */
  onAdd: ((id: string) => void) | undefined;
  onApprove: (id: string) => void;
  onBack: () => void;
}

export function CapabilityRow({ capability, onAdd, onApprove, onBack }: Props): ReactElement {
  const { id, kind, description, version, path, permission, error, missing, unapproved } = capability;
  const [isOpen, setOpen] = useState(false);
  const home = useHome();
  const [Icon, name] = [iconOf(id), showText(capability.name)];
  const isBroken = kind === "skill" && error !== null;
  const facts = Object.entries({
    Path: [showFolder(path, home)],
    Aliases: capability.aliases,
    Keywords: capability.keywords,
    Needs: capability.dependencies,
    "Used in place of": capability.hides.map((hidden) => showFolder(hidden, home)),
  });
  const forget = (): void =>
    void call("change_capabilities", { type: "dismiss", name: capability.name }).catch(toastError);
  return (
    <li className={styles.row} data-open={isOpen || undefined}>
      <Icon size={14} role="img" aria-label={kind} />
      <div>
        <div className={styles.title}>
          <b>{name}</b>
          {version && <span className={styles.dim}>{showText(version)}</span>}
          {isBroken ? <Pill tone="del">Broken</Pill> : <Pill>{PERMISSIONS[permission]}</Pill>}
          {unapproved && <Pill tone="accent">Not approved</Pill>}
          {missing.length > 0 && <Pill tone="accent">Missing {missing.join(", ")}</Pill>}
        </div>
        <p className={styles.description}>{showText(description)}</p>
        {error && <p className={styles.error}>{showText(error)}</p>}
        {isOpen && (
          <dl className={styles.facts}>
            {facts
              .filter(([, values]) => values.length > 0)
              .map(([label, values]) => (
                <Fragment key={label}>
                  <dt>{label}</dt>
                  <dd>{showText(values.join(", "))}</dd>
                </Fragment>
              ))}
          </dl>
        )}
        {isOpen && kind === "tool" && (
          <div className={styles.bar}>
            <Button onClick={() => askToProbe({ name: capability.name, path, reason: "" }, onBack)}>
              Probe again…
            </Button>
            <Button onClick={forget}>Forget</Button>
          </div>
        )}
      </div>
      {unapproved && (
        <Button aria-label={`Approve ${name}…`} onClick={() => onApprove(id)}>
          Approve…
        </Button>
      )}
      {onAdd && !isBroken && !unapproved && (
        <Button aria-label={`Add ${name} to the message`} onClick={() => onAdd(id)}>
          Add
        </Button>
      )}
      <IconButton
        icon={isOpen ? ChevronDown : ChevronRight}
        label={`Details of ${name}`}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      />
    </li>
  );
}

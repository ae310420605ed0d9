import { Link as LinkIcon } from "lucide-react";
import { useState, type ReactElement } from "react";
import { flushSync } from "react-dom";
import { Dialog, toastError } from "../../shared";
import { closeModal, openModal } from "../../shared/modal";
import styles from "../../shared/Palette.module.css";
import { useListbox } from "../../shared/useListbox";
import type { Link } from "./links";
import { frontView } from "./views";

/** The keyboard's way to what a click opens. */
export function chooseLink(): void {
  frontView()
    ?.links()
    .then((links) => openModal(<LinksDialog links={links} />), toastError);
}

function open(link: Link): void {
  flushSync(closeModal);
  link.open();
}

function LinksDialog({ links }: { links: Link[] }): ReactElement {
  const [query, setQuery] = useState("");
  const matches = links.filter(({ target }) => target.toLowerCase().includes(query.trim().toLowerCase()));
  const choice = useListbox(matches, open, setQuery);
  return (
    <Dialog bare title="Links on the terminal’s screen" width={600}>
      <label className={styles.query}>
        <LinkIcon size={16} />
        <input {...choice.input} placeholder="Open a file or an address from the terminal" value={query} />
      </label>
      {matches.length === 0 && <p className={styles.none}>No such file or web address is on the terminal’s screen.</p>}
      <div {...choice.list} className={styles.list} hidden={matches.length === 0}>
        {matches.map(({ target }, at) => (
          <div key={target} {...choice.option(at)} className={styles.option}>
            <span className={styles.title}>{target}</span>
          </div>
        ))}
      </div>
    </Dialog>
  );
}

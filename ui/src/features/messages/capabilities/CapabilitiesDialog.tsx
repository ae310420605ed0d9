import { useState, type ReactElement } from "react";
import { useSelectedSession } from "../../../data";
import { Dialog, Segmented } from "../../../shared";
import { openModal } from "../../../shared/modal";
import { CatalogueList } from "./CatalogueList";
import styles from "./Dialogs.module.css";
import { Loaded } from "./Loaded";

const PAGES = [
  { value: "catalogue", label: "Catalogue" },
  { value: "loaded", label: "Loaded" },
] as const;

type Page = (typeof PAGES)[number]["value"];

export function openCapabilities(page: Page = "catalogue"): void {
  openModal(<CapabilitiesDialog first={page} />);
}

function CapabilitiesDialog({ first }: { first: Page }): ReactElement {
  const session = useSelectedSession();
  const [page, setPage] = useState(first);
  return (
    <Dialog
      title="Capabilities"
      description="A message takes along the skills and tools that it names, and no others."
      width={760}
    >
      <div className={styles.stack}>
        {session && (
          <div className={styles.bar}>
            <Segmented label="Page" value={page} options={PAGES} onChange={setPage} />
          </div>
        )}
        {session && page === "loaded" ? (
          <Loaded session={session} />
        ) : (
          <CatalogueList session={session} onBack={() => openCapabilities()} />
        )}
      </div>
    </Dialog>
  );
}

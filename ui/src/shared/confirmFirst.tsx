import { Dialog } from "./Dialog";
import { closeModal, openModal } from "./modal";

interface Question {
  title: string;
  text: string;
  action: string;
  run: () => void;
}

/** For what cannot be undone. */
export function confirmFirst({ title, text, action, run }: Question): void {
  const confirm = (): void => {
    closeModal();
    run();
  };
  openModal(
    <Dialog
      title={title}
      description={text}
      actions={[
        { label: "Cancel", autoFocus: true, onClick: closeModal },
        { label: action, variant: "danger", onClick: confirm },
      ]}
    />,
  );
}

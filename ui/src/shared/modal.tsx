import { Fragment, type ReactElement, type ReactNode } from "react";
import { create } from "zustand";
import { Button } from "./Button";
import { Dialog } from "./Dialog";

const useModal = create<{ key: number; content: ReactNode }>(() => ({ key: 0, content: null }));

/** Shows a dialog that belongs to no column, in place of any other such. */
export function openModal(content: ReactNode): void {
  useModal.setState(({ key }) => ({ key: key + 1, content }));
}

export function closeModal(): void {
  useModal.setState({ content: null });
}

export function Modal(): ReactElement {
  const { key, content } = useModal();
  return <Fragment key={key}>{content}</Fragment>;
}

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
      onClose={closeModal}
      actions={
        <>
          <Button size="large" autoFocus onClick={closeModal}>
            Cancel
          </Button>
          <Button size="large" variant="danger" onClick={confirm}>
            {action}
          </Button>
        </>
      }
    />,
  );
}

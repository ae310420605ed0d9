import { Fragment, type ReactElement, type ReactNode } from "react";
import { create } from "zustand";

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

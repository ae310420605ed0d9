export function focusBox(): void {
  document.querySelector<HTMLElement>("[aria-label='Message the agent']")?.focus();
}

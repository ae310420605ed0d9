const CONTROLS = "button, [role=button], [role^=menuitem], [role=option], [data-once]";

/**
 * Keeps the second click of a double click from every control that lacks `data-repeats`. By then the first has acted,
 * and another change's button, or a dialog's, may have come under the pointer. It listens on the way down.
 */
export function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1) ignore(event);
}

/** The same for an Enter that is held down, which would go on to press the main button of the dialog that it opened. */
export function ignoreHeldEnter(event: KeyboardEvent): void {
  if (event.repeat && event.key === "Enter") ignore(event);
}

function ignore(event: Event): void {
  const control = event.target instanceof Element && event.target.closest(CONTROLS);
  if (!control || control.hasAttribute("data-repeats")) return;
  event.preventDefault();
  event.stopPropagation();
}

const CONTROLS = "button, [role=button], [role^=menuitem], [role=option], [data-once]";

/**
 * Keeps the second click of a double click from every control that lacks `data-repeats`. By then the first has acted,
 * and another change's button, or a dialog's, may have come under the pointer. It listens on the way down.
 */
export function ignoreSecondClick(event: MouseEvent): void {
  const control = event.detail > 1 && event.target instanceof Element && event.target.closest(CONTROLS);
  if (!control || control.hasAttribute("data-repeats")) return;
  event.preventDefault();
  event.stopPropagation();
}

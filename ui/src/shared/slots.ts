/**
 * Names the components and functions that a part of the page needs from parts that it may not import. Whoever puts the
 * page together fills them before that part is first used, so read a slot where it is used, not as the module loads.
 */
export function declareSlots<Slots extends object>(): Readonly<Slots> {
  return {} as Slots;
}

/** It does not compile unless every slot is filled. */
export function fillSlots<Slots extends object>(slots: Slots, parts: NoInfer<Slots>): void {
  Object.assign(slots, parts);
}

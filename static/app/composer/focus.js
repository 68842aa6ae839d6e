/** Not on a touch screen, where focus would raise the keyboard over the conversation.
 * @param {number} [from] Selects the text from there on, once the draft has been drawn. */
export function focusComposer(from) {
  const box = /** @type {HTMLTextAreaElement | null} */ (document.getElementById("composer"));
  if (matchMedia("(pointer: coarse)").matches) return;
  box?.focus();
  if (from !== undefined) queueMicrotask(() => box?.setSelectionRange(from, box.value.length));
}

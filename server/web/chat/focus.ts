/** For a button that is about to go. On a touch screen the transcript takes the focus, so that no keyboard comes up. */
export function focusComposer(): void {
  const target = matchMedia('(pointer: coarse)').matches ? '.transcript' : '.composer textarea';
  (document.querySelector<HTMLElement>(target) ?? document.querySelector<HTMLElement>('.transcript'))?.focus();
}

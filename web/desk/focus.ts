import { readAddress } from './address';

const PATIENCE_MS = 3_000;

/**
 * Acts on an element of the open case, which may still be loading. It gives up once the person has pressed or
 * touched something else, since focus that arrives late would take their next key. Returns a way to give up sooner.
 */
export function withCaseElement(selector: string, act: (element: HTMLElement) => void, patience = PATIENCE_MS) {
  const { id = '' } = readAddress();
  const done = new AbortController();
  const look = () => {
    const element = document.querySelector<HTMLElement>(`[data-case="${id}"] ${selector}`);
    if (!element || done.signal.aborted) return;
    done.abort();
    act(element);
  };
  const observer = new MutationObserver(look);
  const giveUp = () => done.abort();
  const timer = setTimeout(giveUp, patience);
  done.signal.addEventListener('abort', () => {
    observer.disconnect();
    clearTimeout(timer);
  });
  for (const event of ['keydown', 'pointerdown', 'focusin'])
    addEventListener(event, giveUp, { capture: true, signal: done.signal });
  observer.observe(document.body, { childList: true, subtree: true });
  look();
  return giveUp;
}

export function focusOn(element: HTMLElement): void {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus();
}

export const focusHeading = () => withCaseElement('h1', focusOn, 10 * PATIENCE_MS);

/** Focuses that case's row, or else the first row, or else the list. */
export function focusList(id?: string): void {
  const selectors = [`.row[data-id="${id ?? ''}"]`, '.row', '.inbox-list'];
  const candidates = selectors.map((selector) => document.querySelector<HTMLElement>(selector));
  candidates.find(Boolean)?.focus();
}

/** On a narrow screen, an open case takes the list's place. */
export const isListShown = () => document.querySelector('.inbox')?.getClientRects().length !== 0;

import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** Longer than a double click, and than it takes to stop a click that is under way. */
const ARMING_MS = 1_000;

interface Props {
  onPress: () => void;
  isOff?: boolean;
  /** All that a press agrees to. When it changes, the wait starts again. */
  subject?: string;
  class?: string;
  'aria-describedby'?: string;
  /** The key that brings the focus here from the card. */
  shortcut?: string;
  children: ComponentChildren;
}

/**
 * A button that can move money. It acts only on a single, fresh press, begun after it had stood in one place
 * long enough to be seen. A press that comes too soon starts the wait again.
 * With the subject as its `key`, a change also takes the focus from it.
 */
export function ArmedButton({ onPress, isOff = false, subject, shortcut, children, ...rest }: Props) {
  const button = useRef<HTMLButtonElement>(null);
  const [isArmed, setArmed] = useState(false);
  // Handlers read this, since the state lags a render behind.
  const watch = useRef({ timer: 0, armedAt: Infinity, pressedAt: 0, place: { onScreen: '', inLayout: '' } }).current;

  function disarm(): void {
    watch.armedAt = Infinity;
    setArmed(false);
    clearTimeout(watch.timer);
    watch.timer = window.setTimeout(() => {
      watch.armedAt = performance.now();
      setArmed(true);
    }, ARMING_MS);
  }

  function disarmIfMoved(): void {
    if (!button.current) return;
    const [was, is] = [watch.place, placeOf(button.current)];
    watch.place = is;
    // The person's own scrolling changes only the first.
    if (was.onScreen !== is.onScreen && was.inLayout !== is.inLayout) disarm();
  }

  useLayoutEffect(disarm, [isOff, subject]);
  useLayoutEffect(() => {
    const left = new AbortController();
    const changes = new MutationObserver(disarmIfMoved);
    changes.observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
    addEventListener('resize', disarmIfMoved, left);
    addEventListener('scroll', disarmIfMoved, { capture: true, signal: left.signal });
    document.addEventListener('visibilitychange', disarm, left);
    disarmIfMoved();
    return () => {
      changes.disconnect();
      left.abort();
      clearTimeout(watch.timer);
    };
  }, []);

  function click({ detail: clicks }: MouseEvent): void {
    disarmIfMoved();
    // A screen reader clicks without pressing.
    const counts = (watch.pressedAt || performance.now()) >= watch.armedAt && clicks <= 1;
    watch.pressedAt = 0;
    disarm();
    if (counts) onPress();
  }

  return (
    <button
      {...rest}
      ref={button}
      data-shortcut={shortcut}
      disabled={isOff}
      aria-disabled={isOff || !isArmed}
      onPointerDown={() => (watch.pressedAt = performance.now())}
      onKeyDown={(event) => {
        if (event.key !== 'Enter' && event.key !== ' ') return;
        // A held key may have gone down somewhere else.
        watch.pressedAt = event.repeat ? -Infinity : performance.now();
      }}
      onClick={click}
    >
      {children}
    </button>
  );
}

function placeOf(element: HTMLElement) {
  const { top, left, width } = element.getBoundingClientRect();
  let [scrolled, scrollable] = [0, 0];
  for (let outer = element.parentElement; outer; outer = outer.parentElement) {
    scrolled += outer.scrollTop;
    scrollable += outer.scrollHeight - outer.clientHeight;
  }
  const rounded = (...lengths: number[]) => lengths.map(Math.round).join();
  return { onScreen: rounded(top, left, width), inLayout: rounded(top + scrolled, left, width, scrollable) };
}

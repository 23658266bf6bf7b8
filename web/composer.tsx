import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { useAction } from './hooks';
import { Feedback } from './parts';

interface Props {
  /** Names the draft, which outlives a reload. */
  name: string;
  label: string;
  send: (text: string, key: string) => Promise<unknown>;
  children?: ComponentChildren;
}

/** Each wording has a key of its own, so that sending it again after a failure cannot double it. */
const draftOf = (text: string) => ({ text, key: crypto.getRandomValues(new Uint32Array(4)).join('-') });

export function Composer({ name, label, send, children }: Props) {
  const stored = () =>
    (JSON.parse(sessionStorage.getItem(`draft:${name}`) ?? 'null') ?? draftOf('')) as ReturnType<typeof draftOf>;
  const [draft, setDraft] = useState(stored);
  const action = useAction();

  function write(text: string): void {
    const next = draftOf(text);
    sessionStorage.setItem(`draft:${name}`, JSON.stringify(next));
    setDraft(next);
  }

  function submit(event: Event): void {
    event.preventDefault();
    const { text, key } = stored();
    if (!text.trim()) return;
    action.run(async () => {
      const result = await send(text, key);
      // What was typed meanwhile stays.
      if (stored().text.startsWith(text)) write(stored().text.slice(text.length));
      return result;
    });
  }

  return (
    <form class="composer" onSubmit={submit}>
      <Feedback {...action} />
      <div class="actions">
        <textarea
          aria-label={label}
          placeholder={label}
          rows={1}
          value={draft.text}
          onInput={({ currentTarget }) => write(currentTarget.value)}
          onKeyDown={(event) => {
            if (event.key === 'Enter' && !event.shiftKey && !event.isComposing) submit(event);
          }}
        />
        {children}
        <button class="primary" disabled={action.busy}>
          Send
        </button>
      </div>
    </form>
  );
}

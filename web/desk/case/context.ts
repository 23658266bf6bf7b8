import { createContext } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import type { ConversationEvent } from '../../../client';
import { post, type Me, type Status } from '../../api';
import { useAction, type Attempt } from '../../hooks';
import { newId } from '../../../fetch/new-id';
import { isUnanswered } from '../../problems';
import { storage } from '../../storage';

/** What every part of an open case knows. */
interface OpenCase {
  /** Of the conversation, in the API. */
  path: string;
  me: Me;
  status: Status;
  events: ConversationEvent[];
  /** "You", a colleague's name, or an id. */
  who: (id: string, self?: string) => string;
}

export const CaseContext = createContext<OpenCase | undefined>(undefined);

export function useCase(): OpenCase {
  const found = useContext(CaseContext);
  if (!found) throw new Error('This belongs inside a case.');
  return found;
}

export const tellTheList = () => dispatchEvent(new Event('cases-changed'));

const NO_ANSWER = 'No answer came, so this may not have been saved. Try again: it will not count twice.';

/** Posts what staff do in a case, and keeps what came of it. */
export function useSend() {
  const { offset } = useCase().status;
  const { run, reset, ...attempt } = useAction();
  // A request whose answer was lost goes again under its key. After a verdict, that key would only fetch the verdict.
  const keys = useRef(new Map<string, string>()).current;
  // A new event shows that a worker is back, and "Saved" is then no longer the news.
  useEffect(() => {
    if (attempt.verdict === 'queued') reset();
  }, [offset]);

  async function send(path: string, body: object = {}): Promise<Attempt> {
    const request = JSON.stringify([path, body]);
    const key = keys.get(request) ?? newId();
    keys.set(request, key);
    const result = await run(() => post(path, body, key).catch(rewordSilence));
    if (result.verdict) keys.delete(request);
    tellTheList();
    return result;
  }
  return { ...attempt, send };
}

function rewordSilence(error: unknown): never {
  throw isUnanswered(error) ? new Error(NO_ANSWER) : error;
}

/** State that outlives a look at another case, and a reload. */
export function useDraft<Draft>(name: string): [Draft | undefined, (draft: Draft | undefined) => void] {
  const key = `draft:${useCase().path}/${name}`;
  const [draft, setDraft] = useState<Draft | undefined>(
    () => (JSON.parse(storage.getItem(key) ?? 'null') as Draft | null) ?? undefined,
  );
  function keep(next: Draft | undefined): void {
    if (next === undefined) storage.removeItem(key);
    else storage.setItem(key, JSON.stringify(next));
    setDraft(next);
  }
  return [draft, keep];
}

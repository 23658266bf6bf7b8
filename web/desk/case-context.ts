import { createContext } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import type { ConversationEvent } from '../../client';
import { ApiError, post, type Me, type Status } from '../api';
import { storage } from '../storage';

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

export interface Sending {
  isBusy?: boolean;
  /** What the server made of it, whether it took it or not. */
  verdict?: string;
  error?: string;
}

const NO_ANSWER = { error: 'No answer came, so this may not have been saved. Try again: it will not count twice.' };

/** Posts what staff do in a case, and keeps what came of it. */
export function useSend() {
  const [state, setState] = useState<Sending>({});
  // A request whose answer was lost goes again under its key. After a verdict, that key would only fetch the verdict.
  const keys = useRef(new Map<string, string>()).current;

  async function send(path: string, body: object = {}): Promise<Sending> {
    const request = JSON.stringify([path, body]);
    const key = keys.get(request) ?? crypto.getRandomValues(new Uint32Array(4)).join('-');
    keys.set(request, key);
    setState({ isBusy: true });
    const result: Sending = await post<{ verdict?: string }>(path, body, key).then(
      ({ verdict }) => ({ verdict }),
      (error: unknown) =>
        error instanceof ApiError && error.status > 0 ? { error: error.message, verdict: error.verdict } : NO_ANSWER,
    );
    if (result.verdict) keys.delete(request);
    setState(result);
    tellTheList();
    return result;
  }
  return { ...state, send };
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

import { useCallback } from 'preact/hooks';
import { get } from '../api';
import { useLoad } from '../hooks';

const EVERY_MS = 30_000;

/** Gives a function from a colleague's id to their name, or to the id if they have none. Each use asks the server. */
export function useNames(): (id: string) => string {
  const names = useLoad(() => get<{ names: Record<string, string> }>('staff'), null, EVERY_MS).data?.names;
  return useCallback((id) => (names && Object.hasOwn(names, id) && names[id]) || id, [names]);
}

import { useCallback } from 'preact/hooks';
import { get } from './api';
import { useLoad } from './hooks';

const EVERY_MS = 30_000;

/** Gives a function from a colleague's id to their name, or to the id if they have none. Each use asks the server. */
export function useNames(viewer: 'customer' | 'staff' = 'staff'): (id: string) => string {
  const load = async () => (viewer === 'staff' ? (await get<{ names: Record<string, string> }>('staff')).names : {});
  const { data: names } = useLoad(load, viewer, EVERY_MS);
  return useCallback((id) => (names && Object.hasOwn(names, id) && names[id]) || id, [names]);
}

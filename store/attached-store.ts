import type { Store } from './store';

/** Registered, since an agent's file and its worker may each have loaded a copy of this package. */
const STORE = Symbol.for('holdline.store');

/** Lets Holdline's own channels reach the store through a client or a notification, without making it public. */
export function attachStore<Holder extends object>(holder: Holder, store: Store): Holder {
  return Object.defineProperty(holder, STORE, { value: store });
}

export function attachedStore(holder: object): Store | undefined {
  return (holder as { [STORE]?: Store })[STORE];
}

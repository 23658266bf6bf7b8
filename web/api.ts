import type { ConversationStatus } from '../client';
import { storage } from './storage';

/** Customers get only `state` and a part of each pending item. */
export type Status = ConversationStatus & { id: string; workflowId: string; takesFiles?: true };

export interface Me {
  id: string;
  name?: string;
  tenant?: string;
  roles: string[];
  agents: string[];
  temporalUiUrl?: string;
}

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

/** A request that failed. `status` is 0 if no answer came, and then it may still have been carried out. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly verdict?: string,
  ) {
    super(message);
  }
}

/** Kept for the tab, so that a reload stays signed in and two windows can be two people. */
export const token = {
  get: () => storage.getItem('token'),
  set(value: string | null): void {
    if (value) storage.setItem('token', value);
    else storage.removeItem('token');
    dispatchEvent(new Event('token'));
  },
};

export async function request(
  url: string | URL,
  init: Omit<RequestInit, 'headers'> & { headers?: Record<string, string> } = {},
): Promise<Response> {
  const sent = token.get();
  const response = await fetch(url, { ...init, headers: { ...init.headers, authorization: `Bearer ${sent ?? ''}` } });
  if (response.status === 401 && sent === token.get()) token.set(null);
  return response;
}

export const get = <T>(path: string) => read<T>(request(`v1/${path}`));

export async function getBlob(path: string): Promise<Blob> {
  const sent = request(`v1/${path}`);
  const response = await sent.catch(() => undefined);
  return response?.ok ? response.blob() : read<never>(sent);
}

export function post<T>(path: string, body: object = {}, key?: string): Promise<T> {
  const headers = { 'content-type': 'application/json', ...(key && { 'idempotency-key': key }) };
  return read(request(`v1/${path}`, { method: 'POST', headers, body: JSON.stringify(body) }));
}

export function postMessage(path: string, text: string, files: File[], key: string): Promise<unknown> {
  if (files.length === 0) return post(path, { text }, key);
  const body = new FormData();
  body.set('text', text);
  for (const file of files) body.append('files', file);
  return read(request(`v1/${path}`, { method: 'POST', headers: { 'idempotency-key': key }, body }));
}

async function read<T>(sent: Promise<Response>): Promise<T> {
  const response = await sent.catch(() => undefined);
  const body = (await response?.json().catch(() => undefined)) as
    (T & { error?: string; verdict?: string }) | undefined;
  if (response?.ok && body) return body;
  const message = body?.error ?? 'The server cannot be reached. Check your connection and try again.';
  throw new ApiError(message, response && !response.ok ? response.status : 0, body?.verdict);
}

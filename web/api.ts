import type { ConversationStatus } from '../client';
import { currentSession, replaceToken } from './sign-in/session';

const TIMEOUT_MS = 15_000;
const FILE_TIMEOUT_MS = 120_000;

/** Customers get only `state` and a part of each pending item. */
export type Status = ConversationStatus & { id: string; workflowId: string; takesFiles?: true };

export type { Me } from './sign-in/session';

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

type Init = Omit<RequestInit, 'headers'> & { headers?: Record<string, string> };

/** Sends it for the person who is signed in, and again if their token had to be renewed. Never for anyone else. */
export async function request(url: string | URL, init: Init = {}): Promise<Response> {
  const { visit } = currentSession();
  if (!visit) throw new Error('Nobody is signed in.');
  const signal = AbortSignal.any([visit.left.signal, ...(init.signal ? [init.signal] : [])]);
  const send = () =>
    fetch(url, { ...init, signal, headers: { ...init.headers, authorization: `Bearer ${visit.token}` } });

  const { token } = visit;
  const response = await send();
  return response.status === 401 && (await replaceToken(visit, token)) ? send() : response;
}

const call = (path: string, init: Init = {}, timeout = TIMEOUT_MS) =>
  request(`v1/${path}`, { ...init, signal: AbortSignal.timeout(timeout) });

export const get = <T>(path: string) => read<T>(call(path));

export async function getBlob(path: string): Promise<Blob> {
  const sent = call(path, {}, FILE_TIMEOUT_MS);
  const response = await sent.catch(() => undefined);
  return response?.ok ? response.blob() : read<never>(sent);
}

export function post<T>(path: string, body: object = {}, key?: string): Promise<T> {
  const headers = { 'content-type': 'application/json', ...(key && { 'idempotency-key': key }) };
  return read(call(path, { method: 'POST', headers, body: JSON.stringify(body) }));
}

export function postMessage(path: string, text: string, files: File[], key: string): Promise<unknown> {
  if (files.length === 0) return post(path, { text }, key);
  const body = new FormData();
  body.set('text', text);
  for (const file of files) body.append('files', file);
  return read(call(path, { method: 'POST', headers: { 'idempotency-key': key }, body }, FILE_TIMEOUT_MS));
}

async function read<T>(sent: Promise<Response>): Promise<T> {
  const response = await sent.catch(() => undefined);
  const body = (await response?.json().catch(() => undefined)) as
    (T & { error?: string; verdict?: string }) | undefined;
  if (response?.ok && body) return body;
  const message = body?.error ?? 'The server cannot be reached. Check your connection and try again.';
  throw new ApiError(message, response && !response.ok ? response.status : 0, body?.verdict);
}

import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Client, Conversation, Desk } from 'holdline/client';

const CLIENT_METHODS = [
  'start',
  'conversations',
  'approvals',
  'agents',
  'staffNames',
  'erase',
  'report',
  'undelivered',
] as const;
const DESK_METHODS = ['cases', 'claim', 'markRead', 'setName'] as const;
const CONVERSATION_METHODS = [
  'send',
  'decide',
  'resolve',
  'withdraw',
  'takeOver',
  'reply',
  'handBack',
  'raiseBudget',
  'inform',
  'cancelFollowUp',
  'updatePrincipal',
  'complete',
  'close',
  'rate',
  'interrupt',
  'upgrade',
  'status',
  'settled',
  'export',
] as const;

export type RemoteConversation = Pick<Conversation, 'id' | (typeof CONVERSATION_METHODS)[number]>;

export interface RemoteClient extends Pick<Client, Exclude<(typeof CLIENT_METHODS)[number], 'start'>> {
  start: (options: Parameters<Client['start']>[0]) => Promise<Pick<Conversation, 'id' | 'workflowId'>>;
  conversation: (id: string) => RemoteConversation;
  desk: (options: Parameters<Client['desk']>[0]) => Pick<Desk, (typeof DESK_METHODS)[number]>;
}

/** The client that runs in `child`, which is `shop/client.mjs`. `ended` rejects when that process ends. */
export async function remoteClient(child: ChildProcess, ended: Promise<never>): Promise<RemoteClient> {
  await Promise.race([once(child, 'message'), ended]);
  const waiting = new Map();
  let requests = 0;
  child.on('message', ({ request, result, error }) => {
    const { resolve, reject } = waiting.get(request);
    if (error) reject(Object.assign(new Error(error.message), { name: error.name }));
    else resolve(result);
  });

  function call(via: object | undefined, method: string, args: unknown[]) {
    const request = requests++;
    const answer = new Promise((resolve, reject) => waiting.set(request, { resolve, reject }));
    child.send({ request, via, method, args });
    return Promise.race([answer, ended]);
  }
  const methods = (names: readonly string[], via?: { method: string; argument: unknown }) =>
    Object.fromEntries(names.map((name) => [name, (...args: unknown[]) => call(via, name, args)]));

  return {
    ...methods(CLIENT_METHODS),
    conversation: (id) => ({ id, ...methods(CONVERSATION_METHODS, { method: 'conversation', argument: id }) }),
    desk: (options) => methods(DESK_METHODS, { method: 'desk', argument: options }),
  } as RemoteClient;
}

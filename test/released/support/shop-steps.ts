import { setTimeout } from 'node:timers/promises';
import type { RemoteClient, RemoteConversation } from './remote-client';

/** Long enough for a verdict on a busy machine, so that `queued` means that no worker can give one. */
export const UNTIL_JUDGED = { timeout: 50_000 };

/** Starts a conversation whose id is also its customer's. */
export async function open(client: RemoteClient, id: string): Promise<RemoteConversation> {
  await client.start({ agent: 'shop', principal: { id }, id });
  return client.conversation(id);
}

export async function say(chat: RemoteConversation, text: string) {
  await chat.send(text);
  return chat.settled();
}

/** Has Claude call a gated tool for the order that has the conversation's id. Gives the waiting call's id. */
export async function ask(chat: RemoteConversation, tool: 'refund' | 'voucher' | 'credit'): Promise<string> {
  const { pending } = await say(chat, `Please ${tool} ${chat.id}`);
  return pending[0].toolUseId;
}

export function approve(chat: RemoteConversation, toolUseId: string, details = {}) {
  return chat.decide({ toolUseId, decision: 'approve', by: 'sam', ...details }, UNTIL_JUDGED);
}

export async function eventsOf(chat: RemoteConversation, type: string) {
  return (await chat.export()).events.filter((event) => event.type === type);
}

export async function lastReply(chat: RemoteConversation): Promise<string> {
  await chat.settled();
  return (await eventsOf(chat, 'reply')).at(-1).text;
}

/** Polls for what gives no event. It has a deadline of its own, since scripts use it too. */
export async function until(isTrue: () => unknown): Promise<void> {
  const deadline = Date.now() + UNTIL_JUDGED.timeout;
  while (!(await isTrue())) {
    if (Date.now() > deadline) throw new Error(`This never became true: ${isTrue}`);
    await setTimeout(50);
  }
}

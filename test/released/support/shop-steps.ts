import type { RemoteClient, RemoteConversation } from './remote-client';

export { until } from './until';

/** Long enough for a verdict on a busy machine, so that `queued` means that no worker can give one. */
export const UNTIL_JUDGED = { timeout: 50_000 };

/** Starts a conversation. By default it is with the shop, and its id is also its customer's. */
export async function open(client: RemoteClient, id: string, options = {}): Promise<RemoteConversation> {
  await client.start({ agent: 'shop', principal: { id }, id, ...options });
  return client.conversation(id);
}

export const openTravel = (client: RemoteClient, id: string) => open(client, id, { agent: 'travel' });

export async function say(chat: RemoteConversation, text: string) {
  await chat.send(text);
  return chat.settled();
}

/** Has Claude call a tool for the order that has the conversation's id. Gives the call's id. */
export async function ask(chat: RemoteConversation, tool: string): Promise<string> {
  await say(chat, `Please ${tool} ${chat.id}`);
  return (await eventsOf(chat, 'tool_called')).at(-1).toolUseId;
}

export function approve(chat: RemoteConversation, toolUseId: string, details = {}) {
  return chat.decide({ toolUseId, decision: 'approve', by: 'sam', roles: ['staff'], ...details }, UNTIL_JUDGED);
}

/** Each of them in turn approves the waiting request as it then stands. */
export async function approveInTurn(chat: RemoteConversation, ...people: string[]): Promise<void> {
  for (const by of people) {
    const [{ toolUseId, version = 1 }] = (await chat.settled()).pending;
    const { verdict } = await approve(chat, toolUseId, { by, version, roles: ['staff', 'manager'] });
    if (verdict !== 'accepted') throw new Error(`The approval of ${by} in ${chat.id} got the verdict ${verdict}.`);
  }
  await chat.settled();
}

export async function eventsOf(chat: RemoteConversation, type: string) {
  return (await chat.export()).events.filter((event) => event.type === type);
}

export async function lastReply(chat: RemoteConversation): Promise<string> {
  await chat.settled();
  return (await eventsOf(chat, 'reply')).at(-1).text;
}

import type { ChatTransport } from 'ai';
import type { Client } from '../../client/fetch';
import { newId } from '../../client/fetch/new-id';
import type { HoldlineMessage } from './message';
import { Transport, type ChatHelpers } from './transport';

export interface ChatOptions {
  /** From `holdline/fetch`, signed in as the customer. */
  client: Client;
  /** With whom the first message starts a conversation, if there is no `conversationId`. */
  agent?: string;
  /** The conversation to go on with. */
  conversationId?: string | null;
  /** Hears the id of the conversation that was started. Keep it, to give as `conversationId` after a reload. */
  onStart?: (conversationId: string) => void;
}

/** The options for `useChat`, with the subscriber that goes with them. */
export interface HoldlineChat {
  /** Of this object, and not of the conversation. It makes `useChat` begin afresh when it is given another. */
  id: string;
  transport: ChatTransport<HoldlineMessage>;
  sendAutomaticallyWhen: (options: { messages: HoldlineMessage[] }) => boolean;
  /** Keeps what `useChat` has returned up to date, until the function that it gives is called. That stops no turn. */
  subscribe: (chat: ChatHelpers) => () => void;
}

/** Connects `useChat` to one conversation. It makes no request until it has a subscriber. */
export function createChat({ client, agent, conversationId, onStart }: ChatOptions): HoldlineChat {
  if (typeof (client as Partial<Client> | undefined)?.conversation !== 'function')
    throw new TypeError('createChat needs a client. Make one with createClient from "holdline/fetch".');
  if (!conversationId && !agent)
    throw new TypeError('createChat needs an agent to start a conversation with, or a conversationId.');

  async function start() {
    const conversation = await client.start({ agent: agent ?? '' });
    // Apart, so that a callback that throws, as storage can, costs neither the conversation nor the message.
    queueMicrotask(() => onStart?.(conversation.id));
    return conversation;
  }
  const transport = new Transport(
    conversationId ? client.conversation(conversationId) : undefined,
    start,
    Boolean(agent),
  );
  return {
    id: newId(),
    transport,
    sendAutomaticallyWhen: ({ messages }) => transport.answers.newIn(messages).length > 0,
    subscribe: (chat) => transport.subscribe(chat),
  };
}

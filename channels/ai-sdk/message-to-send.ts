import type { ChatTransport } from 'ai';
import type { HoldlineMessage } from './message';

export type Submission = Parameters<ChatTransport<HoldlineMessage>['sendMessages']>[0];

/**
 * Gives the customer's message that is new or is tried again, or nothing if `useChat` only carries on after a
 * confirmation. It throws where the past would change. `shown` is from before `useChat` cut or added to the messages.
 */
export function messageToSend(
  { trigger, messageId, messages }: Submission,
  shown: HoldlineMessage[],
): HoldlineMessage | undefined {
  const isRegeneration = trigger === 'regenerate-message';
  const id = messageId ?? (isRegeneration ? shown : messages).at(-1)?.id;
  const message = messages.find((one) => one.id === id);
  const before = shown.find((one) => one.id === id);

  if (message?.role === 'user' && (!before || before.metadata?.delivery === 'failed')) return message;
  if (!isRegeneration && before?.role !== 'user' && (before || !message)) return undefined;
  const refused = isRegeneration
    ? 'A reply cannot be regenerated'
    : before
      ? `Message ${before.id} cannot be edited`
      : 'Only a message with the role "user" can be sent';
  throw new Error(`${refused}: a conversation keeps all that was said, and may have acted on it. Send a new message.`);
}

import { parsePayload } from '../contract/signals';
import { readConversation } from '../store/conversations';
import { findSignal } from '../store/signals';
import type { Deployment } from './deployment';
import { ClosedError, InvalidInputError } from './errors';
import type { QueueLimit } from './queue-limit';
import { sendSignal } from './send-signal';
import { savedStatus } from './status';

/** Sends the customer's message, if the conversation can take one. A retry of one that it took always succeeds. */
export async function sendMessage(
  deployment: Deployment,
  limit: QueueLimit,
  conversationId: string,
  raw: unknown,
): Promise<void> {
  const parsed = parsePayload('message', raw);
  if ('problem' in parsed) throw new InvalidInputError(`The message was not sent: ${parsed.problem}.`);
  const { payload } = parsed;
  const scope = deployment.store.scope(conversationId);

  try {
    if (savedStatus(await readConversation(scope)).state === 'closed') {
      throw new ClosedError(`Conversation ${conversationId} is closed. Start a new one.`);
    }
    const event = { type: 'message', ...payload } as const;
    await limit.admit(scope, () => sendSignal(deployment, conversationId, { name: 'message', payload, event }));
  } catch (error) {
    const isRetry = error instanceof InvalidInputError && (await findSignal(scope, 'message', payload.id));
    if (!isRetry) throw error;
  }
}

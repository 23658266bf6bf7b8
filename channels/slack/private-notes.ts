import { hash } from 'node:crypto';
import { isRefusal, type SlackApi } from './api';
import { fit, section } from './blocks';
import { retryUntil } from './not-yet';

/** Who has clicked, and where. */
export interface Clicker {
  channel: string;
  user: string;
}

/** The same for a request that is replayed. It names the clicker, so that a worker can tell them of a refusal days later. */
export function decisionId({ channel, user }: Clicker, body: Uint8Array): string {
  return `slack:${channel}:${user}:${hash('sha256', body, 'base64url').slice(0, 22)}`;
}

export function clickerOf(decisionId: string): Clicker | undefined {
  const [, channel, user] = /^slack:(\w+):(\w+):[\w-]{22}$/.exec(decisionId) ?? [];
  return channel && user ? { channel, user } : undefined;
}

export const didNotCount = (why: string) => `Your answer did not count. ${why}`;

/** Shows `note` to the clicker alone. Gives false if they are not in the channel, where nothing can be shown to them. */
export async function tell(
  api: SlackApi,
  { channel, user }: Clicker,
  note: string,
  deadline: number,
): Promise<boolean> {
  const message = { text: 'About your answer to a request', blocks: [section(fit(note).text)] };
  try {
    await retryUntil(deadline, () => api.postPrivately(channel, user, message));
    return true;
  } catch (error) {
    if (isRefusal(error, 'user_not_in_channel')) return false;
    throw error;
  }
}

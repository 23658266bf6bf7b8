import { createClient } from 'holdline-fetch';
import { createChat, type HoldlineMessage } from 'holdline-fetch/ai-sdk';
import type { ChatInit } from 'ai';

const client = createClient({ url: '/support' });

export const options: ChatInit<HoldlineMessage> = createChat({ client, agent: 'bookstore' });
// @ts-expect-error No such role.
export const role: HoldlineMessage['role'] = 'staff';

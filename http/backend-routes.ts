import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Client } from '../client';
import { ruledRoutes } from './ruled-routes';

const news = z.strictObject({
  id: z.string().describe('A retry with the same id counts once. Other news under that id is refused'),
  text: z.string(),
  wake: z.boolean().optional().describe('With false it starts no turn'),
  at: z.string().optional().describe('When to deliver it, in ISO 8601 with an offset'),
});
const cancellation = z.strictObject({ followUpId: z.string() });
const update = z.strictObject({ attributes: z.record(z.string(), z.unknown()) });
const completion = z.strictObject({
  result: z.unknown().optional(),
  error: z.string().optional().describe('Promises that nothing was changed'),
  unknown: z.literal(true).optional().describe('It has ended, and a person has to find out how'),
});

/** What the business's own systems tell a conversation. */
export function addBackendRoutes(app: FastifyInstance, client: Client): void {
  const ruled = ruledRoutes(app, client);
  ruled('news', 'Tell the agent news, now or later', 'backend', news, (chat, { by, ...body }) => chat.inform(body));
  ruled('follow-up-cancellations', 'Cancel a follow-up', 'backend', cancellation, (chat, { by, ...body }) =>
    chat.cancelFollowUp(body),
  );
  ruled('principal', "Change the principal's attributes", 'backend', update, (chat, { attributes, id }) =>
    chat.updatePrincipal(attributes, { id }),
  );
  ruled('completions/:toolUseId', 'End a job', 'backend', completion, (chat, { by, ...body }, { toolUseId }) =>
    chat.complete({ ...body, toolUseId }),
  );
}

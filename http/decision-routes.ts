import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Client } from '../client';
import { ENDINGS } from '../contract/endings';
import { access } from './access';
import { route } from './route';
import { ruledRoutes } from './ruled-routes';

const text = z.string().optional();
const limit = z.number().optional();

/** What people decide. */
export function addDecisionRoutes(app: FastifyInstance, client: Client): void {
  const ruled = ruledRoutes(app, client);
  const decision = z.strictObject({
    decision: z.enum(['approve', 'reject']),
    reason: text.describe('Claude reads it, and the customer may be told it'),
    note: text.describe('For staff only'),
    input: z.record(z.string(), z.unknown()).optional().describe('Runs in place of the input that Claude gave'),
    version: z.int().optional().describe('Of the request that was shown. If it has changed since, the answer is 409'),
  });
  const budget = z.strictObject({
    roundsPerTurn: limit,
    tokensPerTurn: limit,
    tokensPerConversation: limit,
    usdPerConversation: limit,
  });
  const nothing = z.strictObject({});

  ruled('approvals/:toolUseId', 'Decide a waiting call', undefined, decision, (chat, body, call) =>
    chat.decide({ ...body, ...call }),
  );
  ruled('withdrawals/:toolUseId', 'Take a waiting request back', 'customer', nothing, (chat, { id }, { toolUseId }) =>
    chat.withdraw({ id, toolUseId }),
  );
  ruled(
    'resolutions/:toolUseId',
    'Settle an unknown outcome',
    'staff',
    z.strictObject({ happened: z.boolean(), note: text }),
    (chat, body, { toolUseId }) => chat.resolve({ ...body, toolUseId }),
  );
  ruled('takeover', 'Silence the agent', 'staff', nothing, (chat, { by, id }) => chat.takeOver({ by, id }));
  ruled('replies', 'Write to the customer as staff', 'staff', z.strictObject({ text: z.string() }), (chat, body) =>
    chat.reply(body),
  );
  ruled('handback', 'Give the conversation back to the agent', 'staff', z.strictObject({ note: text }), (chat, body) =>
    chat.handBack(body),
  );
  ruled('budget', "Raise this conversation's limits", 'staff', budget, (chat, { by, id, ...budget }) =>
    chat.raiseBudget({ by, id, budget }),
  );
  ruled(
    'close',
    'End the conversation for good, and say how it went',
    undefined,
    z.strictObject({ outcome: z.enum(ENDINGS), note: text.describe('For staff only') }),
    (chat, body) => chat.close(body),
  );
  ruled(
    'rating',
    'Rate the conversation',
    'customer',
    z.strictObject({ score: z.number().describe('A whole number from 1 to 5'), comment: text }),
    (chat, { by: _, ...rating }) => chat.rate(rating),
  );

  route(app, 'GET /conversations/:id/calls/:toolUseId/schema', {
    summary: "The JSON Schema of a call's input, or null if its tool has none",
    responses: { 200: z.object({ schema: z.looseObject({}).nullable() }) },
    async handle({ caller, params }) {
      const { chat } = await access(client, caller, params.id, 'staff');
      return { schema: (await chat.inputSchema(params.toolUseId)) ?? null };
    },
  });
}

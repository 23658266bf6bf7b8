import { hash } from 'node:crypto';
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Client, Conversation, Ruling } from '../client';
import { explain } from '../client/explain-verdict';
import { access, isStaff, type Access } from './access';
import { HttpError } from './errors';
import { route } from './route';
import * as schemas from './schemas';

const STATUS_OF: Record<Ruling['verdict'], number> = {
  accepted: 200,
  queued: 202,
  invalid_input: 400,
  not_allowed: 403,
  unknown_call: 404,
  already_decided: 409,
  expired: 409,
  too_early: 409,
  closed: 409,
};

const text = z.string().optional();
const limit = z.number().optional();

interface Signed {
  by: string;
  /** So that a retry gets the first attempt's verdict. */
  id?: string;
}

/** The routes that end in a verdict. Who acts, and with which roles, never comes from the body. */
export function addDecisionRoutes(app: FastifyInstance, client: Client): void {
  function ruled<Body>(
    path: string,
    summary: string,
    only: Access['as'] | undefined,
    body: z.ZodType<Body>,
    act: (chat: Conversation, body: Body & Signed, context: { toolUseId: string; roles: string[] }) => Promise<Ruling>,
  ): void {
    route(app, `POST /conversations/:id/${path}`, {
      summary,
      body,
      headers: schemas.idempotent,
      responses: schemas.rulings,
      async handle({ caller, params: { id, toolUseId }, body, request, reply }) {
        const { chat } = await access(client, caller, id, only);
        // A key counts for one caller and one address only.
        const key = request.headers['idempotency-key'];
        const signed = {
          by: caller.id,
          id: key ? hash('sha256', JSON.stringify([caller.id, toolUseId, key])) : undefined,
        };
        const ruling = await act(chat, { ...body, ...signed }, { toolUseId, roles: caller.roles ?? [] });
        const status = STATUS_OF[ruling.verdict];
        return reply.code(status).send({ verdict: ruling.verdict, ...(status >= 400 && { error: explain(ruling) }) });
      },
    });
  }

  const decision = z.strictObject({
    decision: z.enum(['approve', 'reject']),
    reason: text.describe('Claude reads it'),
    note: text.describe('For staff only'),
    input: z.record(z.string(), z.unknown()).optional().describe('Runs in place of the input that Claude gave'),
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

  route(app, 'GET /approvals', {
    summary: 'What waits for staff in all conversations, oldest first',
    query: schemas.page,
    responses: { 200: schemas.pageOf(schemas.pending) },
    async handle({ caller, query }) {
      if (!isStaff(caller)) throw new HttpError(403, 'Only staff may see the inbox.');
      const items = await client.approvals({ ...query, forStaff: true });
      return {
        items: items.filter(({ principalId }) => principalId !== caller.id),
        next: items[query.limit - 1]?.cursor ?? null,
      };
    },
  });
}

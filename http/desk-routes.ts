import type { FastifyInstance } from 'fastify';
import type { Client } from '../client';
import { isStaff } from './access';
import { HttpError } from './errors';
import { route } from './route';
import * as schemas from './schemas';

/** What staff see across conversations. */
export function addDeskRoutes(app: FastifyInstance, client: Client): void {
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

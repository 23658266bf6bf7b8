import { hash } from 'node:crypto';
import type { FastifyInstance } from 'fastify';
import type { Client, Conversation, Ruling } from '../client';
import { explain } from '../client/explain-verdict';
import type { RuledBodies } from '../contract/http-routes';
import { access, backendAccess, type Access } from './access';
import { route, type SchemaOf } from './route';
import * as schemas from './schemas';

const STATUS_OF: Record<Ruling['verdict'], number> = {
  accepted: 200,
  queued: 202,
  invalid_input: 400,
  not_allowed: 403,
  unknown_call: 404,
  already_decided: 409,
  changed: 409,
  expired: 409,
  too_early: 409,
  closed: 409,
};

interface Signed {
  by: string;
  /** So that a retry gets the first attempt's verdict. */
  id?: string;
}

/** Gives a function that adds a route which ends in a verdict. Who acts, and with which roles, never comes from the body. */
export function ruledRoutes(app: FastifyInstance, client: Client) {
  return function ruled<Path extends keyof RuledBodies, Body extends RuledBodies[Path]>(
    path: Path,
    summary: string,
    only: Access['as'] | 'backend' | undefined,
    body: SchemaOf<RuledBodies[Path], Body>,
    act: (chat: Conversation, body: Body & Signed, context: { toolUseId: string; roles: string[] }) => Promise<Ruling>,
  ): void {
    const anyPath: keyof RuledBodies = path;
    route(app, `POST /conversations/:id/${anyPath}`, {
      summary,
      body: body as SchemaOf<object, Body>,
      headers: schemas.idempotent,
      responses: schemas.rulings,
      async handle({ caller, params: { id, toolUseId }, body, request, reply }) {
        const { chat } = await (only === 'backend'
          ? backendAccess(client, caller, id)
          : access(client, caller, id, only));
        // A key counts for one caller and one address only.
        const key = request.headers['idempotency-key'];
        const retryId = key ? hash('sha256', JSON.stringify([caller.id, toolUseId, key])) : undefined;
        const ruling = await act(chat, { id: retryId, ...body, by: caller.id }, { toolUseId, roles: caller.roles });
        const status = STATUS_OF[ruling.verdict];
        reply.code(status);
        if (status < 400) return { verdict: ruling.verdict };
        const [item] = toolUseId ? await client.approvals({ conversationId: id, toolUseId }) : [];
        return { verdict: ruling.verdict, error: explain(ruling, item) };
      },
    });
  };
}

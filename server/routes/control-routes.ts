import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Client } from '../../client';
import { mode, reason, share } from '../../client/controls/schemas';
import { name } from '../../client/input-schemas';
import { CONTROLS_ROLE, type ControlChange, type Controls, type ControlsFilter } from '../../contract/controls';
import type { SignedIn } from '../auth/caller';
import { HttpError } from '../errors';
import { checkIsOffered, type OfferedAgents } from './offered-agents';
import { route } from './route';
import * as schemas from './schemas';

const setting = {
  agent: name,
  tool: name.optional().describe('Default: the agent itself'),
  mode: mode.optional(),
  share: share.optional().describe('Of customers. The rest go to staff'),
  reason: reason.optional(),
};
const change = z.object({
  number: z.int(),
  at: z.iso.datetime(),
  tenant: z.string().optional().describe('Without one, it binds every tenant'),
  ...setting,
  by: z.string(),
});
const controls = z.object({
  current: z.array(change).describe('Those in force. Where two overlap, the stricter holds'),
  history: z.array(change).describe('Newest first'),
  agents: z.array(z.object({ name, tools: z.array(name) })),
});

const isBackend = ({ roles }: SignedIn) => roles.includes('backend');

export function addControlRoutes(app: FastifyInstance, client: Client, offeredAgents: OfferedAgents): void {
  /** A caller without a tenant reaches no tenant's conversations, and so has no say over them either. */
  const speaksForAll = async ({ tenant }: SignedIn) =>
    tenant === undefined || (tenant === null && !(await client.hasTenants()));

  async function whyReadOnly(caller: SignedIn): Promise<string | undefined> {
    if (!(caller.isStaff && caller.roles.includes(CONTROLS_ROLE)) && !isBackend(caller))
      return `Changing the controls needs the role ${CONTROLS_ROLE}, which you do not have.`;
    if (caller.tenant || (await speaksForAll(caller))) return undefined;
    return 'You have no tenant, so a change would bind every tenant. Use "holdline control" for that.';
  }

  /** Others see what binds all, but not who set it and why, which may speak of other tenants. */
  async function controlsOf(caller: SignedIn, filter: ControlsFilter): Promise<Controls> {
    const { current, history, agents } = await client.controls({ ...filter, ...caller.tenantFilter });
    const offered = await offeredAgents();
    const isForAll = await speaksForAll(caller);
    const shown = (one: ControlChange): ControlChange =>
      !isForAll && one.tenant === undefined ? { ...one, by: 'operator', reason: undefined } : one;
    return {
      current: current.map(shown),
      history: history.map(shown),
      agents: agents.filter((agent) => offered.includes(agent.name)),
    };
  }

  route(app, 'GET /controls', {
    summary: 'The controls that are in force, and who has changed them and why',
    query: schemas.listQuery({
      agent: name.optional(),
      before: z.coerce.number().int().min(0).optional().describe('The last `number` of the history so far'),
      limit: schemas.page.limit,
    }),
    responses: { 200: controls.extend({ readOnly: z.string().optional().describe('Why you may not change them') }) },
    async handle({ caller, query }) {
      if (!caller.isStaff && !isBackend(caller)) throw new HttpError(403, 'Only staff may see the controls.');
      return { ...(await controlsOf(caller, query)), readOnly: await whyReadOnly(caller) };
    },
  });

  route(app, 'POST /controls', {
    summary: "Set an agent's or a tool's mode, or an agent's share, for the caller's tenant",
    body: z.strictObject(setting),
    responses: { 200: controls },
    async handle({ caller, body }) {
      const refusal = await whyReadOnly(caller);
      if (refusal) throw new HttpError(403, refusal);
      await checkIsOffered(offeredAgents, body.agent);
      await client.control({ ...body, by: caller.id, ...(caller.tenant && { tenant: caller.tenant }) });
      return controlsOf(caller, {});
    },
  });
}

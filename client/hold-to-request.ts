import type { Payload } from '../contract/signals';
import type { SignalVerdict } from '../contract/verdicts';
import { listPending } from '../store/pending';
import type { Scope } from '../store/schema';
import { findSignal } from '../store/signals';

export type Decision = Payload<'approval'> & { id: string };

/**
 * A workflow cannot tell when a signal was sent, and may hear it much later. So a decision is held here to the
 * request as it stands now: to its deadlines, and to its version.
 */
export async function holdToRequest(
  scope: Scope,
  decision: Decision,
): Promise<{ payload: Decision } | Pick<SignalVerdict, 'verdict' | 'problem'>> {
  const { id, toolUseId, roles, version } = decision;
  if (await findSignal(scope, 'approval', id)) return { payload: decision };
  const [request] = await listPending(scope.db, { conversationId: scope.id, toolUseId });
  if (request?.kind !== 'approval') return { payload: decision };

  const { expiresAt, escalation } = request;
  if (Date.parse(expiresAt) <= Date.now()) return { verdict: 'expired' };
  const isByStaff = roles && decision.by !== request.principalId;
  if (escalation && Date.parse(escalation.at) <= Date.now() && isByStaff && !roles.includes(escalation.role))
    return { verdict: 'not_allowed', problem: `It needs the role "${escalation.role}".` };
  // A plain request counts as version 1. Saying so would shut out the workers of release 0.1.0 for nothing.
  const isPlain = request.version === undefined && version === 1;
  return { payload: { ...decision, version: isPlain ? undefined : (version ?? request.version) } };
}
